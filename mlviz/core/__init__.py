"""What every layer needs: the dataset, parameters, errors, limits, the cache, threads and progress."""

"""Methods that learn from a row of features for each node."""

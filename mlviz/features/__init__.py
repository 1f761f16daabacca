"""From typed columns and texts to features. Fitting gives a part of a `Schema`, and applying it gives the numbers."""

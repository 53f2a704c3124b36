"""The engine beside its peers: the same data, folds and grid, on one core."""

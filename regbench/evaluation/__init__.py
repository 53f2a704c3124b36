"""Folds, tuning, nesting, metrics and paired comparisons."""

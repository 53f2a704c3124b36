"""Training sets: the rows, their scaling, and the moments that folds share."""

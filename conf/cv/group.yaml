# Rows that share a value of cv.column stay in one fold
name: group
column: null
folds: 5
repeats: 1    # reshuffles
rule: min     # or 1se: the strongest penalty within one standard error of the best
metric: auto  # what is tuned and ranked: the loss's own, or mse, mae, brier, auc, pr-auc, accuracy

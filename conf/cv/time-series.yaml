# Train on the past and test on what follows, by cv.column or in row order
name: time-series
column: null
folds: 5
rule: min     # or 1se: the strongest penalty within one standard error of the best
metric: auto  # what is tuned and ranked: the loss's own, or mse, mae, brier, auc, pr-auc, accuracy

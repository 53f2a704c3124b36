# Leave one row out at a time
name: loo
rule: min     # or 1se: the strongest penalty within one standard error of the best
metric: auto  # what is tuned and ranked: the loss's own, or mse, mae, brier, auc, pr-auc, accuracy

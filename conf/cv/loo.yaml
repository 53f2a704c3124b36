# Leave one row out at a time
name: loo
rule: min     # or 1se: the strongest penalty within one standard error of the best

# Train on the past and test on what follows, by cv.column or in row order
name: time-series
column: null
folds: 5
rule: min     # or 1se: the strongest penalty within one standard error of the best

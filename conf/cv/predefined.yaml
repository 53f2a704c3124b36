# Your own folds, labelled in cv.column
name: predefined
column: null
rule: min     # or 1se: the strongest penalty within one standard error of the best

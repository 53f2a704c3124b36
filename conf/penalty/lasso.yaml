# L1: sets some coefficients to exactly zero
name: lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}

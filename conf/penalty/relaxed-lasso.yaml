# The lasso picks the features, then a tuned blend undoes its shrinkage
name: relaxed-lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}

# A lasso that spares the features that a first fit found strong
name: adaptive-lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}

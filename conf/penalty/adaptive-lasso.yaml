# A lasso that spares the features that a first fit found strong
name: adaptive-lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

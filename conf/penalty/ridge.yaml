# L2: shrinks every coefficient and drops none
name: ridge
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

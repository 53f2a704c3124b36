# No penalty: least squares, or plain logistic regression
name: none
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

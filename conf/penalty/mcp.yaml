# Like the lasso, but leaves large coefficients unshrunk (minimax concave)
name: mcp
gamma: 3.0      # above 1: the penalty is flat past gamma × λ. Larger is more like the lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

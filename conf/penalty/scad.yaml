# Like MCP, but exactly the lasso for small coefficients
name: scad
gamma: 3.7      # above 2: the penalty is flat past gamma × λ. Larger is more like the lasso
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

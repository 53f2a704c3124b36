# L1 and L2 together: sparse, and keeps correlated features together
name: elastic-net
mix: null       # the L1 share, from 0 (ridge) to 1 (lasso), or a list; null tunes over 0.1, 0.5, 0.9
l1_ratio: auto  # in place of mix: scikit-learn's share, whose effect depends on the target's units
lambda1: null   # with lambda2, in place of lambda and l1_ratio: MSE + λ₁‖β‖₁ + λ₂‖β‖²
lambda2: null
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # bounds on coefficients, in the data's units: one number, or as in {dose: 0}
upper: null

# L1 and L2 together: sparse, and keeps correlated features together
name: elastic-net
l1_ratio: auto  # auto, a number from 0 (ridge) to 1 (lasso), or a list to tune over
lambda1: null   # with lambda2, in place of lambda and l1_ratio: MSE + λ₁‖β‖₁ + λ₂‖β‖²
lambda2: null
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}

# scikit-learn's stochastic gradient descent
name: sgd
tol: 1.0e-6       # the relative duality gap that counts as converged
lr: null          # the first step size; null takes it from the data
epochs: 100

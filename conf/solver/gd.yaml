# Full-batch gradient descent, with a proximal step for L1
name: gd
tol: 1.0e-6       # the relative duality gap that counts as converged
lr: null          # the step size; null takes it from the data's curvature
epochs: 1000
accelerate: true  # Nesterov's momentum

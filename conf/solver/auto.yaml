# The fastest exact solver for the problem
name: auto
tol: 1.0e-6       # the relative duality gap that counts as converged

# Coordinate descent, on dense or sparse data
name: cd
tol: 1.0e-6       # the relative duality gap that counts as converged

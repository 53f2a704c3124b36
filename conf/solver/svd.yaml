# Ridge at every λ from one singular value decomposition
name: svd
tol: 1.0e-6       # the relative duality gap that counts as converged

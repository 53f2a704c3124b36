# Ridge at every λ from one tridiagonal reduction
name: tridiagonal
tol: 1.0e-6       # the relative duality gap that counts as converged

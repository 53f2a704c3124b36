# Ridge's closed form, one factorisation for each λ
name: cholesky
tol: 1.0e-6       # the relative duality gap that counts as converged

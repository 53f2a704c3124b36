# Newton steps on the non-zero coefficients; exact
name: active-set
tol: 1.0e-6       # the relative duality gap that counts as converged

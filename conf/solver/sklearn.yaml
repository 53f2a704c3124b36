# scikit-learn's Ridge, ElasticNet and LogisticRegression, as a reference
name: sklearn
tol: 1.0e-6       # the relative duality gap that counts as converged

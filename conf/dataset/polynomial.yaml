# Synthetic: a few points on a cubic and many powers of x, the plain picture of overfitting
name: polynomial
_target_: regbench.data.polynomial.Polynomial
n_samples: 30
degree: 12
noise_sd: 0.3

# Counts, with a log link; dataset.exposure makes them rates
name: poisson
_target_: regbench.losses.poisson.Poisson

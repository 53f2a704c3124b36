# @package _global_
# Each solver's time to a gap of 1e-6, as conditioning worsens
defaults:
  - override /dataset: multicollinear

workers: 1  # jobs that share cores would spoil each other's times

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: range(5)  # first, so that a busy spell of the machine hits one seed and not one line
      dataset.n_samples: 500
      dataset.n_features: 100
      dataset.correlation: 0,0.5,0.9,0.99,0.999
      penalty: lasso,ridge
      lambda: 0.01
      solver: active-set,cd,gd,sgd,sklearn,cholesky,svd  # the last two skip the lasso
      solver.tol: 1.0e-6

study:
  name: solvers
  _target_: regbench.report.studies.trend.Trend
  title: Time to a certified fit
  x: dataset.correlation
  rows: penalty
  average: median
  metrics:
    fit_seconds: time in seconds
    duality_gap: gap reached

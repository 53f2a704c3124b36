# @package _global_
# The lasso and its refinements, from weak signal to strong (Hastie, Tibshirani and Tibshirani 2017)
#
# This is their medium size. The others, as n_samples, n_features and n_informative, are
# (100, 10, 5), (50, 1000, 5) and (100, 1000, 10). They also use the correlations 0 and 0.7, and
# the patterns spaced, falling and halving.
defaults:
  - override /dataset: sparse

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.n_samples: 500
      dataset.n_features: 100
      dataset.n_informative: 5
      dataset.structure: ar1
      dataset.correlation: 0.35
      dataset.pattern: first
      dataset.snr: logspace(0.05,6,10)
      penalty: lasso,relaxed-lasso,adaptive-lasso,mcp,scad
      seed: range(10)

study:
  name: hastie-tibshirani
  _target_: regbench.report.studies.trend.Trend
  title: The lasso and its refinements, from weak signal to strong
  x: dataset.snr
  x_label: SNR
  spacing: log
  metrics:
    relative_risk: relative risk
    n_nonzero: non-zero coefficients
    support_f1: recovery of the truth (F1)

# @package _global_
# Bias², variance and noise along λ, and the fitted curves with and without a penalty
defaults:
  - override /dataset: polynomial

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      penalty: none,ridge
      lambda: "[logspace(0.0001,10,26)]"  # one list for all draws, so that their paths line up
      seed: range(100)

study:
  name: bias-variance
  _target_: regbench.report.studies.bias_variance.BiasVariance
  title: What a penalty trades away, and what it buys
  test_rows: 10000

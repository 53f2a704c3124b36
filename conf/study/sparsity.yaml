# @package _global_
# The winning penalty by the share of useless features and the signal-to-noise ratio
defaults:
  - override /dataset: sparse

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.n_samples: 80
      dataset.n_features: 40
      dataset.n_informative: 2,8,20,36
      dataset.snr: 0.5,2,8
      penalty: ridge,lasso,elastic-net
      seed: range(20)

study:
  name: sparsity
  _target_: regbench.report.studies.sparsity.SparsityMap
  title: Which penalty wins, by sparsity and signal
  metric: relative_risk

# @package _global_
# Error and unstable coefficients as features grow alike, and who keeps a group together
defaults:
  - override /dataset: multicollinear

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.correlation: 0,0.5,0.8,0.9,0.95,0.99
      penalty: none,ridge,lasso,elastic-net,group-lasso
      seed: range(20)

study:
  name: multicollinearity
  _target_: regbench.report.studies.grouping.Grouping
  title: Penalties on correlated features
  x: dataset.correlation
  metrics:
    relative_risk: relative risk
    coef_sd: spread between folds
    support_recall: share of true features kept
  shown: [lasso, elastic-net, group-lasso, ridge]

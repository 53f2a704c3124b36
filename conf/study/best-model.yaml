# @package _global_
# The best model for your table: penalties, curves, interactions and boosting on the same folds
defaults:
  - override /dataset: diabetes

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: penalized,boosting
      features: interactions,curves,linear
      penalty: lasso,elastic-net,ridge

study:
  name: best-model
  _target_: regbench.report.studies.best_model.BestModel
  title: The best model for this table

# @package _global_
# Zou and Hastie's four examples (2005), beside the published medians
defaults:
  - override /dataset: zou-hastie

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.example: 1,2,3,4
      penalty: ridge,lasso,elastic-net
      seed: range(50)

study:
  name: zou-hastie
  _target_: regbench.report.studies.zou_hastie.ZouHastieTable
  title: Zou and Hastie's examples

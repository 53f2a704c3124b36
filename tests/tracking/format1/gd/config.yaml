dataset:
  name: file
  _target_: regbench.data.file.File
  sheet: null
  encoding: null
  decimal: auto
  date_order: auto
  missing: []
  path: houses.csv
  target: price
  drop: []
  weight: null
  categorical: []
  task: auto
penalty:
  name: lasso
  factors: {}
lambda:
- 5.0
- 1.0
solver:
  name: gd
  tol: 1.0e-06
  lr: null
  epochs: 1000
  accelerate: true
cv:
  name: kfold
  folds: 3
  repeats: 1
  rule: min
seed: 0
standardize: true
stability: false

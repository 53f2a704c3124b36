# Another name for lasso
defaults:
  - lasso

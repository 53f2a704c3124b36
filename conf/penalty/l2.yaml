# Another name for ridge
defaults:
  - ridge

# The defaults of the command line. Any key can be changed there, as in `lambda=0.1`.
defaults:
  - _self_
  - dataset: multicollinear
  - penalty: elastic-net
  - solver: auto
  - cv: kfold
  - loss: auto
  - features: linear
  - model: penalized
  - study: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

lambda: auto        # auto, a number, or a list to tune over
seed: 0             # of synthetic data and of the folds
standardize: true   # scale columns inside each fold; coefficients keep the data's units
stability: false    # also run stability selection

# These say where the work is done and logged. They never change a result.
tracking:
  uri: null         # else MLFLOW_TRACKING_URI, else sqlite:///mlflow.db
  experiment: null  # else MLFLOW_EXPERIMENT_NAME or MLFLOW_EXPERIMENT_ID, else regbench
workers: null       # the cores to use; null is all of them
cluster: null       # a Dask scheduler's address, for a sweep
output: table       # or json
predictions: none   # or a CSV file, for each row's fold and held-out prediction

hydra:
  output_subdir: null  # each run keeps its config in the store

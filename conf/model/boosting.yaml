# scikit-learn's gradient boosting, as a rival: it is scored, and not stored
name: boosting
_target_: regbench.models.scikit.Boosting
learning_rate: 0.05
max_trees: 2000  # a fifth of each training set chooses how many
max_leaves: 16

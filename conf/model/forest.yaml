# scikit-learn's random forest, as a rival: it is scored, and not stored
name: forest
_target_: regbench.models.scikit.Forest
n_trees: 300
min_leaf: 2  # rows

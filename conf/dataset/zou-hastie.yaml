# Synthetic: the four examples of Zou and Hastie's paper on the elastic net
name: zou-hastie
_target_: regbench.data.zou_hastie.ZouHastie
example: 1  # 1: sparse, 2: dense, 3: equally correlated, 4: groups

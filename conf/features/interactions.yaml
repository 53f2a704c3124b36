# Curves, and products of the strongest columns
name: interactions
_target_: regbench.recipes.interactions.Interactions
missing_flags: true  # add a 0/1 feature for each column with gaps
stiffness: null      # multiplies the penalty of all but the plain columns; null tunes over 1, 5, 300
log_target: false    # fit log y, but predict and score y in its own units

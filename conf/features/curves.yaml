# A curve for each column of numbers, level outside its training range
name: curves
_target_: regbench.recipes.curves.Curves
missing_flags: true  # add a 0/1 feature for each column with gaps
stiffness: null      # multiplies the penalty of all but the plain columns; null tunes over 1, 5, 300
log_target: false    # fit log y, but predict and score y in its own units

# The data's own columns
name: linear
missing_flags: false  # add a 0/1 feature for each column with gaps
log_target: false     # fit log y, but predict and score y in its own units

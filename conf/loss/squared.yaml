# Least squares, for any number
name: squared
_target_: regbench.losses.squared.Squared

# Amounts that may be 0, such as a year's claims, with a log link
name: tweedie
_target_: regbench.losses.tweedie.Tweedie
power: 1.5  # the variance grows as the mean to this power, between 1 (Poisson) and 2 (gamma)

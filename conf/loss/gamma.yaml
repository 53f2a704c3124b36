# Amounts above 0, such as costs, with a log link
name: gamma
_target_: regbench.losses.gamma.Gamma

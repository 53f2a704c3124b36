# Times to an event, some of them censored (dataset.event)
name: cox
_target_: regbench.losses.cox.Cox

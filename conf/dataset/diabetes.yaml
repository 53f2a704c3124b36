# Real: disease progression of 442 patients, from 10 measurements (Efron et al. 2004)
name: diabetes
_target_: regbench.data.bundled.Diabetes

# Synthetic: blocks of nearly equal features, some of which matter
name: multicollinear
_target_: regbench.data.synthetic.Synthetic
n_samples: 100
n_features: 70
n_informative: 10
correlation: 0.9        # from 0 to 1
structure: blocks       # blocks, ar1 or equal
block_size: 10
n_correlated: null      # columns after this many are independent; null correlates all
pattern: first          # of the true coefficients: first, spaced, falling, halving or alternating
coefficients: null      # or the leading true coefficients themselves, as a list
snr: 10.0               # variance of the signal over that of the noise
noise_sd: null          # in place of snr
task: regression        # or classification
n_classes: 2
family: null            # of numbers: normal, poisson, gamma, tweedie or cox; null suits the loss

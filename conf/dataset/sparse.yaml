# Synthetic: few of many features matter
name: sparse
_target_: regbench.data.synthetic.Synthetic
n_samples: 150
n_features: 100
n_informative: 5
correlation: 0.3        # from 0 to 1
structure: ar1          # blocks, ar1 or equal
block_size: 5
n_correlated: null      # columns after this many are independent; null correlates all
pattern: spaced         # of the true coefficients: first, spaced, falling, halving or alternating
coefficients: null      # or the leading true coefficients themselves, as a list
snr: 3.0                # variance of the signal over that of the noise
noise_sd: null          # in place of snr
task: regression        # or classification
n_classes: 2
family: null            # of numbers: normal, poisson, gamma, tweedie or cox; null suits the loss

# Synthetic: X is mostly zeros, and is never made dense
name: sparse-matrix
_target_: regbench.data.sparse_matrix.SparseMatrix
n_samples: 1000
n_features: 500
n_informative: 20
density: 0.02           # the share of cells that are not zero
pattern: alternating    # of the true coefficients: first, spaced, falling, halving or alternating
coefficients: null      # or the leading true coefficients themselves, as a list
snr: 3.0                # variance of the signal over that of the noise
noise_sd: null          # in place of snr
task: regression        # or classification
n_classes: 2
family: null            # of numbers: normal, poisson, gamma, tweedie or cox; null suits the loss

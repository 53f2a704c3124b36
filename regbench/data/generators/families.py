"""Targets with a log link: counts, amounts, and times to an event.

`snr` is the variance of the mean over the mean variance about it, for normal scores. For times it
is that of the log of the time, as for a latent logistic variable.
"""

import math

import numpy as np

from regbench.arrays import Floats
from regbench.losses.risk_sets import signed_times

NORMAL, COX = "normal", "cox"
# A draw from each suits the losses after it too, up to Cox's.
FAMILIES = ("gamma", "poisson", "tweedie", COX, NORMAL)
TWEEDIE_POWER = 1.5
_SCORE_VARIANCE = 0.5  # the means of nineteen rows in twenty then lie within a factor of 16
_GUMBEL_VARIANCE = math.pi**2 / 6
_FOLLOW_UP = 0.75  # standard deviations of log time, which censors about 30% of the rows


def score_variance(family: str, snr: float) -> float:
    return snr * _GUMBEL_VARIANCE if family == COX else _SCORE_VARIANCE


def intercept(family: str, snr: float) -> float:
    """Counts have no dispersion to set, so their size sets the noise. Amounts have mean 1."""
    mean = snr / math.expm1(_SCORE_VARIANCE) if family == "poisson" else 1.0
    return 0.0 if family == COX else math.log(mean) - _SCORE_VARIANCE / 2


def draw(family: str, scores: Floats, snr: float, rng: np.random.Generator) -> Floats:
    if family == COX:
        times = rng.exponential(np.exp(-scores))
        ends = rng.permutation(times) * np.exp(_FOLLOW_UP * np.log(times).std())
        return signed_times(np.minimum(times, ends), times <= ends)
    means = np.exp(scores)
    if family == "poisson":
        return rng.poisson(means).astype(float)
    power = 2 if family == "gamma" else TWEEDIE_POWER
    mean_variance = math.exp(power * (power - 1) * _SCORE_VARIANCE / 2)
    dispersion = math.expm1(_SCORE_VARIANCE) / (snr * mean_variance)
    if family == "gamma":
        return rng.gamma(1 / dispersion, dispersion * means).clip(min=1e-100)
    n_claims = rng.poisson(means ** (2 - power) / (dispersion * (2 - power)))
    shape, scale = (2 - power) / (power - 1), dispersion * (power - 1) * means ** (power - 1)
    return rng.gamma(n_claims * shape, scale)

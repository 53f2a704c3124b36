"""Expected test error, split into squared bias, variance and noise."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Dataset
from regbench.errors import InputError


@dataclass(frozen=True)
class Decomposition:
    """Each array has a value for each model, such as each λ."""

    squared_bias: Floats
    variance: Floats
    noise: float
    test_error: Floats  # measured against noisy targets, and not as the sum of the parts


def decompose(coefs: Floats, intercepts: Floats, test: Dataset) -> Decomposition:
    """From fits to independent draws: `coefs` is (draws, models, features), `intercepts` (draws,
    models). `test` holds fresh rows from the same population."""
    truth, n_draws = test.schema.truth, len(coefs)
    if truth is None or truth.noise_sd is None or n_draws < 2:
        raise InputError(
            "Bias and variance need synthetic regression data and several draws of it, "
            "as in dataset=polynomial 'seed=range(50)'."
        )
    signal = test.X @ truth.coef[0] + truth.intercept[0]
    parts = []
    for model in range(coefs.shape[1]):
        predictions = test.X @ coefs[:, model].T + intercepts[:, model]  # (rows, draws)
        variance = predictions.var(axis=1, ddof=1).mean()
        # The mean of a few draws is itself noisy, which would pass for bias.
        bias = np.mean((predictions.mean(axis=1) - signal) ** 2) - variance / n_draws
        parts.append((bias, variance, np.mean((predictions - test.y[:, np.newaxis]) ** 2)))
    squared_bias, variances, test_error = np.transpose(parts)
    return Decomposition(squared_bias, variances, truth.noise_sd**2, test_error)

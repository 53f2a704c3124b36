"""Measures of the coefficients: their sparsity, their error, and how they vary between folds."""

from collections.abc import Sequence

import numpy as np

from regbench.arrays import Floats
from regbench.models.penalized.nesting import FoldFit
from regbench.schema import Truth


def sparsity_metrics(coef: Floats) -> dict[str, float]:
    return {
        "n_nonzero": np.count_nonzero(coef),
        "sparsity": np.mean(coef == 0),
        "coef_l1_norm": np.abs(coef).sum(),
        "coef_l2_norm": float(np.linalg.norm(coef)),
    }


def recovery_metrics(coef: Floats, truth: Truth) -> dict[str, float]:
    found, real = coef.any(axis=0), truth.coef.any(axis=0)
    hits = np.count_nonzero(found & real)
    error, signal = coef - truth.coef, truth.coef
    if len(coef) > 1:  # adding one vector to every class changes no softmax prediction
        error, signal = error - error.mean(axis=0), signal - signal.mean(axis=0)
    metrics = {"coef_error": float(np.linalg.norm(error))}
    if not real.any():
        return metrics
    return metrics | {
        "support_precision": hits / max(int(found.sum()), 1),
        "support_recall": hits / real.sum(),
        "support_f1": 2 * hits / (found.sum() + real.sum()),
        "relative_risk": truth.signal_variance(error).sum() / truth.signal_variance(signal).sum(),
    }


def variation_between_folds(
    fits: Sequence[FoldFit], shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """Each coefficient's standard deviation over the outer fits, and how often it is not zero."""
    mean, squares, selected = np.zeros((3, *shape))
    for fit in fits:
        mean[:, fit.features] += fit.coefs / len(fits)
        selected[:, fit.features] += fit.coefs != 0
    for fit in fits:
        deviations = mean.copy()
        deviations[:, fit.features] -= fit.coefs
        squares += np.square(deviations)
    return np.sqrt(squares / max(len(fits) - 1, 1)), selected / len(fits)


def term_frequencies(fits: Sequence[FoldFit], owners: Sequence[tuple[int, ...]]) -> list[float]:
    """Knots differ between folds, so a term counts as kept if its column or pair has any."""
    return [sum(owner in fit.owners for fit in fits) / len(fits) for owner in owners]

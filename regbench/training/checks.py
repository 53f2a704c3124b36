"""From arrays to a `Sample`, or to the reason that they cannot be fitted."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError, nearest_hint
from regbench.losses.base import Loss
from regbench.training.sample import Sample

_LARGEST = 1e150  # the square of anything larger overflows


def make_sample(
    X: Matrix,
    y: Floats,
    weights: Floats | None,
    loss: Loss,
    names: Sequence[str],
    standardize: bool,
) -> Sample:
    X = canonical(X)
    y = np.ascontiguousarray(y, float)
    weights = np.ones(len(y)) if weights is None else np.ascontiguousarray(weights, float)
    if not X.shape[1]:
        raise InputError("There are no features to fit. Keep a column besides the target.")
    if not (np.abs(y) < _LARGEST).all():
        raise InputError("The target holds NaN, infinity or a huge value. Drop those rows.")
    if 0 < np.ptp(y) < 1 / _LARGEST:
        raise InputError(f"The target varies by less than {1 / _LARGEST:g}. Use smaller units.")
    if not ((weights >= 0) & (weights < _LARGEST)).all():
        raise InputError("Weights must be finite and not negative. Mend or drop those rows.")
    if not weights.any():
        raise InputError("The weights are all zero, so no row counts. Give some rows weight.")
    return Sample(X, y, weights, loss, standardize, gappy_features(X, names), names)


def factors_by_name(
    factors: Mapping[str, float], names: Sequence[str], strict: bool = True
) -> Floats:
    """In any letter case. The name of a text column stands for all its levels."""
    values = np.ones(len(names))
    places: dict[str, list[int]] = defaultdict(list)
    for position, name in enumerate(names if factors else ()):
        for spelling in {name.casefold(), name.partition("=")[0].casefold()}:
            places[spelling].append(position)
    # A column's own factor comes first, so that one of its levels can have another.
    for name, factor in sorted(factors.items(), key=lambda item: len(str(item[0]))):
        if not (found := places[str(name).casefold()]) and strict:
            hint = nearest_hint(str(name), names)
            raise InputError(f"No feature {name!r} to give a factor. {hint}")
        values[[position for position in found if names[position] == name] or found] = factor
    return values


def feature_factors(given: Mapping[str, float] | Floats, sample: Sample, strict: bool) -> Floats:
    """For the sample's features, from factors by name or for each of the data's own columns.

    A built-in recipe has factors of its own. A column's factor above 1 also multiplies those of
    its curve and products, but one below 1 spares only the column itself.
    """
    features = sample.features
    if not (features and (expansion := features.expansion)):
        return factors_by_name(given, sample.names, strict) if isinstance(given, Mapping) else given
    own = factors_by_name(given, features.columns, strict) if isinstance(given, Mapping) else given
    of_terms = own[expansion.term_sources].max(axis=1, initial=1)
    return expansion.penalty_factors * np.concatenate([own, of_terms])


def canonical(X: Matrix) -> Matrix:
    if isinstance(X, np.ndarray):
        return np.ascontiguousarray(X, float)
    X = sparse.csr_array(X, dtype=float)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def gappy_features(X: Matrix, names: Sequence[str]) -> Indices:
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    with np.errstate(all="ignore"):
        if values @ values < _LARGEST**2:  # one quick pass clears most data
            return np.empty(0, np.intp)

    def features_where(found: np.ndarray) -> Indices:
        if isinstance(X, np.ndarray):
            return np.flatnonzero(found.reshape(X.shape).any(axis=0))
        return np.unique(X.indices[found]).astype(np.intp)

    for feature in features_where((values >= _LARGEST) | (values <= -_LARGEST)):
        raise InputError(
            f"Column {names[feature]!r} holds infinity, or a value past {_LARGEST:g}. "
            "Mend those cells, or drop the column."
        )
    return features_where(np.isnan(values))

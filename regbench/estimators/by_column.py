"""An estimator's parameters that hold something for each column: by name, or in X's order."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.job import Bound
from regbench.training.by_name import values_by_name
from regbench.training.sample import Sample


def factors_of(given: Any, sample: Sample) -> Floats:
    if isinstance(given := _checked("penalty_factors", given, sample), Mapping):
        given = values_by_name(given, sample.names, 1, "factor")
    factors = np.array(given, float)
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise InputError("penalty_factors needs one finite number, 0 or more, a feature.")
    return factors


def bound_of(key: str, given: Any, sample: Sample) -> Bound:
    if given is None or (not isinstance(given, Mapping) and np.ndim(given) == 0):
        return given if given is None else float(given)
    return {name: float(end) for name, end in _by_name(key, given, sample).items()}


def groups_of(given: Any, sample: Sample) -> dict[str, tuple[str, ...]]:
    """From a label for each column, or from lists of columns."""
    values = list(given.values() if isinstance(given, Mapping) else () if given is None else given)
    if values and all(np.ndim(columns) == 1 for columns in values):
        return {str(at): _names(columns, sample.names) for at, columns in enumerate(values)}
    groups: dict[str, list[str]] = {}
    for name, label in _by_name("feature_groups", given, sample).items():
        groups.setdefault(str(label), []).append(name)
    return {label: tuple(names) for label, names in groups.items()}


def _names(columns: Sequence[Any], names: Sequence[str]) -> tuple[str, ...]:
    """Whole numbers are positions."""
    known = dict(enumerate(names))
    return tuple(known.get(column, str(column)) for column in columns)


def _by_name(key: str, given: Any, sample: Sample) -> Mapping[str, Any]:
    if isinstance(given := _checked(key, given, sample), Mapping):
        return given
    return dict(zip(sample.names, given, strict=True))


def _checked(key: str, given: Any, sample: Sample) -> Any:
    """A mapping by name, or else one value a feature."""
    if hasattr(given, "to_dict") and all(isinstance(name, str) for name in given.index):
        return given.to_dict()  # a Series by name
    if given is None or isinstance(given, Mapping):
        return given or {}
    if sample.encoding:
        raise InputError(f"With text or dates in X, give {key} as a dict by column.")
    if np.shape(given) != (size := len(sample.names),):
        raise InputError(f"{key} needs one value a feature ({size}), or a dict by column.")
    return given

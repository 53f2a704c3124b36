"""From what a user says of columns by name to a value for each feature: factors, bounds, groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.errors import InputError, nearest_hint
from regbench.job import Bound
from regbench.training.sample import Sample


def values_by_name(
    given: Mapping[str, float], names: Sequence[str], default: float, what: str, strict: bool = True
) -> Floats:
    """In any letter case. The name of a text column stands for all its levels."""
    values = np.full(len(names), default, float)
    places: dict[str, list[int]] = defaultdict(list)
    for position, name in enumerate(names if given else ()):
        for spelling in {name.casefold(), name.partition("=")[0].casefold()}:
            places[spelling].append(position)
    # A column's own value comes first, so that one of its levels can have another.
    for name, value in sorted(given.items(), key=lambda item: len(str(item[0]))):
        if not (found := places[str(name).casefold()]) and strict:
            hint = nearest_hint(str(name), names)
            raise InputError(f"No feature {name!r} to give a {what}. {hint}")
        values[[position for position in found if names[position] == name] or found] = value
    return values


def feature_factors(given: Mapping[str, float] | Floats, sample: Sample, strict: bool) -> Floats:
    """For the sample's features, from factors by name or for each of the data's own columns.

    A built-in recipe has factors of its own. A column's factor above 1 also multiplies those of
    its curve and products, but one below 1 spares only the column itself.
    """
    expansion = sample.features and sample.features.expansion
    if isinstance(given, Mapping):
        given = values_by_name(given, _own_columns(sample), 1.0, "factor", strict)
    if not expansion:
        return given
    of_terms = given[expansion.term_sources].max(axis=1, initial=1)
    return expansion.penalty_factors * np.concatenate([given, of_terms])


def feature_bounds(lower: Bound, upper: Bound, names: Sequence[str], strict: bool) -> Floats:
    """Of shape (2, features), in the data's units."""
    bounds = np.tile([[-np.inf], [np.inf]], len(names))
    for ends, given in zip(bounds, (lower, upper), strict=True):
        if isinstance(given, Mapping):
            ends[:] = values_by_name(given, names, ends[0], "bound", strict)
        elif given is not None:
            ends[:] = given
    for j in np.flatnonzero(bounds[0] > bounds[1]).tolist():
        raise InputError(
            f"The bounds of {names[j]!r} cross: the lower is {bounds[0, j]:.15g}, and the upper "
            f"{bounds[1, j]:.15g}. Swap them, or leave one out."
        )
    return bounds


def feature_groups(given: Iterable[Sequence[str]], sample: Sample, strict: bool) -> Indices:
    """A label for each feature. A text column's levels share one, as do a column and its curve,
    and the products of two groups."""
    features, names = sample.features, _own_columns(sample)
    expansion, one_hot = features and features.expansion, (features or sample).one_hot
    groups = np.arange(size := len(names))
    if one_hot is not None:
        one_hot = features.from_columns(one_hot, -1) if features and not expansion else one_hot
        groups = np.where(one_hot >= 0, size + one_hot, groups)
    by_column = {column: number for number, columns in enumerate(given) for column in columns}
    named = values_by_name(by_column, names, -1, "group", strict).astype(np.intp)
    groups = np.where(named >= 0, groups.max() + 1 + named, groups)
    if not expansion:
        return groups
    low, high = np.sort(groups[expansion.term_sources]).T
    return np.append(groups, np.where(low == high, low, high * (groups.max() + 1) + low))


def _own_columns(sample: Sample) -> Sequence[str]:
    """The features, less the terms that a built-in recipe has added."""
    features = sample.features
    return features.columns if features and features.expansion else sample.names

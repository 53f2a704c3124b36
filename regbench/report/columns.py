"""One number format for all the cells of a column, so that their digits line up."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from regbench.report.text import scientific

Format = Callable[[float], str]

_MOST_DIGITS = 10  # of a number written out; a column that needs more gets exponents
_LARGEST_WRITTEN_OUT = 1e7  # for the smallest number of a column
_MOST_DECIMALS = 6


def column_format(values: Iterable[float], digits: int, scales: Iterable[float] = ()) -> Format:
    """Shows so many digits of the smallest of `scales` or, without any, of the values."""
    sizes = _sizes(values) or [1.0]
    smallest = min(_sizes(scales) or sizes)
    decimals = max(0, digits - 1 - math.floor(math.log10(smallest)))
    too_long = decimals > _MOST_DECIMALS or math.log10(max(sizes)) + decimals >= _MOST_DIGITS
    if too_long or min(sizes) >= _LARGEST_WRITTEN_OUT:
        return lambda value: scientific(value, max(digits, 3))
    return lambda value: f"{value + 0.0:,.{decimals}f}"


def _sizes(values: Iterable[float]) -> list[float]:
    return [abs(value) for value in values if 0 < abs(value) < math.inf]


def numbers(values: Sequence[float], digits: int) -> list[str]:
    """NaN is left empty, and whole numbers get no decimals."""
    are_whole = all(size == round(size) for size in _sizes(values))
    written = column_format(values, digits, [10.0**digits] if are_whole else ())
    return ["" if math.isnan(value) else written(value) for value in values]


def mean_counts(values: Sequence[float]) -> list[str]:
    decimals = int(any(round(size, 1) % 1 for size in _sizes(values)))
    return ["" if math.isnan(value) else f"{value:,.{decimals}f}" for value in values]


def shares(values: Sequence[float]) -> list[str]:
    return ["" if math.isnan(value) else f"{value:.2f}" for value in values]


def durations(seconds: Sequence[float]) -> list[str]:
    unit, factor = ("ms", 1000) if max(_sizes(seconds), default=0) < 10 else ("s", 1)
    values = [factor * value for value in seconds]
    written = column_format(values, 1)
    return ["" if math.isnan(value) else f"{written(value)} {unit}" for value in values]


def estimates(values: Sequence[float], errors: Sequence[float]) -> list[str]:
    """`value ± error`, to the second digit of the error of the lowest value."""
    known = sorted((v, e) for v, e in zip(values, errors, strict=True) if e > 0)
    # An error of rounding's size, as on noiseless data, would ask for digits that say nothing.
    scales = [max(error, 1e-4 * abs(value)) for value, error in known[:1]]
    written = column_format([*values, *errors], 2, scales) if scales else column_format(values, 4)
    return [
        written(value) + (f" ± {written(error)}" if 0 < error < math.inf else "")
        if math.isfinite(value)
        else "not finite"
        for value, error in zip(values, errors, strict=True)
    ]


def intervals(rows: Sequence[tuple[float, float, float]]) -> list[str]:
    """`mean [low, high]`. An end near zero gets up to two more digits, to show on which side."""
    values = [value for row in rows for value in row]
    reach = min((max(-low, high) for _, low, high in rows), default=1)
    scale = np.clip(min((abs(mean) for mean, _, _ in rows), default=1), reach / 10, reach)
    nearest = min(_sizes(end for _, *ends in rows for end in ends), default=reach)
    written = column_format(values, 2, [min(scale, max(20 * nearest, reach / 100))])
    return [
        f"{'+' if mean > 0 else ''}{written(mean)} [{written(low)}, {written(high)}]"
        for mean, low, high in rows
    ]

"""The pieces of a training set's columns, with names that say what they are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices
from regbench.features.expansion import Expansion, Factor, Term
from regbench.features.missing import filled, gap_marks, observed_means
from regbench.features.rounding import (
    FEWEST_ROWS,
    column_ranges,
    rounded_outwards,
    roundest,
    written,
)
from regbench.features.rows import TrainingRows
from regbench.schema import Date, Input, Number

# In standard deviations. Less costs a straight line its ends; more lets outliers run.
_MARGIN = 0.5
# Nearly equal columns can have huge coefficients that cancel, until one alone is clipped.
_COLLINEAR, _COLLINEAR_MARGIN = 0.995, 5.0
_MOST_COMPARED = 2000, 300  # columns and rows


class Columns:
    def __init__(self, rows: TrainingRows) -> None:
        self.rows, self.names = rows, rows.feature_names
        self.sources = rows.encoding.sources if rows.encoding else np.arange(len(self.names))
        self._values: dict[int, tuple[Floats, Indices]] = {}

    @cached_property
    def ranges(self) -> Floats:
        """An end that only one row reaches is moved out: the next row may well pass it."""
        X = self.rows.X
        low, high = column_ranges(X)
        if isinstance(X, np.ndarray):
            numbers, margins = np.flatnonzero(~self.is_level), np.zeros(len(low))
            margins[numbers] = _margins(filled(X, self.means)[:, numbers])
            low = low - margins * (np.count_nonzero(low == X, axis=0) == 1)
            high = high + margins * (np.count_nonzero(high == X, axis=0) == 1)
        return rounded_outwards(low, high)

    @cached_property
    def means(self) -> Floats:
        return observed_means(self.rows.X, self.rows.weights)

    @cached_property
    def is_level(self) -> np.ndarray:
        return np.bincount(self.sources)[self.sources] > 1

    def source(self, column: int) -> Input:
        encoding = self.rows.encoding
        return encoding.by_source[self.sources[column]] if encoding else Number(self.names[column])

    def expansion(self, is_clipped: bool, with_flags: bool) -> Expansion:
        expansion = Expansion.of(self.means, self.ranges if is_clipped else None)
        gaps = gap_marks(self.rows.X).sum(axis=0) * with_flags
        gappy = np.sort(np.argsort(-gaps, kind="stable")[: min(np.count_nonzero(gaps), self.room)])
        flags = [Factor(f"{self.names[j]} is missing", j, j, is_flag=True) for j in gappy]
        return with_terms(expansion, flags, [1.0] * len(flags))

    @property
    def room(self) -> int:
        return self.rows.room

    def distinct(self, column: int) -> tuple[Floats, Indices]:
        """Its values, ascending, and the rows that have each."""
        if column not in self._values:
            cells = self._by_column[:, [column]]
            cells = cells if isinstance(cells, np.ndarray) else cells.toarray()
            self._values[column] = np.unique(cells[~np.isnan(cells)], return_counts=True)
        return self._values[column]

    @cached_property
    def _by_column(self) -> Floats | sparse.csc_array:
        X = self.rows.X
        return X if isinstance(X, np.ndarray) else sparse.csc_array(X)

    def knots(self, column: int, n_parts: int) -> list[float]:
        """Round numbers near its quantiles. A common value counts for one part at the most."""
        values, counts = self.distinct(column)
        n_parts = min(n_parts, int(counts.sum()) // FEWEST_ROWS)
        if len(values) < 3 or n_parts < 2:
            return []
        totals = np.cumsum(counts.clip(max=counts.sum() / n_parts))
        places = np.searchsorted(totals, totals[-1] * np.arange(1, n_parts) / n_parts)
        knots = set()
        for at in np.unique(places.clip(1, len(values) - 2)):
            reach = max(len(values) // (4 * n_parts), int(counts[at] < FEWEST_ROWS))
            knots.add(roundest(values[max(at - reach, 0)], values[at : at + reach + 1][-1]))
        return sorted(knot for knot in knots if values[0] < knot < values[-1])

    def own(self, column: int) -> Factor:
        low, high = self.ranges[:, column]
        return self._piece(self.names[column], column, low, high, 0.0)

    def opposite(self, column: int) -> Factor:
        """Of a column of two values: its distance from the greater."""
        low, high = self.ranges[:, column]
        if not isinstance(source := self.source(column), Number | Date):
            return self._piece(f"{source.name}={source.label(0)}", column, low, high, high, -1.0)
        return self.below(column, high)

    def above(self, column: int, knot: float) -> Factor:
        label = f"{self.names[column]} above {self._written(column, knot)}"
        return self._piece(label, column, knot, self.ranges[1, column], knot)

    def below(self, column: int, knot: float) -> Factor:
        label = f"{self.names[column]} below {self._written(column, knot)}"
        return self._piece(label, column, self.ranges[0, column], knot, knot, -1.0)

    def between(self, column: int, low: float, high: float) -> Factor:
        ends = (self._written(column, end) for end in (low, high))
        return self._piece(f"{self.names[column]} from {' to '.join(ends)}", column, low, high, low)

    def centred(self, column: int, limit: float) -> Factor:
        """Less a round number near its mean, and within so many standard deviations of that."""
        mean, sd = self.moments(column, -np.inf, np.inf)
        centre = roundest(mean - sd / 8, mean + sd / 8)
        low, high = np.clip([centre - limit * sd, centre + limit * sd], *self.ranges[:, column])
        sign = "−" if centre >= 0 or isinstance(self.source(column), Date) else "+"
        shift = self._written(column, centre if sign == "−" else -centre)
        label = f"({self.names[column]} {sign} {shift})" if centre else self.names[column]
        return self._piece(label, column, low, high, centre)

    def moments(self, column: int, low: float, high: float) -> tuple[float, float]:
        """The mean and standard deviation of the column, clipped."""
        values, counts = self.distinct(column)
        values, shares = values.clip(low, high), counts / counts.sum()
        mean = float(shares @ values)
        return mean, float(np.sqrt(shares @ np.square(values - mean)))

    def _piece(
        self, label: str, column: int, low: float, high: float, origin: float, sign: float = 1.0
    ) -> Factor:
        fill = sign * (self.moments(column, low, high)[0] - origin)
        return Factor(label, column, self.sources[column], low, high, origin, sign, fill)

    def _written(self, column: int, value: float) -> str:
        return written(value, isinstance(self.source(column), Date))


@np.errstate(all="ignore")  # a constant column
def _margins(X: Floats) -> Floats:
    margins, (most_columns, most_rows) = np.full(X.shape[1], _MARGIN), _MOST_COMPARED
    if 1 < X.shape[1] <= most_columns and len(X) > 2 * FEWEST_ROWS:
        correlations = np.abs(np.corrcoef(X[:: 1 + len(X) // most_rows], rowvar=False))
        margins[np.count_nonzero(correlations > _COLLINEAR, axis=0) > 1] = _COLLINEAR_MARGIN
    return margins * X.std(axis=0)


def with_terms(
    expansion: Expansion, factors: Sequence[Factor], penalty_factors: Sequence[float]
) -> Expansion:
    """Each factor is a term by itself."""
    places = enumerate(penalty_factors, expansion.n_factors)
    return expansion.extended(factors, [Term(at, penalty_factor=one) for at, one in places])

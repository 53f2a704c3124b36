"""A curve for each column of numbers: linear between knots, and level outside the training range.

Hinges at a few knots give a smooth bend with one coefficient. Ramps between many knots give a step,
as a tree's split does. Both are penalized harder than the column itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from regbench.arrays import Indices
from regbench.errors import InputError
from regbench.features.base import Expanding
from regbench.features.expansion import Expansion, Factor
from regbench.features.missing import filled, observed_means
from regbench.features.rows import TrainingRows
from regbench.objective.design import Design
from regbench.recipes.pieces import Columns, with_terms
from regbench.training.training_set import row_problem
lazy from regbench.recipes.pilot import Pilot, thinned

# These settings were chosen on the development tables of `benchmarks.accuracy`.
_HINGE_FACTOR, _RAMP_FACTOR = 1.5, 2.0
_HINGE_PARTS = 4
_MOST_CURVES = 150
LEVEL = 0.05  # of the tests that find columns and pairs, after Bonferroni's correction
# The strongest columns get the most ramps: (columns, parts).
_RAMP_PARTS = ((6, 64), (18, 16))
_ROWS_IN_A_RAMP, _FEWEST_PARTS = 25, 16


@dataclass(frozen=True)
class Curves(Expanding):
    missing_flags: bool = True
    stiffness: float | None = None  # multiplies the penalty of curves and products; None is tuned

    clips = True

    def __post_init__(self) -> None:
        if self.stiffness is not None and not 0 < self.stiffness < np.inf:
            raise InputError(f"features.stiffness must be above 0, not {self.stiffness}.")

    def learn(self, rows: TrainingRows) -> Mapping[str, ArrayLike]:
        columns, some = Columns(rows), thinned(rows)
        expansion = columns.expansion(self.clips, self.missing_flags)
        curved = _curved(columns, some)
        hinges = [one for j in curved for one in _hinges(columns, j)]
        expansion = with_terms(expansion, hinges, [_HINGE_FACTOR] * len(hinges))
        pilot = Pilot.fit(some, expansion, cost=1.0)
        strongest = [*_misfitted(pilot, curved), *pilot.effects(columns.sources)[0]]
        expansion = self.finished(columns, some, _with_ramps(expansion, columns, strongest))
        if expansion.n_terms > columns.room:
            expansion = _pruned(Pilot.fit(some, expansion, cost=1.0), columns.room)
        return expansion.to_learnt()

    def finished(self, columns: Columns, rows: TrainingRows, curves: Expansion) -> Expansion:
        return curves


def _curved(columns: Columns, rows: TrainingRows) -> Indices:
    """The columns of numbers or, of too many, those that go most with the target."""
    lows, highs = columns.ranges
    numbers = np.flatnonzero(~columns.is_level & (lows < highs))
    if len(numbers) <= _MOST_CURVES:
        return numbers
    return np.sort(numbers[np.argsort(-marginal_strengths(rows)[numbers])[:_MOST_CURVES]])


@np.errstate(all="ignore")  # a constant column
def marginal_strengths(rows: TrainingRows) -> np.ndarray:
    """The larger of the squared covariances of the target with a column and with its square, each
    standardized. The square finds a U shape."""
    shares, targets = rows.weights / rows.weights.sum(), rows.loss.targets(rows.y)
    if rows.offsets is not None or not rows.loss.is_separable:  # the residuals stand in for them
        blank = Design(np.empty((len(shares), 0)), np.empty(0), shares)
        problem = row_problem(rows.loss, blank, targets, np.empty(0), rows.offsets)
        targets = problem.terms(problem.null).gradient
    means = observed_means(rows.X, rows.weights)
    X, weighted = filled(rows.X, means), (targets.T - targets @ shares).T * shares
    X = X - means if isinstance(X, np.ndarray) else X
    strengths = [
        np.square(weighted @ power).sum(axis=0) / (shares @ power**2 - (shares @ power) ** 2)
        for power in (X, X**2)
    ]
    return np.nan_to_num(np.fmax(*strengths), posinf=0)


def _hinges(columns: Columns, column: int) -> Iterator[Factor]:
    """They open away from the middle, where the column's own coefficient is then the slope."""
    knots = columns.knots(column, _HINGE_PARTS)
    for place, knot in enumerate(knots):
        yield (columns.below if place < len(knots) // 2 else columns.above)(column, knot)


def _misfitted(pilot: Pilot, curved: Indices) -> list[int]:
    """The columns along which the residuals' means differ beyond chance, as they do for a wave
    that hinges cannot follow. The clearest come first."""
    rows, p_values = pilot.rows, []
    cells, weighted = rows.X[:, curved], pilot.residuals * rows.weights
    for x in (cells if isinstance(cells, np.ndarray) else cells.toarray()).T:
        bins = np.searchsorted(np.sort(x)[:: 1 + len(x) // _FEWEST_PARTS], x)
        sums, squares = (np.array([np.bincount(bins, one) for one in weighted**k]) for k in (1, 2))
        is_used = squares > 0
        statistic = (np.square(sums[is_used]) / squares[is_used]).sum()
        p_values.append(chdtrc(max(is_used.sum(), 1), statistic) * len(curved))
    return [curved[at] for at in np.argsort(p_values, kind="stable") if p_values[at] < LEVEL]


def _with_ramps(expansion: Expansion, columns: Columns, strongest: Sequence[int]) -> Expansion:
    numbers = [
        j
        for j in dict.fromkeys(strongest)
        if not columns.is_level[j] and len(columns.distinct(j)[0]) > 3
    ]
    most = max(len(columns.rows.y) // _ROWS_IN_A_RAMP, _FEWEST_PARTS)
    parts = [min(n_parts, most) for count, n_parts in _RAMP_PARTS for _ in range(count)]
    taken, ramps, factors = set(expansion.factors.label), [], []
    for column, n_parts in zip(numbers, parts, strict=False):
        if not (knots := columns.knots(column, n_parts)):
            continue
        between = (columns.between(column, *ends) for ends in pairwise(knots))
        for ramp in columns.below(column, knots[0]), *between, columns.above(column, knots[-1]):
            if ramp.label not in taken:
                # Standardizing would favour a step that few rows take. This undoes it.
                spread = 2 * columns.moments(column, ramp.low, ramp.high)[1]
                ramps.append(ramp)
                factors.append(_RAMP_FACTOR * (ramp.high - ramp.low) / spread)
    return with_terms(expansion, ramps, factors)


def _pruned(pilot: Pilot, room: int) -> Expansion:
    """The terms that the pilot uses most, and then those that it would take next."""
    first = len(pilot.expansion.means)
    order = np.lexsort((-pilot.gradients[first:], -pilot.sizes[first:]))
    return pilot.expansion.only(np.sort(order[:room]))

"""From a model's coefficients to the effects of its columns and pairs.

With the means p and q of its factors, a product ab is (a − p)(b − q) + qa + pb, less a constant.
The first part is the pair's effect. The others join their columns' effects, which are thus the
model's partial dependences. All effects have mean 0, and with a constant they sum to the score,
but for the coefficients of levels that have only a few rows.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.features.effects import Axis, Effect
from regbench.features.expansion import ALONE, Expansion
from regbench.features.rounding import FEWEST_ROWS, roundest, written
from regbench.result import LinearModel
from regbench.schema import Category, Date, Encoding, Input, Number

MOST_EFFECTS, MOST_SHAPES = 200, 12  # that are listed, and that a sweep's job can draw
_MOST_LEVELS, _MOST_BINS, _POINTS = 12, 7, 200
_MOST_ROWS, _MOST_CELLS = 50_000, 10_000_000  # more would change no figure

Key = tuple[int, ...]  # one source column or two


def find_effects(
    X: Matrix,
    weights: Floats,
    names: Sequence[str],
    encoding: Encoding | None,
    model: LinearModel,
    sds: Floats,
    n_shapes: int,
) -> tuple[Effect, ...]:
    """Most important first. X holds the data's own columns, and `sds` are the features'.

    There are none under a user's own recipe, whose features cannot be traced to columns.
    """
    expansion = model.features.expansion if model.features else Expansion.of(model.means)
    if expansion is None:
        return ()
    rows = np.flatnonzero(weights)
    most = np.clip(_MOST_CELLS * X.shape[0] // (X.size + 1), _MOST_ROWS // 10, _MOST_ROWS)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    parts = _Decomposition(X[rows], weights[rows], names, encoding, expansion, model.coef)
    effects = {key: parts.effect(key) for key in parts.keys(sds)}
    ranked = sorted(effects, key=lambda key: -effects[key].importance)[:MOST_EFFECTS]
    return tuple(
        parts.with_shape(key, effects[key]) if place < n_shapes else effects[key]
        for place, key in enumerate(ranked)
        if effects[key].importance
    )


class _Decomposition:
    def __init__(
        self,
        X: Matrix,
        weights: Floats,
        names: Sequence[str],
        encoding: Encoding | None,
        expansion: Expansion,
        coef: Floats,
    ) -> None:
        width, self.shares = X.shape[1], weights / weights.sum()
        self.names, self.encoding, self.own_coef = names, encoding, coef[:, :width].T
        self.sources = encoding.sources if encoding else np.arange(width)
        if encoding:  # a level of a row or two only absorbs their errors
            counts = np.ones(len(weights)) @ X
            is_rare = (encoding.one_hot >= 0) & (counts < min(FEWEST_ROWS, len(weights) / 20))
            self.own_coef = self.own_coef * ~is_rare[:, np.newaxis]
        used = np.flatnonzero(coef[:, width:].any(axis=0))
        self.expansion, self.term_coef = expansion.only(used), coef[:, width + used].T
        self.X, self.own = _by_column(X), _by_column(expansion.own_columns(X))
        self.factors = self.expansion.factor_values(X)
        self.means = self.shares @ self.factors
        left, right = self.expansion.terms[:2]
        self.factor_coef = np.zeros((len(self.means), len(coef)))
        for one, other in (left, right), (right, left):
            np.add.at(self.factor_coef, one, self.term_coef * self.means[other, np.newaxis])
        self.pairs: dict[Key, list[int]] = defaultdict(list)
        for term in np.flatnonzero(right != ALONE):
            self.pairs[tuple(sorted(self.expansion.term_sources[term]))].append(int(term))
        self.n_terms = Counter(self.expansion.term_sources[right == ALONE, 0])

    def keys(self, sds: Floats) -> list[Key]:
        """Of very many columns, only those whose own coefficients could matter."""
        own = np.abs(self.own_coef).max(axis=1) * sds[: len(self.sources)]
        sizes = np.bincount(self.sources, own)
        largest = np.argsort(-sizes)[: min(2 * MOST_EFFECTS, np.count_nonzero(sizes))]
        return [*zip(np.union1d(largest, self.expansion.factors.source), strict=True), *self.pairs]

    def effect(self, key: Key) -> Effect:
        values = self._pair_values(key) if key[1:] else self._values(key[0], self.own, self.factors)
        variances = self.shares @ np.square(values - self.shares @ values)
        count = len(self.pairs[key]) if key[1:] else self._count(key[0])
        columns = tuple(self._input(source).name for source in key)
        return Effect(columns, float(np.sqrt(variances.mean())), count)

    def with_shape(self, key: Key, effect: Effect) -> Effect:
        if key[1:]:
            return self._with_cells(key, effect)
        (source,), is_text = key, isinstance(self._input(key[0]), Category)
        if not (found := self._levels(source) if is_text else self._points(source)):
            return effect
        axis, X = found
        mean = self.shares @ self._values(source, self.own, self.factors)
        own, factors = self.expansion.own_columns(X), self.expansion.factor_values(X)
        values = (self._values(source, own, factors) - mean).T
        count = len(axis.labels or axis.points)
        if_missing = tuple(values[:, count:].ravel().tolist())
        return replace(effect, axes=(axis,), values=values[:, :count], if_missing=if_missing)

    def _input(self, source: int) -> Input:
        return self.encoding.by_source[source] if self.encoding else Number(self.names[source])

    def _members(self, source: int) -> slice:
        return slice(source, source + len(self._input(source).feature_names))

    def _count(self, source: int) -> int:
        return int(self.own_coef[self._members(source)].any(axis=1).sum()) + self.n_terms[source]

    def _values(self, source: int, own: Matrix, factors: Floats) -> Floats:
        """Of shape (rows, outputs), not yet centred."""
        members, pieces = (
            self._members(source),
            np.flatnonzero(self.expansion.factors.source == source),
        )
        return (
            own[:, members] @ self.own_coef[members] + factors[:, pieces] @ self.factor_coef[pieces]
        )

    def _pair_values(self, key: Key) -> Floats:
        terms = self.pairs[key]
        left, right = (
            self.factors[:, side[terms]] - self.means[side[terms]]
            for side in self.expansion.terms[:2]
        )
        return (left * right) @ self.term_coef[terms]

    def _column(self, column: int) -> Floats:
        cells = self.X[:, [column]]
        return (cells if isinstance(cells, np.ndarray) else cells.toarray())[:, 0]

    def _rows(self, columns: Indices | int, values: Floats) -> sparse.csr_array:
        """Rows with one value each. A column's effect depends on no other column."""
        places = np.arange(len(values)), np.broadcast_to(columns, len(values))
        return sparse.csr_array((values, places), (len(values), self.X.shape[1]))

    def _points(self, source: int) -> tuple[Axis, Matrix] | None:
        """Over all but the outermost rows, and then a gap, if the column has enough of them."""
        x = self._column(source)
        known = np.sort(x[~np.isnan(x)])
        if len(known) < 2 * FEWEST_ROWS:
            return None
        outer, inner = len(known) // 200, max(FEWEST_ROWS, len(known) // 100)
        low = roundest(known[outer], known[inner])
        high = roundest(known[-1 - inner], known[-1 - outer])
        points = np.linspace(low, high, _POINTS)
        quartiles = tuple(_quantiles(known, 4))
        axis = Axis((), tuple(points.tolist()), quartiles, isinstance(self._input(source), Date))
        gaps = [np.nan] * (len(x) - len(known) >= FEWEST_ROWS)
        return (axis, self._rows(source, np.append(points, gaps))) if low < high else None

    def _levels(self, source: int) -> tuple[Axis, Matrix] | None:
        labels, levels, _ = self._commonest(source, _MOST_LEVELS)
        members = self._members(source)
        if members.stop - members.start == 1:
            X = self._rows(source, levels.astype(float))
        else:
            X = self._rows(source + levels, np.ones(len(levels)))
        return (Axis(labels), X) if labels else None

    def _commonest(self, source: int, most: int) -> tuple[tuple[str, ...], Indices, Indices]:
        """Levels' labels and positions, and each row's place among them, or −1."""
        category, members = self._input(source), self._members(source)
        assert isinstance(category, Category)
        numbers = np.arange(len(category.levels))[members.start - members.stop :]
        codes = np.nan_to_num(self.X[:, members] @ numbers).astype(np.intp)
        counts = np.bincount(codes, minlength=len(category.levels))
        levels = np.argsort(-counts, kind="stable")[:most]
        levels = np.sort(levels[counts[levels] >= FEWEST_ROWS])
        places = np.where(np.isin(codes, levels), np.searchsorted(levels, codes), -1)
        return tuple(map(category.label, levels)), levels, places

    def _bins(self, source: int) -> tuple[tuple[str, ...], Indices]:
        count = int(np.clip(np.sqrt(len(self.shares) / 25), 2, _MOST_BINS))
        if isinstance(one := self._input(source), Category):
            return self._commonest(source, _MOST_BINS)[::2]
        x = self._column(source)
        known = np.sort(x[~np.isnan(x)])
        values, counts = np.unique(known, return_counts=True)
        is_few = len(values) <= _MOST_BINS and counts.min() >= FEWEST_ROWS
        edges = values if is_few else np.unique(_quantiles(known, count))
        labels = [written(edge, isinstance(one, Date)) for edge in edges]
        if not is_few:
            between = map(" to ".join, pairwise(labels))
            labels = [f"≤ {labels[0]}", *between, f"> {labels[-1]}"]
        return tuple(labels), np.where(np.isnan(x), -1, np.searchsorted(edges, x))

    def _with_cells(self, key: Key, effect: Effect) -> Effect:
        """Means of rows, and not a grid: correlated columns leave corners where no row lies."""
        (across, first), (down, second) = map(self._bins, key)
        values, rows = self._pair_values(key), np.flatnonzero((first >= 0) & (second >= 0))
        values -= self.shares @ values
        cells, shares = (first * len(down) + second)[rows], self.shares[rows]

        def totals(of: Floats | None) -> Floats:
            return np.bincount(cells, of, len(across) * len(down)).astype(float)

        weights = np.where(totals(None) >= FEWEST_ROWS, totals(shares), np.nan)
        if np.isnan(weights).all():
            return effect
        means = np.array([totals(shares * one) / weights for one in values[rows].T])
        axes = Axis(across), Axis(down)
        return replace(effect, axes=axes, values=means.reshape(-1, len(across), len(down)))


def _quantiles(ascending: Floats, n_parts: int) -> list[float]:
    """Round numbers near them."""
    reach, last = max(len(ascending) // (10 * n_parts), 2), len(ascending) - 1
    places = np.arange(1, n_parts) * len(ascending) // n_parts
    return [roundest(*ascending[np.clip([at - reach, at + reach], 0, last)]) for at in places]


def _by_column(X: Matrix) -> Matrix:
    return X if isinstance(X, np.ndarray) else sparse.csc_array(X)

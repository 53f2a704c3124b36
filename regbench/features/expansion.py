"""A table's own columns, and terms that are made of one column or of two.

Every term is a factor, or the product of two. A factor depends on one source column (a number, or
all the levels of a text column), and is either a piece of it or its fitted effect.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.features.missing import filled

EFFECT_LIMIT = 3.0  # standard deviations. A product of two outliers would else be enormous
ALONE = -1  # in place of a term's second factor
_BLOCK_CELLS = 2**16  # made at a time, so that they stay in the processor's cache
_MOST_MADE_DENSE = 2000, 20_000_000  # columns and cells of sparse data


class Factor(NamedTuple):
    """A piece, sign × (clip(x, low, high) − origin), unless it flags gaps or is an effect.

    An effect is the weighted sum of its source's pieces, less `origin`, clipped to low and high.
    """

    label: str
    column: int
    source: int  # the first column of the text column that it is a level of, or its own
    low: float = 0.0
    high: float = 0.0
    origin: float = 0.0
    sign: float = 1.0
    fill: float = 0.0  # for a missing value
    weight: float = 0.0  # in its source's effect
    is_flag: bool = False
    is_effect: bool = False


class Term(NamedTuple):
    left: int
    right: int = ALONE
    penalty_factor: float = 1.0


@dataclass(frozen=True)
class Expansion:
    """`factors` and `terms` hold an array for each field."""

    lows: Floats  # of the own columns
    highs: Floats
    means: Floats
    factors: Any
    terms: Any

    @staticmethod
    def of(means: Floats, ranges: Floats | None = None) -> Expansion:
        """The own columns alone."""
        unbounded = np.multiply.outer([-1, 1], np.full_like(means, np.finfo(float).max))
        lows, highs = unbounded if ranges is None else ranges
        return Expansion(lows, highs, means, _arrays(Factor, []), _arrays(Term, []))

    @staticmethod
    def from_learnt(learnt: Mapping[str, np.ndarray]) -> Expansion:
        factors, terms = (kind._make(map(learnt.get, kind._fields)) for kind in (Factor, Term))
        return Expansion(learnt["lows"], learnt["highs"], learnt["means"], factors, terms)

    def to_learnt(self) -> dict[str, np.ndarray]:
        own = {field.name: getattr(self, field.name) for field in fields(self)[:3]}
        return own | self.factors._asdict() | self.terms._asdict()

    @property
    def n_factors(self) -> int:
        return len(self.factors.label)

    @property
    def n_terms(self) -> int:
        return len(self.terms.left)

    @property
    def penalty_factors(self) -> Floats:
        return np.concatenate([np.ones(len(self.means)), self.terms.penalty_factor])

    @cached_property
    def term_sources(self) -> Indices:
        """Of shape (terms, 2). A term of one factor has its source twice."""
        left, right = self.terms.left, self.terms.right
        return self.factors.source[np.column_stack([left, np.where(right == ALONE, left, right)])]

    def owners(self, features: Indices) -> list[tuple[int, ...]]:
        """The one or two sources of each of these features that is a term."""
        terms = features[features >= len(self.means)] - len(self.means)
        return [tuple(sorted({*pair})) for pair in self.term_sources[terms].tolist()]

    def extended(self, factors: Sequence[Factor] = (), terms: Sequence[Term] = ()) -> Expansion:
        def joined(old: Any, new: Sequence[Any]) -> Any:
            return type(old)(*map(np.append, old, _arrays(type(old), new), strict=True))

        return replace(self, factors=joined(self.factors, factors), terms=joined(self.terms, terms))

    def only(self, terms: Indices) -> Expansion:
        """These terms, and the factors that they need."""
        left, right, penalty_factors = (values[terms] for values in self.terms)
        is_used = np.isin(np.arange(self.n_factors), [left, right])
        sources = self.factors.source[is_used & self.factors.is_effect]
        is_used |= (self.factors.weight != 0) & np.isin(self.factors.source, sources)
        places = np.append(is_used.cumsum() - 1, ALONE)
        return replace(
            self,
            factors=Factor(*(values[is_used] for values in self.factors)),
            terms=Term(places[left], places[right], penalty_factors),
        )

    def names(self, columns: Sequence[str]) -> list[str]:
        labels, names = self.factors.label.tolist(), dict.fromkeys(columns)
        for left, right in zip(self.terms.left, self.terms.right, strict=True):
            name = labels[left] if right == ALONE else f"{labels[left]} × {labels[right]}"
            while name in names:  # the table has a column of that very name
                name += "′"
            names[name] = None
        return list(names)

    def transform(self, X: Matrix) -> Matrix:
        (n_rows, width), (most_columns, most_cells) = X.shape, _MOST_MADE_DENSE
        is_dense = isinstance(X, np.ndarray) or (
            width <= most_columns and n_rows * width <= most_cells
        )
        own, first = self.own_columns(X), width if is_dense else 0
        made = np.empty((n_rows, first + self.n_terms))
        if is_dense:
            made[:, :first] = own if isinstance(own, np.ndarray) else own.toarray()
        size = 16 + _BLOCK_CELLS // (1 + self.n_factors + self.n_terms)
        cells = self._cells(X)
        for start in range(0, n_rows, size):
            values = self._factor_values(cells[start : start + size])
            left, right = (values.take(side, axis=1) for side in self.terms[:2])
            np.multiply(left, right, out=made[start : start + size, first:])
        return made if is_dense else sparse.hstack([own, sparse.csr_array(made)], "csr")

    def own_columns(self, X: Matrix) -> Matrix:
        """Within their ranges, and with no gaps."""
        X = filled(X, self.means)
        if isinstance(X, np.ndarray):
            return X.clip(self.lows, self.highs)
        data = X.data.clip(self.lows[X.indices], self.highs[X.indices])
        return sparse.csr_array((data, X.indices, X.indptr), X.shape)

    def factor_values(self, X: Matrix) -> Floats:
        """Of shape (rows, factors + 1). The last column, at `ALONE`, holds ones."""
        return self._factor_values(self._cells(X))

    @cached_property
    def _used_columns(self) -> tuple[Indices, Indices]:
        return np.unique(self.factors.column, return_inverse=True)

    @cached_property
    def _effect_weights(self) -> Floats:
        factors = self.factors
        effects = factors.source[factors.is_effect]
        return (factors.source[:, np.newaxis] == effects) * factors.weight[:, np.newaxis]

    def _cells(self, X: Matrix) -> Floats:
        cells = X[:, self._used_columns[0]]
        return cells if isinstance(cells, np.ndarray) else cells.toarray()

    def _factor_values(self, cells: Floats) -> Floats:
        factors, values = self.factors, np.ones((len(cells), self.n_factors + 1))
        x, pieces = cells.take(self._used_columns[1], axis=1), values[:, :-1]
        np.multiply(x.clip(factors.low, factors.high) - factors.origin, factors.sign, out=pieces)
        if np.isnan(cells).any():
            np.copyto(pieces, np.where(factors.is_flag, 1.0, factors.fill), where=np.isnan(x))
        if (effects := factors.is_effect).any():
            sums = pieces @ self._effect_weights - factors.origin[effects]
            pieces[:, effects] = sums.clip(factors.low[effects], factors.high[effects])
        return values


def _arrays(kind: Any, rows: Sequence[Any]) -> Any:
    """From a list of tuples to a tuple of arrays."""
    types = {"label": str, "is_flag": bool, "is_effect": bool}
    types |= dict.fromkeys(("column", "source", "left", "right"), np.intp)
    return kind(
        *(
            np.array([row[at] for row in rows], types.get(name, float))
            for at, name in enumerate(kind._fields)
        )
    )

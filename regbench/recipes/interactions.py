"""Curves, and products of two columns, chosen by what a fit of the curves leaves.

- The effects of the strongest columns multiply each other, and the columns themselves. One such
  product says that a column counts for more where another is high.
- Hinges and levels of the strongest columns multiply each other, for an effect in one corner.
- Any two columns multiply each other if a score test finds that clearly, as it does where neither
  has an effect alone.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from regbench.arrays import Floats, Indices
from regbench.features.expansion import EFFECT_LIMIT, Expansion, Factor, Term
from regbench.features.rows import TrainingRows
from regbench.recipes.curves import LEVEL, Curves, marginal_strengths
from regbench.recipes.pieces import Columns
lazy from regbench.recipes.pilot import Pilot

# Penalty factors. Those of corners are higher, since they are picked from far more candidates.
_PRODUCT_FACTOR, _CORNER_FACTOR = 2.0, 4.0
_MOST_EFFECTS = 6
_CORNER_COLUMNS, _CORNER_PARTS, _CORNER_LEVELS = 10, 6, 20
_MOST_CORNERS, _CORNERS_OF_A_PAIR = 200, 16
_FEWEST_ROWS = 10  # in which a product is not zero
_LEAST_CORNER_SCORE = 2.0
_MOST_TESTED, _MOST_FOUND = 200, 30  # columns, and products of them
_MOST_DIRECTIONS = 3  # of the residuals of many classes


@dataclass(frozen=True)
class Interactions(Curves):
    def finished(self, columns: Columns, rows: TrainingRows, curves: Expansion) -> Expansion:
        pilot = Pilot.fit(rows, curves)
        strongest, sds = pilot.effects(columns.sources)
        expansion = _with_effect_products(pilot, columns, strongest[:_MOST_EFFECTS], sds)

        lows, highs = columns.ranges
        varying = np.flatnonzero(lows < highs)
        varying = varying[np.argsort(-marginal_strengths(rows)[varying], kind="stable")]
        numbers = varying[~columns.is_level[varying]][:_MOST_TESTED]
        plain = [_plain(columns, column) for column in numbers]
        bar = -ndtri(LEVEL / max(len(plain), 2) ** 2)  # Bonferroni's, on both sides
        found = _best_pairs(pilot, plain, bar, _MOST_FOUND)
        expansion = _with_products(expansion, found, _PRODUCT_FACTOR)

        paired = [one.source for pair in found[:1] for one in pair]
        ranked = dict.fromkeys([*paired, *strongest, *columns.sources[varying[:_MOST_TESTED]]])
        pieces = [one for j in list(ranked)[:_CORNER_COLUMNS] for one in _corners(columns, j)]
        found = _best_pairs(pilot, pieces, _LEAST_CORNER_SCORE, _MOST_CORNERS)
        expansion = _with_products(expansion, found, _CORNER_FACTOR)
        return expansion.only(np.arange(expansion.n_terms))


def _plain(columns: Columns, column: int) -> Factor:
    if len(columns.distinct(column)[0]) > 2:
        return columns.centred(column, EFFECT_LIMIT)
    return columns.own(column)


def _with_effect_products(
    pilot: Pilot, columns: Columns, sources: Indices, sds: Floats
) -> Expansion:
    """Of several outputs, a column's effect is that on the one which it moves most."""
    expansion, first = pilot.expansion, len(columns.sources)
    weights, own, factors = np.zeros(expansion.n_factors), [], []
    for source, by_output in zip(sources, sds, strict=False):
        coefs = pilot.coefs[by_output.argmax()] / by_output.max()
        members = np.flatnonzero((columns.sources == source) & (coefs[:first] != 0))
        terms = np.flatnonzero((expansion.term_sources[:, 0] == source) & (coefs[first:] != 0))
        is_number = not columns.is_level[source]
        if is_number and len(columns.distinct(source)[0]) > 1:
            factors.append(_plain(columns, source))
        if is_number and (not len(terms) or len(columns.distinct(source)[0]) == 2):
            continue  # the effect is a straight line
        own += [columns.own(int(j))._replace(weight=coefs[j]) for j in members]
        weights[expansion.terms.left[terms]] = coefs[first + terms]
        label = f"effect of {columns.source(source).name}"
        factors.append(Factor(label, source, source, -EFFECT_LIMIT, EFFECT_LIMIT, is_effect=True))
    weighted = replace(expansion, factors=expansion.factors._replace(weight=weights)).extended(own)
    means = np.average(weighted.factor_values(pilot.rows.X), axis=0, weights=pilot.rows.weights)
    parts = means[:-1] * weighted.factors.weight
    factors = [
        one._replace(origin=parts[weighted.factors.source == one.source].sum())
        if one.is_effect
        else one
        for one in factors
    ]
    pairs = [pair for pair in combinations(factors, 2) if pair[0].source != pair[1].source]
    return _with_products(weighted, pairs, _PRODUCT_FACTOR)


def _corners(columns: Columns, source: int) -> Iterator[Factor]:
    if columns.is_level[source]:
        levels = np.flatnonzero(columns.sources == source)
        shares = columns.rows.X[:, levels].mean(axis=0)
        commonest = np.argsort(-shares, kind="stable")[:_CORNER_LEVELS]
        yield from (columns.own(levels[at]) for at in commonest if shares[at] > 0)
    elif len(columns.distinct(source)[0]) == 2:
        yield from (columns.own(source), columns.opposite(source))
    else:
        for knot in columns.knots(source, _CORNER_PARTS):
            yield from (columns.above(source, knot), columns.below(source, knot))


def _best_pairs(
    pilot: Pilot, factors: Sequence[Factor], least_score: float, most: int
) -> list[tuple[Factor, Factor]]:
    scores, found = _product_scores(pilot, factors), []
    counts: Counter[tuple[int, int]] = Counter()
    passing = np.flatnonzero(scores > least_score)
    for place in passing[np.argsort(-scores.flat[passing], kind="stable")]:
        left, right = (factors[at] for at in divmod(int(place), len(factors)))
        counts[left.source, right.source] += 1
        if counts[left.source, right.source] <= _CORNERS_OF_A_PAIR:
            found.append((left, right))
        if len(found) == most:
            break
    return found


@np.errstate(all="ignore")  # a perfect fit, or a constant product
def _product_scores(pilot: Pilot, factors: Sequence[Factor]) -> Floats:
    """For each pair of factors, the z score of their centred product against the residuals."""
    rows, expansion = pilot.rows, pilot.expansion.only(np.arange(0)).extended(factors)
    values, shares = expansion.factor_values(rows.X)[:, :-1], rows.weights / rows.weights.sum()
    is_set, sources = (values != 0).astype(np.float32), expansion.factors.source
    is_open = np.triu(sources[:, np.newaxis] != sources) & (is_set.T @ is_set >= _FEWEST_ROWS)
    values -= shares @ values
    values /= np.abs(values).max(axis=0).clip(min=np.finfo(float).tiny)
    residuals = pilot.residuals
    if len(residuals) > 1:
        directions = np.linalg.eigh((residuals * shares) @ residuals.T)[1][:, -_MOST_DIRECTIONS:]
        residuals = directions.T @ residuals
    dispersion = np.square(residuals).mean(axis=0) @ shares / (pilot.variances @ shares)
    squares = np.square(values)
    variances = (squares.T * (dispersion * pilot.variances * np.square(shares))) @ squares
    sums = np.max([np.abs((values.T * (one * shares)) @ values) for one in residuals], axis=0)
    return np.nan_to_num(is_open * sums / np.sqrt(variances), posinf=0)


def _with_products(
    expansion: Expansion, pairs: Sequence[tuple[Factor, Factor]], penalty_factor: float
) -> Expansion:
    """Those that it does not have yet."""
    labels, terms = expansion.factors.label, expansion.terms
    is_product = terms.right >= 0
    sides = (labels[side[is_product]] for side in (terms.left, terms.right))
    taken = set(map(frozenset, zip(*sides, strict=True)))
    pairs = [pair for pair in pairs if {one.label for one in pair} not in taken]
    factors = list(dict.fromkeys(one for pair in pairs for one in pair))
    places = {one: place for place, one in enumerate(factors, expansion.n_factors)}
    products = [Term(places[left], places[right], penalty_factor) for left, right in pairs]
    return expansion.extended(factors, products)

"""How well scores rank one class above the rest, or early events above late ones.

scikit-learn's functions give the same values, but take too long to be called for every λ.
"""

import numpy as np

from regbench.arrays import Floats, Indices


def curve_areas(is_member: Floats, scores: Floats, weights: Floats) -> tuple[float, float]:
    """The area under the ROC curve, and the average precision. Equal scores are one threshold."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    true = np.cumsum((weights * is_member)[order])[ends]
    false = np.cumsum((weights * (1 - is_member))[order])[ends]
    gained, lost = np.diff(true, prepend=0), np.diff(false, prepend=0)
    auc = lost @ (true - gained / 2) / (true[-1] * false[-1])
    return float(auc), float(gained @ (true / (true + false)) / true[-1])


@np.errstate(invalid="ignore")  # no pair can be compared
def concordance(scores: Floats, weights: Floats, events: Indices, n_later: Indices) -> float:
    """Harrell's C. Each event was outlived by as many of the first rows as `n_later` says.

    The lower scores among those are counted one bit of their ranks at a time, as in a wavelet
    matrix: rows are partitioned by that bit, and each event follows those that share its own.
    """
    ranks = np.unique(scores, return_inverse=True)[1]
    own_ranks, own_weights = ranks[events], weights[events]
    edges, lower = np.array([np.zeros_like(n_later), n_later]), np.zeros(len(events))

    def between_edges(values: Floats) -> Floats:
        return np.diff(np.append(0, values.cumsum())[edges], axis=0)[0]

    comparable = between_edges(weights)
    for bit in 1 << np.arange(int(ranks.max()).bit_length())[::-1]:
        is_low, is_own_high = ranks & bit == 0, own_ranks & bit > 0
        lower += is_own_high * between_edges(weights * is_low)
        n_low = np.append(0, is_low.cumsum())
        edges = np.where(is_own_high, n_low[-1] + edges - n_low[edges], n_low[edges])
        order = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    return float(own_weights @ (lower + between_edges(weights) / 2) / (own_weights @ comparable))

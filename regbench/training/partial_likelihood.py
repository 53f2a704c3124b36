"""The cross-validated partial likelihood of Verweij and van Houwelingen (1993).

A small fold has risk sets too small to judge a fit by. So its loss is what its rows add to the loss
of the training rows, and each of its events meets all the rows at risk.
"""

from collections.abc import Iterable
from itertools import batched

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.linalg.lane_math import LANES
from regbench.losses.risk_sets import RiskSets
from regbench.training.sample import Sample


@np.errstate(invalid="ignore")  # a diverged fit
def held_out_deviances(
    sample: Sample, train: Indices, test: Indices, scores: Iterable[Floats]
) -> Floats:
    """For each fit, from its scores of the training rows and then of the test rows."""
    both = np.concatenate([train, test])
    whole, part = (RiskSets(sample.y[rows], sample.weights[rows]) for rows in (both, train))
    added = [
        whole.likelihood(some).losses - part.likelihood(some[:, : len(train)]).losses
        for some in map(np.vstack, batched(scores, LANES, strict=False))
    ]
    totals = np.nan_to_num(np.concatenate(added), nan=np.inf, posinf=np.inf)
    return sample.loss.multiple * totals / sample.weights[test].sum()

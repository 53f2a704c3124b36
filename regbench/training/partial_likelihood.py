"""What Cox's partial likelihood says of a fit: its held-out loss, and its baseline hazard."""

from collections.abc import Iterable
from itertools import batched

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.features.baseline_hazard import BaselineHazard
from regbench.linalg.lane_math import LANES
from regbench.losses.risk_sets import RiskSets
from regbench.objective.cox_pass import likelihood
from regbench.training.sample import Sample


@np.errstate(invalid="ignore")  # a diverged fit
def held_out_deviances(
    sample: Sample, train: Indices, test: Indices, scores: Iterable[Floats]
) -> Floats:
    """For each fit, from its scores of the training rows and then of the test rows.

    A small fold's own risk sets are too small to judge a fit by. So its loss is what its rows add
    to that of the training rows (Verweij and van Houwelingen 1993).
    """
    both = np.concatenate([train, test])
    whole, part = (RiskSets.of(sample.y[rows], sample.weights[rows]) for rows in (both, train))
    added = []
    for some in batched(scores, LANES, strict=False):
        lanes = np.vstack(some + some[-1:] * (LANES - len(some))).T.copy()
        losses = likelihood(whole, lanes).sums[0] - likelihood(part, lanes[: len(train)]).sums[0]
        added.append(losses[: len(some)])
    totals = np.nan_to_num(np.concatenate(added), nan=np.inf, posinf=np.inf)
    return sample.loss.multiple * totals / sample.weights[test].sum()


def baseline_hazard(y: Floats, weights: Floats, scores: Floats) -> BaselineHazard:
    """Efron's estimate, with a step at each time of an event."""
    sets = RiskSets.of(y, weights)
    steps = likelihood(sets, scores).hazards[::-1, 0] * np.exp(-scores.max())
    return BaselineHazard.of_steps(y[sets.order[sets.starts[::-1]]], steps, np.abs(y).max())

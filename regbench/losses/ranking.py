"""How well scores rank one class above the rest.

scikit-learn's functions give the same values, but take too long to be called for every λ.
"""

import numpy as np

from regbench.arrays import Floats


def curve_areas(is_member: Floats, scores: Floats, weights: Floats) -> tuple[float, float]:
    """The area under the ROC curve, and the average precision. Equal scores are one threshold."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    true = np.cumsum((weights * is_member)[order])[ends]
    false = np.cumsum((weights * (1 - is_member))[order])[ends]
    gained, lost = np.diff(true, prepend=0), np.diff(false, prepend=0)
    auc = lost @ (true - gained / 2) / (true[-1] * false[-1])
    return float(auc), float(gained @ (true / (true + false)) / true[-1])

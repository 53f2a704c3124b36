"""Zou and Hastie's (2005) simulations by the paper's own protocol, beside the published table.

    python -m benchmarks.zou_hastie

Each draw is fitted on its training rows, and tuned on a validation set of the same size.
"""

from collections.abc import Sequence

import numpy as np

from regbench import PenalizedRegressor
from regbench.data.synthetic import Synthetic
from regbench.data.zou_hastie import EXAMPLES, PUBLISHED
from regbench.report.studies.evidence import Estimate, median_with_error
from regbench.report.studies.zou_hastie import standard_errors_apart
from regbench.report.text import with_error

DRAWS = 50
L1_RATIOS = {"lasso": [1.0], "ridge": [0.0], "elastic-net": [0.3, 0.6, 0.9, 0.97, 1.0]}


def excess_error(example: Synthetic, l1_ratios: Sequence[float], draw: int) -> float:
    """(b − β)ᵀΣ(b − β) of the fit that does best on the validation rows."""
    train, validation = example.load(draw), example.load(DRAWS + draw)
    fits = [PenalizedRegressor(l1_ratio=a, cv=2).fit(train.X, train.y) for a in l1_ratios]
    coefs = np.concatenate([fit.coef_path_ for fit in fits])
    intercepts = np.concatenate([fit.intercept_path_ for fit in fits])
    residuals = validation.X @ coefs.T + intercepts - validation.y[:, np.newaxis]
    best = coefs[np.argmin(np.mean(residuals**2, axis=0))]
    return float(example.signal_variance(best - example.truth().coef)[0])


def medians(example: Synthetic) -> dict[str, Estimate]:
    return {
        name: median_with_error([excess_error(example, l1_ratios, draw) for draw in range(DRAWS)])
        for name, l1_ratios in L1_RATIOS.items()
    }


def main() -> None:
    print(f"Zou and Hastie 2005: median excess test error ± standard error, {DRAWS} draws")
    print(f"{'example':9}{'penalty':13}{'ours':15}published")
    for number, example in EXAMPLES.items():
        ours = medians(example)
        for name, estimate in ours.items():
            line = f"{number:<9}{name:13}{with_error(*estimate):15}"
            if name in PUBLISHED:
                apart = standard_errors_apart(estimate, PUBLISHED[name][number])
                word = "DIFFERS" if abs(apart) > 2 else "agrees"
                line += f"{with_error(*PUBLISHED[name][number]):15}{word} ({apart:+.1f} s.e.)"
            print(line.rstrip())
        here = min(PUBLISHED, key=lambda name: ours[name])
        there = min(PUBLISHED, key=lambda name: PUBLISHED[name][number])
        order = "as in the paper" if here == there else f"which DIFFERS: the paper has {there}"
        print(f"{'':9}Of lasso and ridge, {here} is lower, {order}.")
    print("The paper rescales its elastic net by 1 + λ₂ and we do not, so ours stands alone.")


if __name__ == "__main__":
    main()

"""Finished runs with chosen losses, which need no store."""

import numpy as np
from scipy import stats

from regbench.report.leaderboard import leaderboards
from regbench.report.runs import FinishedRun
from regbench.result import FoldScore

DEFAULTS = {"dataset": "sparse", "cv": "kfold", "cv.folds": "5", "solver": "auto", "lambda": "auto"}


def run(penalty, losses, seed=0, nonzero=10, converged=True, digest=None, params=None):
    losses = np.broadcast_to(losses, 5)
    folds = [FoldScore(0, fold, 80, 20, 20, loss, 0.1, 1) for fold, loss in enumerate(losses)]
    with np.errstate(over="ignore"):
        metrics = {"cv_mse": losses.mean(), "cv_mse_se": stats.sem(losses)}
    return FinishedRun(
        run_id=f"{penalty}-{seed}",
        params={**DEFAULTS, "penalty": penalty, "seed": str(seed), **(params or {})},
        metrics={key: value for key, value in metrics.items() if np.isfinite(value)}
        | {"n_nonzero": nonzero, "fit_seconds": 0.01},
        converged=converged,
        digest=digest,
        folds=lambda: folds,
        path=None,
        history=None,
        predictor=None,
    )


def draws(penalty, error, seeds=range(10), **options):
    """Draws differ far more than methods do, so only a paired test can tell methods apart."""
    noise = np.random.default_rng(list(penalty.encode())).normal(0, 0.05, 10)
    noise -= noise.mean()
    return [run(penalty, error + seed + noise[seed], seed, **options) for seed in seeds]


def board_of(*groups):
    (board,) = leaderboards([one for group in groups for one in group])
    return board

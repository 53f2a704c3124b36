"""Curves as MLflow takes them: a metric's values by step, thinned."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.result import PathSummary


def path_curves(path: PathSummary, points: int) -> dict[str, dict[int, float]]:
    """Evenly along the grid, and never without the lowest point of the curve."""
    steps = _positions(np.linspace(0, len(path.lambdas) - 1, points), np.argmin(path.cv_loss))
    columns = {"lambda": path.lambdas, "cv_loss": path.cv_loss, "n_nonzero": path.n_nonzero}
    return {f"path/{name}": _curve(steps, values[steps]) for name, values in columns.items()}


def history_curves(epochs: Indices, points: int, **columns: Floats) -> dict[str, dict[int, float]]:
    """Densest at the start, where the objective falls fastest."""
    count = len(epochs)
    rows = _positions(np.geomspace(1, count, 4 * points) - 1, np.arange(min(count, points)))
    return {
        f"history/{name}": _curve(epochs[rows], values[rows]) for name, values in columns.items()
    }


def _positions(spread: Floats, required: Indices | np.intp) -> Indices:
    return np.union1d(spread.round().astype(np.intp), required)


def _curve(steps: Indices, values: np.ndarray) -> dict[int, float]:
    return dict(zip(steps.tolist(), values.tolist(), strict=True))

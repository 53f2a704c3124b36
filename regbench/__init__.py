"""Which penalty, which λ and which solver suit this data?"""

from importlib import import_module
from typing import Any

__version__ = "0.5.0"

# Loaded on first use: the estimators need no MLflow, and `--help` needs no numba.
_HOMES = {
    "PenalizedClassifier": "regbench.estimators",
    "PenalizedCox": "regbench.estimators",
    "PenalizedRegressor": "regbench.estimators",
    "compare": "regbench.api",
    "run": "regbench.api",
    "sweep": "regbench.api",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'regbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

"""One problem, as every contender receives it. This module needs only NumPy and SciPy."""

from __future__ import annotations  # a peer may need an older Python

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

GROUP_SIZE = 5
_VECTORS = ("y", "weights", "folds", "lambdas")
_SETTINGS = ("l1_ratio", "classes", "standardize")


@dataclass(frozen=True)
class Contest:
    X: Any
    y: np.ndarray
    weights: np.ndarray
    folds: np.ndarray
    lambdas: np.ndarray
    l1_ratio: float
    classes: int  # 0 for regression
    standardize: bool
    loss: str = "auto"  # for "cox", a censored time has a minus sign
    penalty: str = "elastic-net"

    @property
    def groups(self) -> np.ndarray:
        return np.arange(self.X.shape[1]) // (GROUP_SIZE if self.penalty == "group-lasso" else 1)

    @property
    def sample_weight(self) -> np.ndarray | None:
        return None if (self.weights == 1).all() else self.weights

    def splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for fold in np.unique(self.folds):
            yield np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)

    def save(self, folder: Path) -> None:
        if sparse.issparse(self.X):
            sparse.save_npz(folder / "X.npz", self.X, compressed=False)
        else:
            np.save(folder / "X.npy", self.X)
        np.savez(folder / "vectors.npz", **{name: getattr(self, name) for name in _VECTORS})
        settings = {name: getattr(self, name) for name in (*_SETTINGS, "loss", "penalty")}
        (folder / "settings.json").write_text(json.dumps(settings))

    @staticmethod
    def load(folder: Path) -> Contest:
        dense = folder / "X.npy"
        X = np.load(dense) if dense.exists() else sparse.load_npz(folder / "X.npz")
        settings = json.loads((folder / "settings.json").read_text())
        return Contest(X, **np.load(folder / "vectors.npz"), **settings)

    def save_for_r(self, folder: Path) -> None:
        """Plain doubles, one vector a file."""
        (folder / "model.txt").write_text(f"{self.loss}\n{self.penalty}\n")
        vectors = {name: getattr(self, name) for name in (*_VECTORS, "groups")}
        vectors["settings"] = [*self.X.shape, *(getattr(self, name) for name in _SETTINGS)]
        if sparse.issparse(self.X):
            X = sparse.csc_array(self.X)
            vectors |= {"values": X.data, "rows": X.indices, "starts": X.indptr}
        else:
            vectors["values"] = self.X.ravel("F")
        for name, vector in vectors.items():
            np.asarray(vector, float).tofile(folder / f"{name}.bin")

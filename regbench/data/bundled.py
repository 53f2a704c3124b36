"""The small real tables that come with scikit-learn."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
lazy from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
lazy from sklearn.utils import Bunch

from regbench.data.dataset import Dataset, refuse_fold_column
from regbench.schema import Schema


@dataclass(frozen=True)
class Diabetes:
    is_fixed: ClassVar[bool] = True

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        return _dataset(load_diabetes(scaled=False), "progression", fold_column)


@dataclass(frozen=True)
class BreastCancer:
    is_fixed: ClassVar[bool] = True

    positive: str | None = None

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        return _dataset(load_breast_cancer(), "diagnosis", fold_column)


@dataclass(frozen=True)
class Digits:
    is_fixed: ClassVar[bool] = True

    positive: str | None = None

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        return _dataset(load_digits(), "digit", fold_column)


def _dataset(table: Bunch, target_name: str, fold_column: str | None) -> Dataset:
    refuse_fold_column(fold_column)
    X, y = np.ascontiguousarray(table.data, dtype=float), table.target.astype(float)
    schema = Schema(
        n_samples=len(y),
        feature_names=tuple(map(str, table.feature_names)),
        target_name=target_name,
        classes=tuple(map(str, table.target_names)) if "target_names" in table else None,
        digest=hashlib.sha256(X.tobytes() + y.tobytes()).hexdigest(),
    )
    return Dataset(schema, X, y)

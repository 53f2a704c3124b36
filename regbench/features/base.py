"""What a recipe is, and the features that it has learnt."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.features.missing import observed_means
from regbench.features.rows import TrainingRows
from regbench.plugins import Plugin

Learnt = Mapping[str, np.ndarray]


class Recipe(ABC):
    """A way to make features from a dataset's columns.

    A subclass is a frozen dataclass whose fields are its `features.*` keys. If it defines `learn`,
    it learns anew from every training set. If not, it is applied once, which is much faster.
    """

    def learn(self, rows: TrainingRows) -> Mapping[str, ArrayLike]:
        """Arrays by name, which the other methods get. They are stored with the model."""
        return {}

    @abstractmethod
    def names(self, columns: Sequence[str], learnt: Learnt) -> Sequence[str]:
        """A distinct name for each feature. One that keeps a column's name stands for it."""

    @abstractmethod
    def transform(self, X: Matrix, learnt: Learnt) -> Matrix:
        """The features of any rows, each row's from that row alone.

        X is read-only, and may be sparse. NaN is a missing value, in X and in the result.
        """

    @property
    def learns(self) -> bool:
        return type(self).learn is not Recipe.learn


@dataclass(frozen=True)
class Features:
    """A recipe, with what it learnt from one training set."""

    plugin: Plugin
    learnt: Learnt
    names: tuple[str, ...]
    columns: tuple[str, ...]  # that it is given
    column_means: Floats

    @staticmethod
    def learn(plugin: Plugin, rows: TrainingRows) -> "Features":
        recipe, means = plugin.build(Recipe), observed_means(rows.X, rows.weights)
        learnt = {name: np.asarray(values) for name, values in recipe.learn(rows).items()}
        names = tuple(map(str, recipe.names(rows.feature_names, learnt)))
        if not names or len(set(names)) < len(names):
            raise InputError(f"features={plugin.name} must give each feature its own name.")
        return Features(plugin, learnt, names, tuple(rows.feature_names), means)

    def transform(self, X: Matrix) -> Matrix:
        made = self.plugin.build(Recipe).transform(_read_only(X), self.learnt)
        if np.shape(made) != (X.shape[0], len(self.names)):
            raise InputError(
                f"features={self.plugin.name} names {len(self.names)} features, but made a matrix "
                f"of shape {np.shape(made)} from {X.shape[0]} rows."
            )
        return (
            sparse.csr_array(made, dtype=float)
            if sparse.issparse(made)
            else np.asarray(made, float)
        )

    @cached_property
    def sources(self) -> Indices:
        """For each feature, the column that it stands for, or −1."""
        return positions(self.names, self.columns)

    def from_columns(self, values: np.ndarray, otherwise: float) -> np.ndarray:
        """From a value for each column to one for each feature."""
        return np.where(self.sources >= 0, values[self.sources], otherwise)

    def to_plain(self) -> dict[str, Any]:
        return {
            "plugin": asdict(self.plugin),
            "learnt": {name: values.tolist() for name, values in self.learnt.items()},
            "columns": self.columns,
            "column_means": self.column_means.tolist(),
        }

    @staticmethod
    def from_plain(stored: Mapping[str, Any], names: tuple[str, ...]) -> "Features":
        learnt = {name: np.array(values) for name, values in stored["learnt"].items()}
        columns, means = tuple(stored["columns"]), np.array(stored["column_means"])
        return Features(Plugin(**stored["plugin"]), learnt, names, columns, means)


def positions(names: Sequence[str], among: Sequence[str]) -> Indices:
    """Where each name is among the others, or −1."""
    if names is among:
        return np.arange(len(names))
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.intp)


def _read_only(X: Matrix) -> Matrix:
    """Folds share X, so a recipe that wrote to it would spoil the others."""
    if not isinstance(X, np.ndarray):
        return sparse.csr_array(X, copy=True)
    view = X.view()
    view.flags.writeable = False
    return view

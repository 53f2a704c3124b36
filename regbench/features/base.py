"""What a recipe is, and the features that it has learnt."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.features.expansion import Expansion
from regbench.features.levels import with_level_shares
from regbench.features.missing import observed_means
from regbench.features.rows import TrainingRows, as_taken_by
from regbench.plugins import Plugin

Learnt = Mapping[str, np.ndarray]

_CHECKED_ROWS = 60


class Recipe(ABC):
    """A way to make features from a dataset's columns.

    A subclass is a frozen dataclass whose fields are its `features.*` keys. If it defines `learn`,
    it learns anew from every training set. If not, it is applied once, which is much faster.

    Attributes
    ----------
    takes_sparse : bool
        Whether sparse data may be handed over as it is. If not, it is made dense.
    clips : bool
        Whether a value outside the training range counts as the nearest end of it.
    """

    takes_sparse: ClassVar[bool] = False
    clips: ClassVar[bool] = False

    def learn(self, rows: TrainingRows) -> Mapping[str, ArrayLike]:
        """Arrays by name, which the other methods get. They are stored with the model."""
        return {}

    @abstractmethod
    def names(self, columns: Sequence[str], learnt: Learnt) -> Sequence[str]:
        """A distinct name for each feature. One that keeps a level's name shows its rows."""

    @abstractmethod
    def transform(self, X: Matrix, learnt: Learnt) -> Matrix:
        """The features of any rows, each row's from that row alone.

        X is read-only. NaN is a missing value, in X and in the result. In place of a level that
        training lacked, X has the training shares of the others.
        """

    @property
    def learns(self) -> bool:
        return type(self).learn is not Recipe.learn


class Expanding(Recipe):
    """A recipe that learns an `Expansion`, whose terms can be traced to the table's columns."""

    takes_sparse = True

    def names(self, columns: Sequence[str], learnt: Learnt) -> Sequence[str]:
        return Expansion.from_learnt(learnt).names(columns)

    def transform(self, X: Matrix, learnt: Learnt) -> Matrix:
        return Expansion.from_learnt(learnt).transform(X)


@dataclass(frozen=True)
class Features:
    """A recipe, with what it learnt from one training set."""

    plugin: Plugin
    learnt: Learnt
    names: tuple[str, ...]
    columns: tuple[str, ...]  # that it is given
    column_means: Floats
    one_hot: Indices | None  # for each of them, which text column it is a level of, or −1

    @staticmethod
    def learn(plugin: Plugin, rows: TrainingRows) -> Features:
        one_hot = rows.encoding.one_hot if rows.encoding else None
        recipe, means = plugin.build(Recipe), observed_means(rows.X, rows.weights)
        found = recipe.learn(replace(rows, X=as_taken_by(recipe, rows.X))) if recipe.learns else {}
        learnt = {name: _storable(plugin, name, values) for name, values in found.items()}
        names = tuple(map(str, recipe.names(rows.feature_names, learnt)))
        if not names or len(set(names)) < len(names):
            raise InputError(f"features={plugin.name} must give each feature its own name.")
        features = Features(plugin, learnt, names, tuple(rows.feature_names), means, one_hot)
        if not isinstance(recipe, Expanding):
            features._require_row_by_row(rows.X)
        return features

    @property
    def recipe(self) -> Recipe:
        return self.plugin.build(Recipe)

    @property
    def expansion(self) -> Expansion | None:
        return Expansion.from_learnt(self.learnt) if isinstance(self.recipe, Expanding) else None

    def transform(self, X: Matrix) -> Matrix:
        recipe = self.recipe
        if self.one_hot is not None:
            X = with_level_shares(X, self.one_hot, self.column_means)
        made = recipe.transform(_read_only(as_taken_by(recipe, X)), self.learnt)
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

    def _require_row_by_row(self, X: Matrix) -> None:
        """A statistic of the rows at hand would take in held-out ones, and change in `predict`."""
        some = X[: min(X.shape[0], _CHECKED_ROWS)]
        among, alone = (sparse.csr_array(self.transform(one)[:2]) for one in (some, some[:2]))
        if not np.allclose(among.toarray(), alone.toarray(), rtol=1e-5, equal_nan=True):
            raise InputError(
                f"features={self.plugin.name} makes a row's features depend on the other rows. "
                "Work out such things as means in `learn`, and use only those in `transform`."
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
            "learnt": {
                name: {"dtype": one.dtype.str, "shape": one.shape, "values": one.ravel().tolist()}
                for name, one in self.learnt.items()
            },
            "columns": self.columns,
            "column_means": self.column_means.tolist(),
            "one_hot": None if self.one_hot is None else self.one_hot.tolist(),
        }

    @staticmethod
    def from_plain(stored: Mapping[str, Any], names: tuple[str, ...]) -> Features:
        learnt = {
            name: np.array(one["values"], one["dtype"]).reshape(one["shape"])
            for name, one in stored["learnt"].items()
        }
        columns, means = tuple(stored["columns"]), np.array(stored["column_means"])
        one_hot = stored["one_hot"] and np.array(stored["one_hot"])
        return Features(Plugin(**stored["plugin"]), learnt, names, columns, means, one_hot)


def positions(names: Sequence[str], among: Sequence[str]) -> Indices:
    """Where each name is among the others, or −1."""
    if names is among:
        return np.arange(len(names))
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.intp)


def _storable(plugin: Plugin, name: str, values: ArrayLike) -> np.ndarray:
    with suppress(ValueError):  # rows of different lengths
        if (array := np.asarray(values)).dtype.kind in "biufU":
            return array
    raise InputError(
        f"features={plugin.name} learnt {name!r}, which is no array of numbers or text and so "
        "cannot be stored. Give each such array a name of its own."
    )


def _read_only(X: Matrix) -> Matrix:
    """Folds share X, so a recipe that wrote to it would spoil the others."""
    if not isinstance(X, np.ndarray):
        return sparse.csr_array(X, copy=True)
    view = X.view()
    view.flags.writeable = False
    return view

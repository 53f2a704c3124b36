"""All the rows of one task, and the training sets that are drawn from them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.features.missing import filled, observed_means
from regbench.losses.base import Loss
from regbench.objective.derivatives import evaluate_rows
from regbench.objective.design import Design, linear_scores, take_columns
from regbench.objective.path import Path
from regbench.objective.problem import MomentProblem, Problem, RowProblem
from regbench.training.pooling import MomentPool
from regbench.training.scaling import Scaling, standardised

_MAX_POOLED_FEATURES = 3000  # a dozen covariance matrices of this size take about 1 GB
_MAX_POOLED_SPARSE_FEATURES = 500
_SCORE_ELEMENTS = 2**20
_SMALLEST_THREADED = 50_000  # entries of X


@dataclass(frozen=True)
class TrainingSet:
    """A problem for the solvers, and the way back to the data's units."""

    problem: Problem
    scaling: Scaling
    target_mean: float = 0.0

    def in_data_units(self, path: Path) -> Path:
        coefs = path.coefs * self.scaling.multipliers[path.support]
        shift = self.target_mean - coefs @ self.scaling.means[path.support]
        intercepts = path.intercepts + shift
        if self.problem.loss.outputs > 1:  # softmax leaves their sum open
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        return Path(path.support, coefs, intercepts)


@dataclass(frozen=True)
class Sample:
    X: Matrix  # C-ordered, or CSR
    y: Floats
    weights: Floats
    loss: Loss
    standardize: bool
    gappy: Indices  # the features that have missing values
    classes: tuple[str, ...] = ()
    pool: MomentPool | None = None
    one_hot: Indices | None = None  # for each feature, which text column it is a level of, or −1
    copies: Indices | None = None  # a label for each row, which its copies share

    @property
    def rows(self) -> Indices:
        """Those that count: a row of weight 0 takes no part in anything."""
        return np.flatnonzero(self.weights)

    @property
    def distinct_rows(self) -> Indices:
        """For each row that counts, a label from 0 up, which only its copies share."""
        return np.arange(len(self.rows)) if self.copies is None else self.copies[self.rows]

    @property
    def n_copies(self) -> int:
        return len(self.rows) - int(self.distinct_rows.max()) - 1

    def useful_threads(self, threads: int) -> int:
        """Small fits spend their time in Python, where threads only get in each other's way."""
        return threads if self.X.size * self.loss.outputs >= _SMALLEST_THREADED else 1

    def pooled_by(self, cells: Indices) -> "Sample":
        """The same sample, sharing work between training sets that are made of these cells."""
        n_samples, n_features = self.X.shape
        limit = _MAX_POOLED_SPARSE_FEATURES if sparse.issparse(self.X) else _MAX_POOLED_FEATURES
        if not self.loss.is_quadratic or n_features > min(2 * n_samples, limit):
            return self
        return replace(self, pool=MomentPool(self.X, self.y, self.weights, self.gappy, cells))

    def training_set(self, rows: Indices) -> TrainingSet:
        """Means and scales are learnt from these rows alone."""
        if self.classes:
            self._require_every_class(rows)
        if self.pool is None:
            return self._from_rows(rows)
        moments = self.pool.training(rows)
        means, covariance = moments.centre.means, moments.covariance
        variances = covariance.diagonal().clip(min=0)
        scaling = Scaling.learn(means[:-1], variances[:-1], self.standardize)
        problem = MomentProblem(
            moments.gram(scaling.multipliers),
            covariance[-1, :-1] * scaling.multipliers,
            variances[-1],
            (len(rows), sparse.issparse(self.X)),
            lambda: self._from_rows(rows).problem.rows,
        )
        return TrainingSet(problem, scaling, means[-1])

    def _require_every_class(self, rows: Indices) -> None:
        counts = np.bincount(self.y[rows].astype(np.intp), minlength=len(self.classes))
        for absent in np.flatnonzero(counts == 0):
            total = np.count_nonzero(self.y[self.rows] == absent)
            copies = "" if self.copies is None else ", and copies of a row share a fold"
            raise InputError(
                f"Class {self.classes[absent]!r} is absent from a training set (it has {total} of "
                f"the {len(self.rows)} rows{copies}). "
                "Drop or merge that class, or change the folds."
            )

    def _from_rows(self, rows: Indices) -> TrainingSet:
        weights = self.weights[rows] / self.weights[rows].sum()
        X, chosen = self.X, rows
        if len(self.gappy):
            X, chosen = X[rows], np.arange(len(rows))
            X = filled(X, observed_means(X, weights))
        design, scaling = standardised(X, chosen, weights, self.standardize)
        y, target_mean = self.y[rows], 0.0
        if self.loss.is_quadratic:
            shift = weights @ (y - y[0])
            y, target_mean = y - y[0] - shift, y[0] + shift
        spreads = scaling.sds * scaling.multipliers
        problem = RowProblem(self.loss, design, self.loss.targets(y), spreads)
        return TrainingSet(problem, scaling, target_mean)

    def with_absent_levels(self, path: Path, means: Floats) -> Path:
        """Fits in the data's units, for rows whose level the training set may lack.

        The levels' training shares stand in for such a level, as the mean does for a number.
        """
        if self.one_hot is None or not (is_absent := (self.one_hot >= 0) & (means == 0)).any():
            return path
        columns, column_of = np.unique(self.one_hot[is_absent], return_inverse=True)
        shares = (self.one_hot[path.support] == columns[:, np.newaxis]) * means[path.support]
        padded = path.on(np.union1d(path.support, np.flatnonzero(is_absent)))
        coefs = padded.coefs.copy()
        coefs[:, :, is_absent[padded.support]] = (path.coefs @ shares.T)[:, :, column_of]
        return replace(padded, coefs=coefs)

    def scores(self, rows: Indices, path: Path, means: Floats) -> Floats:
        """Of fits in the data's units, with `means` for missing values: (fits, outputs, rows)."""
        return linear_scores(self._part(rows, path.support, means), path.coefs, path.intercepts)

    def _part(self, rows: Indices, features: Indices, means: Floats) -> Matrix:
        X = take_columns(self.X[rows], features)
        return filled(X, means[features]) if len(self.gappy) else X

    def mean_loss(self, rows: Indices, path: Path, means: Floats) -> Floats:
        """MSE or log loss on these rows, for each fit."""
        if self.pool and len(path) > 1 and len(rows) > 2 * self.X.shape[1]:
            return self.pool.held_out(rows, means).mean_squared_error(path)
        size = _SCORE_ELEMENTS * len(self.y) // (1 + self.X.size + len(self.y) * self.loss.outputs)
        total, offsets = np.zeros(len(path)), np.zeros(len(path.support))
        for start in range(0, len(rows), size + 1):
            some = rows[start : start + size + 1]
            X = self._part(some, path.support, means)
            X = X if isinstance(X, np.ndarray) else X.tocsc()
            design = Design(X, offsets, self.weights[some])
            targets = self.loss.targets(self.y[some])
            total += evaluate_rows(self.loss, design, targets, path.alone(), gradients=False).losses
        return self.loss.reported_multiple * total / self.weights[rows].sum()

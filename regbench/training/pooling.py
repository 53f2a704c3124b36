"""The moments of any set of rows, from one pass over the data."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.features.missing import filled, gap_marks, observed_means
from regbench.objective.design import take_columns
from regbench.training.moments import Moments

_CHUNK_ELEMENTS = 2**17  # rows are copied in chunks that stay in the processor's cache


class MomentPool:
    """Rows are divided into cells, usually the folds, and each cell is read once.

    Gaps hold a placeholder, and extra columns mark them. A training set's own means can then take
    the placeholders' place without another look at the rows.
    """

    def __init__(
        self, X: Matrix, y: Floats, weights: Floats, gappy: Indices, cells: Indices
    ) -> None:
        self._width, self._gappy = X.shape[1], gappy
        self._cells = cells.astype(np.uint8)  # there are few, and bytes sort in one pass
        self._placeholders = np.zeros(X.shape[1])
        if len(gappy):
            self._placeholders[gappy] = observed_means(take_columns(X, gappy), weights)
        reader = _Reader(X, y, weights, gappy, self._placeholders)
        # Every cell, and room for the pieces of cells that the current splits use.
        self._piece = lru_cache(2 * int(cells.max()) + 6)(reader)

    def training(self, rows: Indices) -> Moments:
        moments = self._pooled(rows)
        if not len(self._gappy):
            return moments
        means = moments.centre.means
        seen = 1 - means[self._width : -1]
        excess = means[self._gappy] - self._placeholders[self._gappy]
        changes = np.divide(excess, seen, out=np.zeros_like(seen), where=seen > 1e-12)
        return moments.imputed(self._gappy, changes)

    def held_out(self, rows: Indices, training_means: Floats) -> Moments:
        moments = self._pooled(rows)
        if not len(self._gappy):
            return moments
        changes = (training_means - self._placeholders)[self._gappy]
        return moments.imputed(self._gappy, changes)

    def cells_of(self, rows: Indices) -> list[Indices]:
        cells = self._cells[rows]
        pieces = np.split(rows[np.argsort(cells, kind="stable")], np.bincount(cells).cumsum()[:-1])
        return [piece for piece in pieces if len(piece)]

    def read(self, rows: Indices) -> Moments:
        return self._piece(rows.tobytes())

    def _pooled(self, rows: Indices) -> Moments:
        return Moments.pooled([self.read(cell) for cell in self.cells_of(rows)])


@dataclass(frozen=True, eq=False)
class _Reader:
    """Apart from the pool, whose cache would else hold it, and X, in a reference cycle."""

    X: Matrix
    y: Floats
    weights: Floats
    gappy: Indices
    placeholders: Floats

    def __call__(self, key: bytes) -> Moments:
        rows = np.frombuffer(key, np.intp).copy()
        n_features = self.X.shape[1]
        size = max(4 * n_features, _CHUNK_ELEMENTS // n_features)
        chunks = (rows[start : start + size] for start in range(0, len(rows), size))
        return Moments.pooled([self._read_chunk(chunk) for chunk in chunks])

    def _read_chunk(self, rows: Indices) -> Moments:
        y, weights = self.y[rows], self.weights[rows]
        if not len(self.gappy):
            return Moments.of(self.X, rows, y, weights)
        block = self.X[rows]
        parts = [filled(block, self.placeholders), gap_marks(block[:, self.gappy])]
        marked = sparse.hstack(parts, "csr") if sparse.issparse(block) else np.hstack(parts)
        return Moments.of(marked, np.arange(len(rows)), y, weights)

"""A training set's rows, centred and scaled. Sparse rows are centred only implicitly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.linalg import sparse_products
from regbench.linalg.sparse_products import Columns
from regbench.objective.path import Path


@dataclass(frozen=True)
class Design:
    """Stands for `matrix − column_means`, whose columns have weighted mean 0."""

    matrix: Matrix  # C-ordered, or CSC
    column_means: Floats  # 0 for a dense matrix
    weights: Floats  # they sum to 1

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @cached_property
    def compressed(self) -> Columns | None:
        return Columns.of(self.matrix) if isinstance(self.matrix, sparse.csc_array) else None

    @cached_property
    def by_rows(self) -> Columns:
        return Columns.of(sparse.csr_array(self.matrix).T)

    def columns(self, features: Indices) -> Design:
        """For ascending features."""
        if len(features) == len(self.column_means):
            return self
        return Design(
            take_columns(self.matrix, features), self.column_means[features], self.weights
        )

    def scaled(self, multipliers: Floats) -> Design:
        matrix = self.matrix * multipliers
        matrix = sparse.csc_array(matrix) if self.is_sparse else matrix
        return Design(matrix, self.column_means * multipliers, self.weights)

    def dense(self, rows: slice = slice(None)) -> Floats:
        part = self.matrix[rows]
        return part if isinstance(part, np.ndarray) else part.toarray() - self.column_means

    def times(self, coef: Floats) -> Floats:
        return self.matrix @ coef - self.column_means @ coef

    def scores(self, path: Path) -> Floats:
        """Of shape (fits, outputs, rows)."""
        shifted = path.intercepts - path.coefs @ self.column_means[path.support]
        return linear_scores(take_columns(self.matrix, path.support), path.coefs, shifted)

    def correlate(self, values: Floats) -> Floats:
        """Xᵀv for each vector v along the last axis."""
        flat = np.ascontiguousarray(values.reshape(-1, values.shape[-1]))
        if self.compressed:
            products = sparse_products.correlate(self.compressed, flat, self.weights)
        else:
            products = flat @ self.matrix
        return products.reshape(*values.shape[:-1], len(self.column_means))

    def gram(self) -> Floats:
        """XᵀWX."""
        X, weights = self.matrix, self.weights
        if not isinstance(X, np.ndarray):
            roots, places = np.sqrt(weights)[np.newaxis], np.arange(-1, X.shape[1])[np.newaxis]
            product = sparse_products.scaled_gram(self.by_rows, roots, places, X.shape[1])
            product -= self.column_means[:, np.newaxis] * self.column_means
            return product
        if (weights != weights[0]).any():
            X = X * np.sqrt(weights / weights[0])[:, np.newaxis]
        product = X.T @ X
        product *= weights[0]
        return product

    def row_gram(self) -> Floats:
        """√W X Xᵀ √W: the same non-zero eigenvalues as XᵀWX, in a matrix of rows × rows."""
        product = self.matrix @ self.matrix.T
        if not isinstance(product, np.ndarray):
            overlap = self.matrix @ self.column_means - self.column_means @ self.column_means / 2
            product = product.toarray() - overlap - overlap[:, np.newaxis]
        roots = np.sqrt(self.weights)
        return product * np.outer(roots, roots)


def take_columns(X: Matrix, features: Indices) -> Matrix:
    if len(features) == X.shape[1]:
        return X
    return X.take(features, axis=1) if isinstance(X, np.ndarray) else X[:, features]


def linear_scores(X: Matrix, coefs: Floats, intercepts: Floats) -> Floats:
    scores = coefs.reshape(intercepts.size, X.shape[1]) @ X.T + intercepts.reshape(-1, 1)
    return scores.reshape(*intercepts.shape, X.shape[0])

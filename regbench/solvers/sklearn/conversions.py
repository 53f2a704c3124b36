"""From our λ and a to scikit-learn's arguments, and from its fits back to ours."""

from typing import Any

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Matrix
from regbench.objective.path import Path
from regbench.objective.problem import RowProblem

# ElasticNet, Lasso, SGDRegressor and SGDClassifier average the loss as we do: their alpha is λ.
# Ridge and LogisticRegression add it up over the rows.


def summed_alpha(lam: float, n_samples: int) -> float:
    return n_samples * lam


def fit_arguments(problem: RowProblem) -> tuple[Matrix, Floats, Floats]:
    """X, y, and weights that sum to the number of rows."""
    X, targets = problem.design.matrix, problem.targets
    if not isinstance(X, np.ndarray):
        X = sparse.csr_array(X)
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    y = targets[0] if len(targets) == 1 else targets.argmax(axis=0).astype(float)
    return X, y, problem.weights * problem.n_samples


def fitted(problem: RowProblem, estimator: Any) -> Path:
    """A sparse X was handed over uncentred, which moves the intercept."""
    coefs = np.array(estimator.coef_, ndmin=2)[np.newaxis]
    return Path.of(coefs, estimator.intercept_ + coefs @ problem.design.column_means)


def warm_start(problem: RowProblem, estimator: Any, start: Path) -> None:
    coef = start.coefs[0].copy()
    is_classifier = hasattr(estimator, "predict_proba")
    estimator.warm_start, estimator.coef_ = True, coef if is_classifier else coef[0]
    estimator.intercept_ = start.intercepts[0] - coef @ problem.design.column_means

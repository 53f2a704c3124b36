"""Answers that owe nothing to the engine, and short ways to call it."""

import numpy as np
from scipy import optimize, sparse, special

from regbench.data.dataset import Dataset, Schema
from regbench.data.file import File
from regbench.data.loading import load_dataset
from regbench.job import FoldSpec, Job, PenaltySpec, SolverSpec
from regbench.runner import run_job


def draw(n=60, p=6, classes=0, seed=0, correlation=0.5, density=1.0):
    """Columns on different scales and offsets, three of which matter."""
    rng = np.random.default_rng(seed)
    shared = np.sqrt(correlation) * rng.normal(size=(n, 1))
    X = shared + np.sqrt(1 - correlation) * rng.normal(size=(n, p))
    X *= rng.random((n, p)) < density
    signal = X[:, :3] @ np.array([1.5, -1.0, 0.5])[:p] + rng.normal(size=n) * (1 + (classes > 0))
    X = (X + rng.normal(size=p) * (X != 0)) * rng.uniform(0.5, 2, p)
    if not classes:
        return X, signal + 3
    return X, np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes)) * 1.0


def column_sds(X, weights=None):
    means = np.average(X, axis=0, weights=weights)
    return np.sqrt(np.average((X - means) ** 2, axis=0, weights=weights))


def mean_loss(scores, y, classes, weights=None):
    if not classes:
        return np.average((scores[:, 0] - y) ** 2 / 2, weights=weights)
    if classes == 2:
        scores = np.column_stack([np.zeros(len(y)), scores])
    own = scores[np.arange(len(y)), y.astype(int)]
    return np.average(special.logsumexp(scores, axis=1) - own, weights=weights)


def objective(X, y, coef, intercept, lam, a, classes=0, weights=None, factors=1.0, scales=1.0):
    coef = np.atleast_2d(coef)
    penalty = a * np.abs(coef * scales) + (1 - a) / 2 * (coef * scales) ** 2
    return mean_loss(X @ coef.T + intercept, y, classes, weights) + lam * np.sum(factors * penalty)


def optimum(X, y, lam, a, classes=0, weights=None, factors=1.0, scales=1.0):
    """By a general optimiser, over the coefficients' positive and negative parts."""
    outputs, p = classes if classes > 2 else 1, X.shape[1]
    shares = np.ones(len(y)) / len(y) if weights is None else weights / weights.sum()
    means = shares @ X
    Z, rates = (X - means) / scales, lam * factors * np.ones(p)
    targets = np.eye(classes)[y.astype(int)] if classes > 2 else y[:, None]
    link = {0: lambda s: s, 2: special.expit}.get(classes, lambda s: special.softmax(s, axis=1))

    def value_and_slope(point):
        up, down = point[outputs:].reshape(2, outputs, p)
        coef = up - down
        scores = Z @ coef.T + point[:outputs]
        residuals = (link(scores) - targets) * shares[:, None]
        slope = residuals.T @ Z + (1 - a) * rates * coef
        penalty = np.sum(rates * (a * (up + down) + (1 - a) / 2 * coef**2))
        parts = [residuals.sum(axis=0), slope + a * rates, a * rates - slope]
        return mean_loss(scores, y, classes, shares) + penalty, np.concatenate(parts, axis=None)

    bounds = [(None, None)] * outputs + [(0, None)] * (2 * outputs * p)
    options = {"ftol": 0, "gtol": 1e-12, "maxiter": 20_000, "maxfun": 50_000, "maxcor": 40}
    point = optimize.minimize(
        value_and_slope, np.zeros(len(bounds)), jac=True, bounds=bounds, options=options
    ).x
    coef = np.subtract(*point[outputs:].reshape(2, outputs, p)) / scales
    return coef, point[:outputs] - coef @ means


def dataset(X, y, weights=None, labels=None, classes=0, as_sparse=False, truth=None):
    names = tuple(f"x{j + 1}" for j in range(X.shape[1]))
    schema = Schema(len(y), names, classes=tuple("abcdefgh"[:classes]) or None, truth=truth)
    X = sparse.csr_array(X) if as_sparse else X
    return Dataset(schema, X, np.asarray(y, float), weights, labels)


def run(data, penalty="lasso", lam=None, a=None, solver="auto", cv=None, threads=1, **job):
    """A job on a `dataset`, on its own folds if it has labels."""

    def values(given):
        return None if given is None else tuple(np.ravel(given).astype(float))

    if isinstance(penalty, str):
        penalty = PenaltySpec(penalty, values(lam), values(a))
    cv = cv or FoldSpec("kfold" if data.fold_labels is None else "predefined", column="fold")
    solver = SolverSpec(solver) if isinstance(solver, str) else solver
    return run_job(Job(None, penalty, solver, cv, **job), data, threads)


def line(result):
    """The intercept, then the slopes."""
    return np.append(result.model.intercept, result.model.coef)


def fit_file(
    path, target="y", penalty="elastic-net", cv="kfold", column=None, features=None, **options
):
    """A job on a table, as the command line runs it, but with no store."""
    spec = File(path=str(path), target=target, **options)
    job = Job(spec, PenaltySpec(penalty), cv=FoldSpec(cv, column=column), features=features)
    return run_job(job, load_dataset(spec, 0, column))

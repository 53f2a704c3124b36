"""Each Python contender's cross-validation, timed in a process of its own.

    python -m benchmarks.engine.contenders NAME FOLDER CORES

A contender does the timed work, and returns a function that gives its path on all rows: one row
for each λ and output, the intercept first. Peers keep their default tolerances.
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.engine.contest import GROUP_SIZE, Contest

Answer = Callable[[], np.ndarray]
CANNOT = 3  # the exit status of a peer that lacks this model
PATIENCE = 3.0  # seconds: quick contenders run up to five times, and the best counts


def _table(intercepts: Any, coefs: Any) -> np.ndarray:
    return np.column_stack([np.ravel(intercepts), np.reshape(coefs, (np.size(intercepts), -1))])


def _time_and_event(y: np.ndarray) -> np.ndarray:
    return np.column_stack([np.abs(y), y > 0])


def regbench(contest: Contest, cores: int = 1) -> Answer:
    from regbench import PenalizedClassifier, PenalizedCox, PenalizedRegressor

    kind, y = PenalizedClassifier if contest.classes else PenalizedRegressor, contest.y
    options = {} if contest.loss in ("auto", "cox") else {"loss": contest.loss}
    if contest.loss == "cox":
        kind, y = PenalizedCox, _time_and_event(y)
    model = kind(
        contest.penalty,
        feature_groups=contest.groups if contest.penalty == "group-lasso" else None,
        lam=contest.lambdas,
        l1_ratio=contest.l1_ratio,
        cv=list(contest.splits()),
        standardize=contest.standardize,
        n_jobs=cores,
        **options,
    ).fit(contest.X, y, contest.sample_weight)
    if model.gap_ > model.tol:
        raise SystemExit(f"a fit missed its certificate: {model.gap_:.1e}")
    return lambda: _table(model.intercept_path_, model.coef_path_)


def _prescaled(contest: Contest) -> tuple[Any, np.ndarray]:
    """These peers cannot scale inside the folds. They may scale once, which is less work."""
    X, shares = contest.X, contest.weights / contest.weights.sum()
    if not contest.standardize:
        return X, np.ones(X.shape[1])
    sds = np.sqrt((shares @ (X * X) - (shares @ X) ** 2).clip(min=0))
    units = 1 / np.where(sds > 0, sds, 1)
    return sparse.csc_array(X * units) if sparse.issparse(X) else X * units, units


def sklearn(contest: Contest) -> Answer:
    from sklearn import linear_model as models

    if (contest.loss, contest.penalty) != ("auto", "elastic-net"):
        raise SystemExit(CANNOT)
    (X, units), y, lambdas = _prescaled(contest), contest.y, contest.lambdas
    weights, splits, total = contest.sample_weight, list(contest.splits()), contest.weights.sum()
    if contest.classes:
        common = {"solver": "saga" if contest.l1_ratio else "lbfgs"}
        tuner = models.LogisticRegressionCV(
            alphas=total * lambdas,
            l1_ratios=[contest.l1_ratio],
            cv=splits,
            scoring="neg_log_loss",
            **common,
        )
        model = models.LogisticRegression(l1_ratio=contest.l1_ratio, warm_start=True, **common)
        settings = [{"alpha": total * lam} for lam in lambdas]
    elif contest.l1_ratio:
        tuner = models.ElasticNetCV(l1_ratio=contest.l1_ratio, alphas=lambdas, cv=splits)
        is_tall = not sparse.issparse(X) and X.shape[0] > X.shape[1]
        model = models.ElasticNet(l1_ratio=contest.l1_ratio, warm_start=True, precompute=is_tall)
        settings = [{"alpha": lam} for lam in lambdas]
    else:
        tuner = models.RidgeCV(total * lambdas, cv=splits, scoring="neg_mean_squared_error")
        model, settings = models.Ridge(), [{"alpha": total * lam} for lam in lambdas]
    tuner.fit(X, y, sample_weight=weights)

    def fitted(setting: dict[str, float]) -> np.ndarray:
        model.set_params(**setting).fit(X, y, sample_weight=weights)
        return _table(model.intercept_, model.coef_ * units)

    return lambda: np.vstack([fitted(setting) for setting in settings])


def _by_folds(contest: Contest, fit_path: Callable[..., np.ndarray]) -> Answer:
    """For peers that cannot take given folds: their path on each, and its held-out scores."""
    X, units = _prescaled(contest)
    X = sparse.csr_matrix(X) if sparse.issparse(X) else X

    def fit(rows: Any) -> np.ndarray:
        part = X[rows].tocsc() if sparse.issparse(X) else np.asfortranarray(X[rows])
        return fit_path(part, contest.y[rows], contest.weights[rows] / contest.weights[rows].sum())

    for train, test in contest.splits():
        X[test] @ fit(train)[:, 1:].T
    table = fit(slice(None))
    return lambda: table * np.append(1, units)


def adelie(contest: Contest) -> Answer:
    import adelie as ad

    def fit_path(X: Any, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if contest.loss == "cox":
            family = ad.glm.cox(np.zeros(len(y)), np.abs(y), 1.0 * (y > 0), weights=weights)
        else:
            name = "binomial" if contest.classes else "gaussian"
            family = getattr(ad.glm, name if contest.loss == "auto" else contest.loss)(
                y, weights=weights
            )
        state = ad.grpnet(
            ad.matrix.sparse(X) if sparse.issparse(X) else X,
            family,
            alpha=contest.l1_ratio,
            lmda_path=contest.lambdas,
            groups=np.unique(contest.groups, return_index=True)[1],
            early_exit=False,
            progress_bar=False,
        )
        return _table(state.intercepts, state.betas.toarray())

    # Its softmax penalises each feature's classes as a group.
    if contest.classes > 2 or contest.loss == "gamma" or contest.penalty == "mcp":
        raise SystemExit(CANNOT)
    return _by_folds(contest, fit_path)


def skglm(contest: Contest) -> Answer:
    import skglm as sk
    from skglm import datafits, penalties, solvers

    def glm_path(X: Any, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Its solver, since CoxEstimator takes no warm start."""
        is_cox, rows = contest.loss == "cox", []
        datafit, y = (
            getattr(datafits, contest.loss.capitalize())(),
            _time_and_event(y) if is_cox else y,
        )
        solver = solvers.ProxNewton(fit_intercept=not is_cox)
        point = np.zeros(X.shape[1] + (not is_cox))
        for lam in contest.lambdas:
            intercept, coef = 0 if is_cox else point[-1], point[: X.shape[1]]
            point = solver.solve(X, y, datafit, penalties.L1(lam), point, X @ coef + intercept)[0]
            rows.append(_table(0 if is_cox else point[-1], point[: X.shape[1]]))
        return np.vstack(rows)

    def fit_path(X: Any, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if contest.penalty == "mcp":
            model = sk.MCPRegression(gamma=3.0)
        elif contest.penalty == "group-lasso":
            model = sk.GroupLasso(GROUP_SIZE, weights=np.sqrt(np.bincount(contest.groups)))
        else:
            kind = sk.SparseLogisticRegression if contest.classes else sk.ElasticNet
            model = kind(l1_ratio=contest.l1_ratio)
        rows = []
        for lam in contest.lambdas:
            model.set_params(alpha=lam, warm_start=True).fit(X, y)
            rows.append(_table(model.intercept_, model.coef_))
        return np.vstack(rows)

    if contest.classes > 2 or contest.sample_weight is not None or not contest.l1_ratio:
        raise SystemExit(CANNOT)
    return _by_folds(contest, fit_path if contest.loss == "auto" else glm_path)


def glum(contest: Contest) -> Answer:
    from glum import GeneralizedLinearRegressor

    def fit_path(X: Any, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        model = GeneralizedLinearRegressor(
            family=contest.loss,
            link="log",
            l1_ratio=contest.l1_ratio,
            alpha=contest.lambdas.tolist(),
            alpha_search=True,
        ).fit(X, y, sample_weight=weights)
        return _table(model.intercept_path_, model.coef_path_)

    if contest.loss not in ("poisson", "gamma"):
        raise SystemExit(CANNOT)
    return _by_folds(contest, fit_path)


def _memory(field: str) -> float:
    """Bytes, from Linux's accounts of this process."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024.0 * int(line.split()[1]) for line in lines if field in line), np.nan)


def main(name: str, folder: Path, cores: int) -> None:
    warnings.simplefilter("ignore")
    contend, contest = globals()[name], Contest.load(folder)
    options = {"cores": cores} if cores > 1 else {}
    # Imports and compilation are not timed: a corner of the problem goes first.
    rows = np.concatenate(
        [np.flatnonzero(contest.y == y)[:20] for y in range(contest.classes)] or [np.arange(60)]
    )
    corner = {key: getattr(contest, key)[rows] for key in ("y", "weights")}
    X = contest.X[:, :30][rows]
    contend(replace(contest, X=X, folds=np.arange(len(rows)) % 2, **corner), **options)
    print("started", flush=True)
    clock = time.process_time if cores == 1 else time.perf_counter
    before, times = _memory("VmRSS"), []
    while len(times) < 5 and sum(times) < PATIENCE:
        started = clock()
        answer = contend(contest, **options)
        times.append(clock() - started)
        if len(times) == 1:
            memory = _memory("VmHWM") - before
    print(min(times), memory, flush=True)
    answer().tofile(folder / "path.bin")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))

"""Every loss and penalty written out plainly, to judge fits by. None of it uses the engine."""

import numpy as np
from scipy import special

from regbench import PenalizedClassifier, PenalizedCox, PenalizedRegressor

POWERS = {"poisson": 1, "tweedie": 1.3, "gamma": 2}
LOSSES = ("squared", "logistic", "softmax", *POWERS, "cox")


def draw_family(loss, n=90, p=6, seed=0, correlation=0.4, density=1.0):
    """Columns on different scales. Times are rounded, so that many are tied."""
    rng = np.random.default_rng(seed)
    X = np.sqrt(correlation) * rng.normal(size=(n, 1))
    X = (X + np.sqrt(1 - correlation) * rng.normal(size=(n, p))) * (rng.random((n, p)) < density)
    score = X[:, :3] @ [0.9, -0.7, 0.4]
    times = np.ceil(8 * rng.exponential(np.exp(-score)))
    y = {
        "squared": score + rng.normal(size=n),
        "logistic": 1.0 * (score + rng.logistic(size=n) > 0),
        "softmax": 1.0 * np.digitize(score + rng.logistic(size=n), [-0.7, 0.7]),
        "poisson": 1.0 * rng.poisson(np.exp(score)),
        "tweedie": rng.gamma(2 * rng.poisson(np.exp(score)), 0.5),
        "gamma": rng.gamma(2, np.exp(score)),
        "cox": np.c_[times, rng.random(n) < 0.7],
    }[loss]
    return X * rng.uniform(0.5, 2, p), y


def estimator_for(loss, penalty, **options):
    if loss in ("logistic", "softmax", "cox"):
        return (PenalizedCox if loss == "cox" else PenalizedClassifier)(penalty, **options)
    return PenalizedRegressor(penalty, loss=loss, power=POWERS["tweedie"], **options)


def efron(scores, y, weights):
    """Minus the log partial likelihood and its gradient, one time after another."""
    (times, seen), risks = y.T, weights * np.exp(scores)
    value, gradient = -(weights * seen) @ scores, -weights * seen
    for time in np.unique(times[seen > 0]):
        is_tied = (times == time) & (seen > 0)
        for k in range(is_tied.sum()):
            at_risk = risks * ((times >= time) - is_tied * k / is_tied.sum())
            value += weights[is_tied].mean() * np.log(at_risk.sum())
            gradient = gradient + weights[is_tied].mean() * at_risk / at_risk.sum()
    return value, gradient


def score_gradients(loss, scores, y, shares):
    """Of the mean loss, by scores of shape (rows, outputs)."""
    if loss == "cox":
        return efron(scores[:, 0], y, shares)[1][:, None]
    if loss == "softmax":
        return (special.softmax(scores, axis=1) - np.eye(3)[y.astype(int)]) * shares[:, None]
    means = {"squared": np.positive, "logistic": special.expit}.get(loss, np.exp)(scores[:, 0])
    factor = means ** (1 - POWERS[loss]) if loss in POWERS else 1
    return (shares * (means - y) * factor)[:, None]


def kkt_residual(model, loss, X, y, weights=None, offset=0.0):
    """The largest violation by a fitted estimator, on standardised columns. Bounds count too."""
    shares = np.ones(len(y)) if weights is None else weights
    shares, name, p = shares / shares.sum(), str(model.penalty), X.shape[1]
    sds = np.sqrt(shares @ np.square(X - shares @ X))
    own = np.atleast_2d(model.coef_)
    scores = X @ own.T + model.intercept_ + np.reshape(offset, (-1, 1))
    residuals = score_gradients(loss, scores, y, shares)
    coef, gradient = own * sds, residuals.T @ (X - shares @ X) / sds
    rates = model.lambda_ * np.array(model.penalty_factors or np.ones(p))
    worst = np.abs(residuals.sum(axis=0)).max()
    if name == "group-lasso":
        groups = np.where(rates > 0, model.feature_groups, -1 - np.arange(p))
        for group in (groups == label for label in set(groups)):
            b, g, rate = coef[:, group], gradient[:, group], rates[group][0] * group.sum() ** 0.5
            left = np.abs(g + rate * b / np.linalg.norm(b)).max() if b.any() else 0
            worst = max(worst, left, np.linalg.norm(g) - rate)
        return worst
    size, a = np.abs(coef), model.l1_ratio_
    slopes = {
        "mcp": (rates - size / 3).clip(min=0),
        "scad": np.where(size <= rates, rates, (3.7 * rates - size).clip(min=0) / 2.7),
    }.get(name, rates * (a + (1 - a) * size))
    lower = -np.inf if model.lower is None else np.array(model.lower)
    upper = np.inf if model.upper is None else np.array(model.upper)
    if (own < lower).any() or (own > upper).any():
        return np.inf
    up = -(gradient + np.where(coef < 0, -slopes, slopes)) * (own < upper - 1e-14)
    down = (gradient + np.where(coef > 0, slopes, -slopes)) * (own > lower + 1e-14)
    return max(worst, up.max(), down.max())

"""More plug-ins, sound and unsound."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from regbench.features.base import Recipe
from regbench.losses.base import Loss, Terms
from regbench.models.base import Model
from regbench.penalties.base import Penalty


@dataclass(frozen=True)
class Tweedie(Loss):
    """Its Hessian depends on the target, and has no bound."""

    power: float = 1.5

    def formulas(self, score, y):
        a, b, mean = 1 - self.power, 2 - self.power, np.exp(score)
        loss = y**b / (a * b) - y * mean**a / a + mean**b / b
        return Terms(mean, loss, mean**b - y * mean**a)

    def hessian(self, mean, y):
        return mean ** (1 - self.power) * ((2 - self.power) * mean - (1 - self.power) * y)

    def link(self, mean):
        return np.log(mean)


@dataclass(frozen=True)
class WrongGradient(Tweedie):
    def formulas(self, score, y):
        return Terms(score, (score - y) ** 2, score - y)


@dataclass(frozen=True)
class Negative(Tweedie):
    def formulas(self, score, y):
        return Terms(np.exp(score), np.exp(score) - y * score, np.exp(score) - y)


@dataclass(frozen=True)
class Uncompilable(Tweedie):
    def formulas(self, score, y):
        return Terms(score, np.log(np.cosh(score - y)), np.tanh(score - y))


@dataclass(frozen=True)
class Norm(Penalty):
    """The L2 norm of all coefficients: a group lasso with one group, so not separable."""

    def value(self, coefs, lam):
        return lam * self.norm(coefs)

    def prox(self, coefs, lam, step):
        return coefs * (1 - step * lam / np.maximum(self.norm(coefs), step * lam))

    def kkt_violations(self, coefs, gradient, lam):
        at_zero = np.maximum(self.norm(gradient) - lam, 0)
        return np.where(self.norm(coefs) > 0, gradient + lam * coefs / self.norm(coefs), at_zero)

    def lambda_max(self, gradient):
        return np.linalg.norm(gradient)

    def norm(self, values):
        return np.linalg.norm(values, axis=(1, 2), keepdims=True)


@dataclass(frozen=True)
class WrongProx(Norm):
    def prox(self, coefs, lam, step):
        return coefs / (1 + step * lam)


@dataclass(frozen=True)
class Squares(Recipe):
    takes_sparse = True

    def names(self, columns, learnt):
        return [*(f"{name}²" for name in columns), *columns]

    def transform(self, X, learnt):
        return sparse.hstack([X * X, X]) if sparse.issparse(X) else np.hstack([X * X, X])


@dataclass(frozen=True)
class Strongest(Recipe):
    """Chosen by the target, so that learning it outside the folds would leak."""

    count: int = 5

    def learn(self, rows):
        return {"kept": np.argsort(-np.abs((rows.y - rows.y.mean()) @ rows.X))[: self.count]}

    def names(self, columns, learnt):
        return [columns[j] for j in learnt["kept"]]

    def transform(self, X, learnt):
        return X[:, learnt["kept"]]


@dataclass(frozen=True)
class Miscounted(Squares):
    def names(self, columns, learnt):
        return columns


@dataclass(frozen=True)
class NaiveBayes(Model):
    def fit(self, rows):
        return GaussianNB().fit(rows.X, rows.y, rows.weights).predict_proba


@dataclass(frozen=True)
class Constant(Model):
    value: float = 0.0

    def fit(self, rows):
        return lambda X: np.full(X.shape[0], self.value)


@dataclass(frozen=True)
class Huber(Loss):
    """Its best constant is not the mean."""

    delta: float = 1.0
    max_curvature = 1.0

    def formulas(self, score, y):
        clipped = np.minimum(self.delta, np.maximum(score - y, -self.delta))
        return Terms(score, clipped * (score - y - clipped / 2), clipped)

    def hessian(self, mean, y):
        return self.delta / np.maximum(np.abs(mean - y), self.delta)

    def link(self, mean):
        return mean


@dataclass(frozen=True)
class Cauchy(Huber):
    def formulas(self, score, y):
        return Terms(score, np.log1p((score - y) ** 2), 2 * (score - y) / (1 + (score - y) ** 2))


@dataclass(frozen=True)
class Shifted(Recipe):
    """No fit can tell it from the columns themselves."""

    def names(self, columns, learnt):
        return columns

    def transform(self, X, learnt):
        return 2 * X - 1


@dataclass(frozen=True)
class Centred(Shifted):
    def learn(self, rows):
        return {"means": np.nanmean(rows.X, axis=0), "none": np.empty((0, 2), int)}

    def transform(self, X, learnt):
        assert learnt["none"].shape == (0, 2)
        return np.delete(X, learnt["none"], axis=1) - learnt["means"]


@dataclass(frozen=True)
class CentredByBatch(Shifted):
    def transform(self, X, learnt):
        return X - X.mean(axis=0)


@dataclass(frozen=True)
class Ragged(Shifted):
    def learn(self, rows):
        return {"edges": [[1.0], [1.0, 2.0]]}


@dataclass(frozen=True)
class Infinite(Shifted):
    def transform(self, X, learnt):
        return np.where(X > 0, X, -np.inf)


@dataclass(frozen=True)
class LogOdds(Model):
    def fit(self, rows):
        return GaussianNB().fit(rows.X, rows.y).predict_log_proba

"""Copies of a row share a fold. Rows that repeat by chance are dealt like any others."""

import numpy as np
import pytest
from scipy import sparse

from regbench import PenalizedRegressor
from regbench.evaluation.copies import find_copies
from regbench.job import FoldSpec
from regbench.losses.squared import Squared
from regbench.training.checks import make_sample
from tests.reference import dataset, run


def copies_in(X, y):
    return find_copies(make_sample(X, y, None, Squared(), (), standardize=True))


def repeated_noise(n=40, p=50, seed=0):
    rng = np.random.default_rng(seed)
    original = rng.permutation(np.arange(n).repeat(rng.integers(1, 6, n)))
    return rng.normal(size=(n, p))[original], rng.normal(size=n)[original], original


@pytest.mark.parametrize("kind", ["continuous", "rounded", "yes or no", "gaps", "sparse"])
@pytest.mark.parametrize("has_classes", [False, True])
def test_copies_are_found_exactly(kind, has_classes):
    X, y, original = repeated_noise()
    X = {
        "continuous": X[:, :2],
        "rounded": X[:, :8].round(1),
        "yes or no": (X > 0) * 1.0,
        "gaps": np.where(X > 1, np.nan, X),
        "sparse": sparse.csr_array(X * (X > 0.5)),
    }[kind]
    found = copies_in(X, y > 0 if has_classes else y)
    assert np.array_equal(found[:, None] == found, original[:, None] == original)


@pytest.mark.parametrize("seed", range(20))
def test_rows_of_a_few_discrete_columns_repeat_by_chance(seed):
    rng = np.random.default_rng(seed)
    n, p, levels = rng.choice([200, 3000]), rng.integers(1, 7), rng.integers(2, 6)
    latent = rng.normal(size=(n, p)) + rng.choice([0, 2]) * rng.normal(size=(n, 1))
    X = np.digitize(latent, np.linspace(-1, 1, levels - 1)) * 1.0
    noisy = X.sum(axis=1) + rng.normal(size=n)
    for y in noisy.round(1), noisy > np.median(noisy), rng.random(n) < 0.03, X.sum(axis=1):
        assert copies_in(X, y) is None


@pytest.mark.parametrize("seed", range(10))
def test_one_whole_number_that_all_but_fixes_the_class_repeats_by_chance(seed):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 80, 300) * 1.0
    assert copies_in(age[:, None], age + rng.normal(size=300) > 50) is None


@pytest.mark.parametrize(
    "cv", [FoldSpec(), FoldSpec(repeats=2), FoldSpec(folds=2), FoldSpec("loo")]
)
@pytest.mark.parametrize("classes", [0, 2])
def test_repeated_noise_scores_as_noise(cv, classes):
    X, y, _ = repeated_noise(24, 40)
    metrics = run(dataset(X, y > 0 if classes else y, classes=classes), "ridge", cv=cv).metrics
    loss = "log_loss" if classes else "mse"
    assert metrics[f"cv_{loss}"] > 0.8 * metrics[f"baseline_{loss}"]
    assert metrics["n_copies"] == len(y) - 24


def test_the_estimator_keeps_copies_together_too():
    X, y, _ = repeated_noise()
    assert PenalizedRegressor("ridge").fit(X, y).cv_loss_path_.min() > 0.8 * y.var()


def test_copies_across_the_users_own_folds_are_named():
    X, y, original = repeated_noise()
    assert "flatters the scores" in run(dataset(X, y, labels=np.arange(len(y)) % 3)).cautions[0]
    assert not run(dataset(X, y, labels=original % 3)).cautions

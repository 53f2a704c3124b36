"""Synthetic data is what its truth says, and the bundled tables are scikit-learn's."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag, toeplitz
from sklearn.linear_model import LogisticRegression

from regbench.data.bundled import BreastCancer, Diabetes, Digits
from regbench.data.polynomial import Polynomial
from regbench.data.sparse_matrix import SparseMatrix
from regbench.data.synthetic import Synthetic
from regbench.errors import InputError

SPEC = Synthetic(
    n_samples=40_000, n_features=7, n_informative=3, snr=2, correlation=0.6, structure="ar1"
)


def equal(size):
    return 0.6 + 0.4 * np.eye(size)


@pytest.mark.parametrize(
    ("changes", "covariance"),
    [
        ({}, toeplitz(0.6 ** np.arange(7))),
        ({"structure": "equal"}, equal(7)),
        ({"structure": "blocks", "block_size": 3}, block_diag(equal(3), equal(3), 1)),
        ({"structure": "equal", "n_correlated": 4}, block_diag(equal(4), np.eye(3))),
    ],
)
def test_the_draws_and_the_truth_have_the_stated_covariance(changes, covariance):
    data = replace(SPEC, **changes).load(0)
    np.testing.assert_allclose(np.cov(data.X.T), covariance, atol=0.03)
    b = np.random.default_rng(0).normal(size=(4, 7))
    np.testing.assert_allclose(data.schema.truth.signal_variance(b), np.diag(b @ covariance @ b.T))


@pytest.mark.parametrize(
    "spec",
    [
        SPEC,
        SparseMatrix(n_samples=40_000, n_features=30, n_informative=20, snr=2, density=0.2),
        Polynomial(n_samples=40_000, degree=9, noise_sd=0.3),
    ],
    ids=lambda spec: type(spec).__name__,
)
def test_seeds_are_draws_from_one_population(spec):
    data, other = pickle.loads(pickle.dumps(spec.load(0))), spec.load(1)
    truth = data.schema.truth
    signal = data.X @ truth.coef[0]
    assert signal.var() == pytest.approx(truth.signal_variance(truth.coef)[0], rel=0.05)
    assert (data.y - signal).std() == pytest.approx(truth.noise_sd, rel=0.02)
    np.testing.assert_array_equal(truth.coef, other.schema.truth.coef)
    np.testing.assert_array_equal(data.y, spec.load(0).y)
    assert abs(np.corrcoef(data.y, other.y)[0, 1]) < 0.02


def test_the_noise_follows_the_snr_unless_it_is_given():
    truth = SPEC.truth()
    assert truth.signal_variance(truth.coef)[0] / truth.noise_sd**2 == pytest.approx(2)
    assert replace(SPEC, noise_sd=15).truth().noise_sd == 15


@pytest.mark.parametrize(
    ("changes", "coef"),
    [
        ({"pattern": "first"}, [1, 1, 1, 0, 0, 0, 0]),
        ({"pattern": "spaced"}, [1, 0, 0, 1, 0, 0, 1]),
        ({"pattern": "falling"}, [10, 5.25, 0.5, 0, 0, 0, 0]),
        ({"pattern": "halving"}, [1, 1, 1, 0.5, 0.25, 0.125, 0.0625]),
        ({"pattern": "alternating"}, [2, -1.5, 1, 0, 0, 0, 0]),
        ({"coefficients": (3, 1.5, 0, 0, 2)}, [3, 1.5, 0, 0, 2, 0, 0]),
        ({"n_features": 2}, [1, 1]),
    ],
)
def test_the_true_coefficients(changes, coef):
    assert replace(SPEC, **changes).truth().coef.tolist() == [coef]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_follow_the_true_log_odds(n_classes):
    data = replace(SPEC, task="classification", n_classes=n_classes, snr=1).load(0)
    true = data.schema.truth.coef
    centred = true - true.mean(axis=0) if n_classes > 2 else true
    fitted = LogisticRegression(alpha=1e-6).fit(data.X, data.y).coef_
    np.testing.assert_allclose(fitted, centred, atol=0.08)


def test_wide_data_needs_no_square_matrix():
    assert replace(SPEC, n_samples=3, n_features=200_000, structure="equal").load(0).X.shape[1]
    spec = SparseMatrix(n_samples=10**5, n_features=10**5, n_informative=5, snr=3, density=1e-5)
    X = spec.load(0).X
    assert sparse.issparse(X)
    assert X.nnz == 10**5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n_samples": 1}, "n_samples must be 2 or more"),
        ({"correlation": 1.5}, "correlation must lie from 0 to 1"),
        ({"structure": "block"}, "Did you mean 'blocks'"),
        ({"snr": float("nan")}, "snr must be"),
        ({"n_classes": 3}, "task=classification"),
        ({"task": "classification", "noise_sd": 1}, "snr instead"),
        ({"coefficients": (1,) * 8}, "at most"),
        ({"n_features": 10**9}, "past the limit"),
        ({"n_samples": 10**8, "n_features": 10**6}, "GB of memory.*n_samples"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        replace(SPEC, **changes).load(0)


def test_the_bundled_tables():
    diabetes, cancer, digits = (spec().load(0) for spec in (Diabetes, BreastCancer, Digits))
    assert diabetes.X[0, :3].tolist() == [59, 2, 32.1]
    assert (diabetes.schema.classes, cancer.schema.classes) == (None, ("malignant", "benign"))
    assert (digits.X.shape, len(digits.schema.classes)) == ((1797, 64), 10)
    assert Diabetes().load(1).schema.digest == diabetes.schema.digest != cancer.schema.digest
    with pytest.raises(InputError, match=r"cv\.column"):
        Diabetes().load(0, "age")

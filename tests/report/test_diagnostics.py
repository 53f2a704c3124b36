"""Binned held-out predictions, against scikit-learn and explicit loops."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.calibration import calibration_curve

from regbench.data.synthetic import Synthetic
from regbench.evaluation.bins import Binning
from regbench.evaluation.diagnostics import diagnose
from regbench.evaluation.predictions import Prediction
from regbench.execution.work import attempt
from regbench.job import FoldSpec, Job, PenaltySpec
from regbench.losses.choice import chosen_loss
from regbench.plugins import Plugin
from regbench.report.run_figures import run_figures
from regbench.runner import run_job
from regbench.training.checks import make_sample
from tests.plugins.parts import Tweedie

DATA = Synthetic(
    n_samples=120, n_features=4, n_informative=3, snr=5, correlation=0.3, structure="ar1"
)
NAIVE_BAYES = Plugin("model", "bayes", "tests.plugins.parts.NaiveBayes", {})


def diagnosed(y, *repeats, weights=None, loss=None, copies=None):
    """Each repeat gives every row's prediction."""
    classes = tuple(map(str, range(repeats[0].shape[1]))) if repeats[0].ndim > 1 else None
    loss, rows = loss or chosen_loss(None, classes), np.arange(len(y))
    sample = make_sample(rows[:, None] + 0.0, y + 0.0, weights, loss, ("x",), True)
    predictions = [
        [Prediction(fold, 0, loss.scores_of(one[fold])) for fold in (rows[::2], rows[1::2])]
        for one in repeats
    ]
    return diagnose(replace(sample, copies=copies), predictions)


def classified(n_rows, n_classes, n_repeats=1):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_rows)
    odds = np.exp(rng.normal(size=(n_repeats, n_rows, n_classes)) + 1.5 * np.eye(n_classes)[y])
    return y, odds / odds.sum(axis=2, keepdims=True)


@pytest.mark.parametrize("loss", [None, Tweedie(1.5)])
@pytest.mark.parametrize("n_repeats", [1, 3])
def test_bins_of_numbers_against_a_loop(loss, n_repeats):
    rng = np.random.default_rng(0)
    y, weights = rng.uniform(5, 9, 400), rng.uniform(0.5, 2, 400)
    repeats = y + rng.uniform(-1, 1, (n_repeats, 400))
    found = diagnosed(y, *repeats, weights=weights, loss=loss)

    predicted, y, weights = repeats.ravel(), np.tile(y, n_repeats), np.tile(weights, n_repeats)
    cuts = np.quantile(predicted, np.arange(1, 20) / 20, weights=weights, method="inverted_cdf")
    assert (len(found.target), found.n_outliers) == (20, 0)
    for place in range(20):
        rows = np.searchsorted(cuts, predicted) == place
        values = np.array([predicted, y, y - predicted])[:, rows]
        means = np.average(values, axis=1, weights=weights[rows])
        sds = np.sqrt(np.cov(values, aweights=weights[rows], ddof=0).diagonal())
        assert_allclose([found.prediction[place], found.target[place]], means[:2])
        assert_allclose([found.target_sd[place], found.residual_sd[place]], sds[1:])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_repeats", [1, 2])
def test_curves_lie_on_scikit_learns(n_classes, n_repeats):
    y, repeats = classified(3000, n_classes, n_repeats)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    found = diagnosed(y, *repeats, weights=weights)

    y, weights, shares = np.tile(y, n_repeats), np.tile(weights, n_repeats), np.vstack(repeats)
    confusion = metrics.confusion_matrix(y, shares.argmax(axis=1), sample_weight=weights)
    assert_allclose(found.confusion, confusion / n_repeats)
    assert list(found.curves) == ([1] if n_classes == 2 else [0, 1, 2, 3])
    for one, curves in found.curves.items():
        given = {"y_true": y == one, "y_score": shares[:, one], "sample_weight": weights}
        false, true, _ = metrics.roc_curve(**given, drop_intermediate=False)
        precision = metrics.precision_recall_curve(**given)[0][::-1]
        exact = np.column_stack([false, true, precision])
        for point in zip(curves.false_positive_rate, curves.recall, curves.precision, strict=True):
            assert np.abs(exact - point).max(axis=1).min() < 1e-9
        area = metrics.auc(np.r_[0, curves.false_positive_rate], np.r_[0, curves.recall])
        assert area == pytest.approx(metrics.roc_auc_score(**given), abs=0.002)


def test_calibration_is_scikit_learns_and_a_weight_counts_as_copies():
    rng = np.random.default_rng(0)
    p = np.r_[1e-9, 1 - 1e-9, rng.uniform(size=998)]
    y, weights = rng.binomial(1, p**2), rng.integers(1, 4, 1000)
    curves = diagnosed(y, np.column_stack([1 - p, p]), weights=weights).curves[1]
    expected = calibration_curve(
        np.repeat(y, weights), np.repeat(p, weights), n_bins=10, strategy="uniform"
    )
    assert_allclose([curves.observed, curves.predicted], expected)


def test_a_rare_class_is_calibrated_in_several_bins():
    rng = np.random.default_rng(0)
    p = np.r_[0.9, rng.exponential(0.005, 100_000)]
    curves = diagnosed(rng.binomial(1, p), np.column_stack([1 - p, p])).curves[1]
    assert len(curves.observed) >= 4
    assert_allclose(curves.observed[:3], curves.predicted[:3], rtol=0.25)


@pytest.mark.parametrize("seed", range(100))
def test_no_bin_has_few_rows_or_one_that_outweighs_the_rest(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(2, 80)
    rows = rng.permutation(np.tile(np.arange(n_rows), rng.integers(1, 8)))
    keys = np.sort(rng.normal(size=len(rows)).round(rng.integers(3)))
    weights = rng.lognormal(sigma=rng.integers(3), size=n_rows)[rows]
    binning = Binning(keys, weights, rows)
    starts = binning.starts(binning.at_quantiles(rng.integers(2, 40)))
    for members in np.split(np.arange(len(rows)), starts)[1:]:
        by_row = np.bincount(rows[members], weights[members])
        assert np.count_nonzero(by_row) >= 5
        assert by_row.max() < by_row.sum() / 2
    assert all(keys[start - 1] < keys[start] for start in starts[1:])
    assert list(starts[:1]) in ([], [0])


@pytest.mark.parametrize("wild", ["target", "prediction"])
def test_nothing_depends_on_a_lone_outliers_value(wild):
    def with_outlier(size):
        y, noise = np.random.default_rng(0).normal(size=(2, 40))
        values = {"target": y, "prediction": y + noise}
        values[wild][[7, 8, 9, 10, 11]] = size  # five copies of one row
        copies = np.where(values[wild] == size, 7, np.arange(40))
        return diagnosed(values["target"], *[values["prediction"]] * 6, copies=copies)

    one, other = with_outlier(1e3), with_outlier(1e9)
    assert one.n_outliers == 1
    assert_allclose(np.hstack([*vars(one).values()]), np.hstack([*vars(other).values()]))


def test_small_tables_and_diverged_fits_get_nothing():
    y = np.arange(10.0)
    assert diagnosed(y, y + y % 2).target.tolist() == [2, 7]
    assert diagnosed(y[:9], *[y[:9]] * 20) is None
    assert diagnosed(y, y + y % 2, weights=np.r_[1e6, np.ones(9)]) is None
    assert diagnosed(y, y * 1e300) is None


def test_a_rare_class_gets_no_curve_and_small_cells_no_count():
    y, (shares,) = classified(200, 3)
    y[y == 2], y[:3] = 0, 2
    found = diagnosed(y, shares, shares)
    counts = metrics.confusion_matrix(y, shares.argmax(axis=1))
    assert list(found.curves) == [0, 1]
    assert_allclose(found.confusion, np.where((counts > 0) & (counts < 5), np.nan, counts))
    for one, curves in found.curves.items():
        called = curves.recall * np.sum(y == one) + curves.false_positive_rate * np.sum(y != one)
        assert np.diff(called, prepend=0).round().min() >= 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ({}, {"cv": FoldSpec("time-series")}),
        ({}, {"cv": FoldSpec(repeats=2), "penalty": PenaltySpec("lasso", (1e3,))}),
        ({"task": "classification", "n_samples": 12}, {"cv": FoldSpec(folds=2)}),
        ({"task": "classification", "n_classes": 30, "n_samples": 1500, "snr": 0.1}, {}),
        ({"task": "classification", "n_classes": 3}, {"model": NAIVE_BAYES}),
    ],
)
def test_a_single_run_draws_them_and_a_sweeps_job_has_none(data, settings):
    job = Job(replace(DATA, **data), **{"penalty": PenaltySpec("ridge", (0.1,)), **settings})
    result = run_job(job, job.dataset.load(0), in_detail=True)
    assert "held_out.png" in run_figures(result)
    assert attempt(job, None, threads=1).result.diagnostics is None

"""The intercept-only model, against scikit-learn's dummies."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import accuracy_score, log_loss, mean_absolute_error, mean_squared_error
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from regbench.evaluation.comparison import baseline_difference
from regbench.report.run_summary import print_run_summary
from tests.reference import dataset, draw, run


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("as_sparse", [False, True])
def test_it_is_scored_on_the_same_folds(classes, as_sparse):
    (X, y), folds, weights = draw(90, 4, classes), np.arange(90) % 4, np.linspace(0.2, 3, 90)
    metrics = run(dataset(X, y, weights, folds, classes, as_sparse)).metrics
    options = {"cv": PredefinedSplit(folds), "params": {"sample_weight": weights}}
    if classes:
        shares = cross_val_predict(DummyClassifier(), X, y, method="predict_proba", **options)
        expected = {
            "baseline_log_loss": log_loss(y, shares, sample_weight=weights),
            "baseline_accuracy": accuracy_score(y, shares.argmax(axis=1), sample_weight=weights),
        }
    else:
        means = cross_val_predict(DummyRegressor(), X, y, **options)
        expected = {
            "baseline_mse": mean_squared_error(y, means, sample_weight=weights),
            "baseline_mae": mean_absolute_error(y, means, sample_weight=weights),
        }
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_a_rare_class_shows_what_always_answering_no_scores(capsys):
    X = np.random.default_rng(0).normal(size=(200, 3))
    print_run_summary(run(dataset(X, np.arange(200) < 12, classes=2)), "rare")
    assert "accuracy 0.94 with no feature; the model is no better" in capsys.readouterr().out


def is_clearly_ahead(result):
    found = baseline_difference(result.folds, result.metrics["baseline_difference_se"])
    return found.clear and found.mean > 0


def test_noise_is_seldom_called_a_gain_and_a_modest_signal_is():
    def count(slope):
        generators = map(np.random.default_rng, range(100))
        tables = (rng.normal(size=(200, 6)) for rng in generators)
        return sum(
            is_clearly_ahead(run(dataset(t[:, 1:], t[:, 0] + slope * t[:, 1]))) for t in tables
        )

    assert count(0) <= 2
    assert count(0.7) >= 90

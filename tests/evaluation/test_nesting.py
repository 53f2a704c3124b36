"""Reported scores equal those of explicit loops over scikit-learn's estimators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.preprocessing import StandardScaler

from regbench.evaluation.schemes import make_rounds
from regbench.job import FoldSpec
from regbench.losses.choice import chosen_loss
from regbench.training.checks import make_sample
from tests.reference import dataset, draw, line, run

LAMBDAS = [1.0, 0.3, 0.1, 0.03, 0.003]


def folds_of(data, cv, seed=0):
    sample = make_sample(
        data.X, data.y, data.weights, chosen_loss(None, data.schema.classes), (), True
    )
    return make_rounds(cv, sample, data.fold_labels, seed)


def splits(folds):
    return [(folds[i].train, folds[i].test) for i in range(len(folds))]


def inner_splits(folds, outer):
    """The other folds as they stand, where there are enough; else a new split."""
    if not getattr(folds, "nests_in_place", False):
        return splits(folds.inner(outer))
    others = [test for fold, (_, test) in enumerate(splits(folds)) if fold != outer]
    return [(np.setdiff1d(folds[outer].train, test), test) for test in others]


def predictions(data, train, test, lam, a):
    weights = np.ones(len(train)) if data.weights is None else data.weights[train]
    scaler = StandardScaler().fit(data.X[train], sample_weight=weights)
    if data.schema.classes:
        model = LogisticRegression(alpha=weights.sum() * lam, solver="newton-cg", tol=1e-10)
    elif a:
        model = ElasticNet(lam, l1_ratio=a, tol=1e-12, max_iter=100_000)
    else:
        model = Ridge(weights.sum() * lam)
    model.fit(scaler.transform(data.X[train]), data.y[train], sample_weight=weights)
    return getattr(model, "predict_proba", model.predict)(scaler.transform(data.X[test]))


def held_out(data, train, test, *candidate):
    """The loss on the test rows, and their weight."""
    weights = np.ones(len(test)) if data.weights is None else data.weights[test]
    predicted, y = predictions(data, train, test, *candidate), data.y[test]
    if classes := data.schema.classes:
        loss = log_loss(y, predicted, sample_weight=weights, labels=range(len(classes)))
    else:
        loss = np.average((predicted - y) ** 2, weights=weights)
    return loss, weights.sum()


def mean_and_error(scores):
    losses, weights = np.transpose(scores)
    mean = np.average(losses, weights=weights)
    return mean, np.sqrt(np.average((losses - mean) ** 2, weights=weights) / (len(losses) - 1))


def choose(data, pairs, mixes, rule):
    table = {
        (lam, a): mean_and_error([held_out(data, *pair, lam, a) for pair in pairs])
        for a in mixes
        for lam in LAMBDAS
    }
    best = min(table, key=lambda candidate: table[candidate][0])
    bar = sum(table[best]) if rule == "1se" else table[best][0]
    return next(one for one in table if one[1] == best[1] and table[one][0] <= bar)


def check_against_loops(data, cv, mixes):
    result = run(data, "elastic-net", LAMBDAS, mixes, cv=cv)
    rounds, per_round = folds_of(data, cv), []
    for folds in rounds:
        choices = [choose(data, inner_splits(folds, i), mixes, cv.rule) for i in range(len(folds))]
        scores = [held_out(data, *pair, *c) for pair, c in zip(splits(folds), choices, strict=True)]
        per_round.append(mean_and_error(scores))
    means, errors = np.transpose(per_round)
    name = "cv_log_loss" if data.schema.classes else "cv_mse"
    assert result.tuned
    assert_allclose(result.metrics[name], means.mean(), rtol=1e-5)
    assert_allclose(result.metrics[f"{name}_se"], np.sqrt(np.mean(errors**2)), rtol=1e-4)
    if len(rounds) == 1:
        chosen = choose(data, splits(rounds[0]), mixes, cv.rule)
        assert (result.metrics["lambda"], result.metrics["l1_ratio"]) == chosen


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "cv",
    [
        FoldSpec(folds=4),
        FoldSpec(folds=4, rule="1se"),
        FoldSpec(folds=2),
        FoldSpec(folds=3, repeats=2),
        FoldSpec("group", folds=3, column="g"),
        FoldSpec("time-series", folds=3, column="t"),
    ],
    ids=str,
)
def test_nested_mse(cv, weighted):
    X, y = draw(63, 8)
    rng = np.random.default_rng(3)
    weights = rng.uniform(0.2, 3, len(y)) if weighted else None
    check_against_loops(dataset(X, y, weights, rng.integers(0, 20, len(y))), cv, [1, 0.3])


@pytest.mark.parametrize("a", [0, 1])
def test_nested_leave_one_out(a):
    check_against_loops(dataset(*draw(14, 4)), FoldSpec("loo"), [a])


@pytest.mark.parametrize("shape", [(200, 4), (20, 60)], ids=["moments", "rows"])
def test_nested_mse_by_either_route(shape):
    check_against_loops(dataset(*draw(*shape)), FoldSpec(folds=3), [0.5, 0])


@pytest.mark.parametrize("classes", [2, 3])
def test_nested_log_loss(classes):
    X, y = draw(70, 5, classes)
    weights = np.random.default_rng(3).uniform(0.2, 3, len(y))
    check_against_loops(dataset(X, y, weights, classes=classes), FoldSpec(folds=3), [0])


@pytest.mark.parametrize("classes", [2, 3])
def test_accuracy_is_pooled_and_auc_is_not(classes):
    data, cv = dataset(*draw(61, 5, classes), classes=classes), FoldSpec(folds=4)
    hits, areas = 0, []
    for train, test in splits(folds_of(data, cv)[0]):
        predicted = predictions(data, train, test, 0.1, 0)
        hits += np.sum(predicted.argmax(axis=1) == data.y[test])
        ranked = predicted[:, 1] if classes == 2 else predicted
        areas.append(roc_auc_score(data.y[test], ranked, multi_class="ovr"))
    metrics = run(data, "ridge", 0.1, cv=cv).metrics
    assert_allclose([metrics["cv_accuracy"], metrics["cv_auc"]], [hits / 61, np.mean(areas)])
    assert "cv_auc" not in run(data, "ridge", 0.1, cv=FoldSpec("loo")).metrics


def test_regression_metrics_are_pooled_over_rows():
    data, cv = dataset(*draw(23, 3)), FoldSpec(folds=4)
    errors = np.concatenate(
        [
            predictions(data, train, test, 0.1, 1) - data.y[test]
            for train, test in splits(folds_of(data, cv)[0])
        ]
    )
    everything, mse = np.arange(23), np.mean(errors**2)
    expected = {
        "cv_mse": mse,
        "cv_rmse": mse**0.5,
        "cv_mae": np.abs(errors).mean(),
        "cv_r2": 1 - mse / data.y.var(),
        "train_mse": held_out(data, everything, everything, 0.1, 1)[0],
    }
    metrics = run(data, "lasso", 0.1, cv=cv).metrics
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_time_series_never_looks_ahead():
    times = np.random.default_rng(0).integers(0, 25, 80)
    (folds,) = folds_of(dataset(*draw(80, 3), labels=times), FoldSpec("time-series", column="t"))
    for outer, (train, test) in enumerate(splits(folds)):
        assert times[train].max() < times[test].min()
        for past, future in inner_splits(folds, outer):
            assert times[past].max() < times[future].min()
            assert np.isin(future, train).all()


@pytest.mark.parametrize("n_folds", [2, 4])
def test_a_group_is_never_on_both_sides(n_folds):
    groups = np.random.default_rng(0).integers(0, 16, 80)
    (folds,) = folds_of(dataset(*draw(80, 3), labels=groups), FoldSpec("group", n_folds, 1, "g"))
    inner = [pair for outer in range(n_folds) for pair in inner_splits(folds, outer)]
    for train, test in splits(folds) + inner:
        assert not set(groups[train]) & set(groups[test])
    assert_array_equal(np.sort(np.concatenate([test for _, test in splits(folds)])), range(80))


def test_classes_are_spread_evenly_over_folds():
    y = np.repeat([0, 1, 2], [52, 11, 5])
    for seed in range(3):
        (folds,) = folds_of(dataset(draw(68, 3)[0], y, classes=3), FoldSpec(), seed)
        counts = [np.bincount(y[test], minlength=3) for _, test in splits(folds)]
        assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize(
    "penalty", ["none", "ridge", "lasso", "elastic-net", "relaxed-lasso", "adaptive-lasso"]
)
@pytest.mark.parametrize("shape", [(60, 8), (25, 70)])
@pytest.mark.parametrize("y_unit", [1e-7, 1e9])
def test_units_only_scale_the_fit(penalty, shape, y_unit):
    X, y = draw(*shape)
    units = 10.0 ** np.random.default_rng(0).integers(-5, 6, shape[1])
    plain, scaled = run(dataset(X, y), penalty), run(dataset(X * units, y * y_unit), penalty)
    assert_allclose(line(scaled) * np.append(1, units) / y_unit, line(plain), atol=1e-7)
    assert_allclose(scaled.metrics["cv_mse"] / y_unit**2, plain.metrics["cv_mse"], rtol=1e-5)


@pytest.mark.parametrize("classes", [0, 2])
def test_threads_do_not_change_the_result(classes):
    data = dataset(*draw(1500, 40, classes), classes=classes)
    one, three = (run(data, "lasso", threads=threads) for threads in (1, 3))
    assert_array_equal(line(one), line(three))
    assert repr(one.folds) == repr(three.folds)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_whole_weights_are_repeated_rows(penalty):
    (X, y), counts, labels = draw(40, 5), np.arange(40) % 3, np.arange(40) % 4
    weighted = run(dataset(X, y, counts * 1.0, labels), penalty)
    repeated = dataset(X.repeat(counts, 0), y.repeat(counts), labels=labels.repeat(counts))
    assert_allclose(line(weighted), line(run(repeated, penalty)), atol=1e-9)


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
def test_a_column_known_only_in_rows_of_no_weight_is_constant(penalty):
    (X, y), weights = draw(), np.append(np.zeros(5), np.ones(55))
    X[5:, -1] = np.nan
    found, expected = run(dataset(X, y, weights), penalty), run(dataset(X[5:, :-1], y[5:]), penalty)
    assert found.model.coef[0] == pytest.approx([*expected.model.coef[0], 0])

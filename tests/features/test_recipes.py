import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Lasso
from sklearn.preprocessing import StandardScaler

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.errors import InputError
from regbench.features import rows as rows_module
from regbench.features.base import Features
from regbench.features.rounding import roundest
from regbench.features.rows import TrainingRows
from regbench.job import FoldSpec, Job, PenaltySpec
from regbench.losses.squared import Squared
from regbench.prediction.predictor import Predictor
from regbench.recipes import pilot
from regbench.recipes.names import named_recipe
from regbench.runner import run_job
from tests.reference import dataset, draw, run
from tests.tables import houses

INTERACTIONS = named_recipe("interactions", None)


def learnt(X, y, name="interactions"):
    names = [f"x{j + 1}" for j in range(X.shape[1])]
    rows = TrainingRows(X, y, np.ones(len(y)), names, Squared())
    return Features.learn(named_recipe(name, None), rows)


def bent(n=150, p=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, np.abs(X[:, 0]) + X[:, 1] * X[:, 2] + 0.3 * rng.normal(size=n)


def test_nested_scores_equal_an_explicit_loop():
    """Features are learnt in every inner and outer training set, and scikit-learn fits them."""
    (X, y), labels, lambdas = bent(), np.arange(150) % 3, [0.3, 0.05, 0.01]

    def errors(train, test):
        features = learnt(X[train], y[train])
        scaler = StandardScaler().fit(features.transform(X[train]))
        factors = features.expansion.penalty_factors
        Z = scaler.transform(features.transform(X)) / factors
        fits = [Lasso(lam, tol=1e-11, max_iter=10**6).fit(Z[train], y[train]) for lam in lambdas]
        return np.array([np.square(fit.predict(Z[test]) - y[test]).sum() for fit in fits])

    total = 0
    for outer in range(3):
        others = [one for one in range(3) if one != outer]
        inner = sum(errors(labels == 3 - outer - one, labels == one) for one in others)
        total += errors(labels != outer, labels == outer)[inner.argmin()]
    recipe = replace(INTERACTIONS, options={"stiffness": 1.0})
    result = run(dataset(X, y, labels=labels), lam=lambdas, features=recipe)
    assert result.metrics["cv_mse"] == pytest.approx(total / 150, rel=1e-4)


@pytest.mark.parametrize("classes", [0, 2])
def test_nothing_is_gained_on_noise(classes):
    ratios = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=120) if classes else rng.normal(size=120)
        result = run(dataset(rng.normal(size=(120, 8)), y, classes=classes), features=INTERACTIONS)
        ratios.append(
            result.metrics[f"cv_{result.metric}"] / result.metrics[f"baseline_{result.metric}"]
        )
    assert np.mean(ratios) > 0.995


def test_a_folds_targets_do_not_reach_its_predictions():
    (X, y), labels = bent(), np.arange(150) % 3
    job = Job(
        None, PenaltySpec("lasso", (0.1, 0.02)), cv=FoldSpec("predefined"), features=INTERACTIONS
    )
    changed = np.where(labels == 0, 50 * X[:, 3] * X[:, 0], y)
    first, second = (
        run_job(job, dataset(X, one, labels=labels), in_detail=True).held_out
        for one in (y, changed)
    )
    assert_allclose(first.predictions[labels == 0], second.predictions[labels == 0])


@pytest.mark.parametrize(
    ("signal", "features"),
    [
        (lambda X: 2 * X[:, 3] * X[:, 17], "interactions"),
        (lambda X: 2 * np.sin(4 * X[:, 3]), "curves"),
        (lambda X: 3 * (X[:, 5] > 0.7), "curves"),
    ],
    ids=["no effect alone", "wave", "step"],
)
def test_finds_what_a_line_cannot(signal, features):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 600, 20))
    model = PenalizedRegressor("lasso", features=features, cv=3)
    errors = model.fit(X, signal(X) + 0.5 * rng.normal(size=600)).predict(new) - signal(new)
    assert np.mean(errors**2) < 0.15 * signal(new).var()


def test_costs_little_where_the_truth_is_a_line():
    rng = np.random.default_rng(0)
    X, coef = rng.normal(size=(3000, 8)), rng.normal(size=8)
    y = X @ coef + rng.normal(size=3000)
    plain, flexible = (
        np.mean(
            (PenalizedRegressor("lasso", features=one).fit(X[:300], y[:300]).predict(X) - y)[300:]
            ** 2
        )
        for one in ("linear", "interactions")
    )
    assert flexible < 1.03 * plain


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_predictions_level_off_outside_the_training_range(layout):
    X, y = bent()
    model = PenalizedRegressor("lasso", features="interactions").fit(layout(X), y + X[:, 3])
    far, farther = (model.predict(layout(scale * np.sign(X))) for scale in (20, 1e9))
    assert_allclose(far, farther)


def test_a_terms_name_says_what_it_is():
    X, y = bent(400)
    features = learnt(X, y)
    table = pd.DataFrame(features.transform(X), columns=features.names)
    number, columns = r"(-?[\d.e-]+)", dict(zip(features.columns, X.T, strict=True))
    formulas = {
        rf"(x\d) above {number}": lambda x, k: np.maximum(x - k, 0),
        rf"(x\d) below {number}": lambda x, k: np.maximum(k - x, 0),
        rf"(x\d) from {number} to {number}": lambda x, a, b: x.clip(a, b) - a,
    }

    def value(label):
        for pattern, formula in formulas.items():
            if found := re.fullmatch(pattern, label):
                return formula(columns[found[1]], *map(float, found.groups()[1:]))
        return None

    checked = 0
    for name in features.names:
        if all(
            (values := [value(label) for label in name.split(" × ")])[at] is not None
            for at in (0, -1)
        ):
            assert_allclose(table[name], np.prod(values, axis=0), atol=1e-12)
            checked += 1 + 100 * (len(values) > 1)
    assert checked > 1000


def test_stored_knots_and_ranges_are_no_rows_values():
    X, y = bent()
    stored = learnt(X, y).to_plain()["learnt"]
    numbers = [one["values"] for one in stored.values() if one["dtype"].endswith("f8")]
    assert not np.isin(np.concatenate(numbers), X).any()


@given(st.floats(-1e12, 1e12), st.floats(0, 1e6))
@settings(derandomize=True)
def test_the_roundest_number_lies_within_its_bounds(low, width):
    assert low <= roundest(low, low + width) <= low + width


def test_the_roundest_number_has_the_fewest_digits():
    ends = (1234, 1987), (0.31, 0.349), (-0.2, 0.7), (7, 7)
    assert [roundest(*pair) for pair in ends] == [1600, 0.33, 0, 7]


def test_wide_and_long_tables_stay_within_the_room(monkeypatch):
    X, y = bent(60, 3000)
    assert len(learnt(X, y).names) <= 3000 + rows_module.MOST_ADDED
    monkeypatch.setattr(rows_module, "_ADDED_CELLS", 1)
    monkeypatch.setattr(pilot, "MOST_ROWS", 400)
    X, y = bent(900, 12)
    result = run(dataset(X, y), lam=0.01, features=INTERACTIONS)
    assert len(result.schema.feature_names) == 12 + 100
    assert result.metrics["cv_mse"] < 0.2


def test_sparse_rows_get_the_features_of_dense_ones():
    X, y = draw(80, 2100, density=0.2)
    features = learnt(sparse.csr_array(X), y)
    assert_allclose(features.transform(sparse.csr_array(X)).toarray(), features.transform(X))


@pytest.mark.parametrize("penalty", ["elastic-net", "ridge", "relaxed-lasso", "adaptive-lasso"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_penalty_and_loss_gains_from_a_bend(penalty, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 2))
    y = np.abs(X[:, 0]) + 0.25 * rng.normal(size=150)
    y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)) if classes else y
    kind = PenalizedClassifier if classes else PenalizedRegressor
    options = {"lam": [0.1, 0.02, 0.003], "mix": 0.5, "relax": [1, 0.5], "cv": 3}
    model = kind(penalty, features="interactions", **options).fit(X, y)
    assert model.gap_ <= model.tol
    assert model.effects_[0].columns == ("x0",)
    assert model.score(X, y) > kind(penalty, **options).fit(X, y).score(X, y) + 0.15


def test_a_gap_can_have_an_effect_of_its_own():
    X, y = draw(100, 2)
    X[::4, 0], y[::4] = np.nan, y[::4] + 30
    model = PenalizedRegressor("none", missing_flags=True).fit(X, y)
    design = np.c_[np.ones(100), np.where(np.isnan(X), np.nanmean(X, axis=0), X), np.isnan(X[:, 0])]
    assert list(model.coef_names_) == ["x0", "x1", "x0 is missing"]
    assert_allclose(model.coef_, np.linalg.lstsq(design, y)[0][1:])


def test_a_columns_factor_spares_it_alone_but_bars_all_its_terms():
    frame = houses()
    X, y = frame.drop(columns="price"), frame.price
    spared = PenalizedRegressor(
        "lasso", features="interactions", lam=1e4, penalty_factors={"age": 0}
    )
    assert list(spared.fit(X, y).coef_names_[spared.coef_ != 0]) == ["age"]
    barred = spared.set_params(lam=1, penalty_factors={"district": 1e6}).fit(X, y)
    assert not [name for name in barred.coef_names_[barred.coef_ != 0] if "district" in name]


def test_a_term_never_takes_a_columns_name():
    X, y = bent()
    X[::3, 0] = np.nan
    frame = pd.DataFrame(X, columns=["a", "a is missing", "b", "c"])
    model = PenalizedRegressor("lasso", lam=0.1, features="curves").fit(frame, y)
    assert {"a is missing", "a is missing′"} <= set(model.coef_names_)


class TestLogTarget:
    def test_scores_are_those_of_smeared_predictions(self):
        (X, logs), labels = draw(90, 3), np.arange(90) % 3
        y, design, errors = np.exp(logs / 4), np.c_[np.ones(90), X], []
        for fold in range(3):
            train = labels != fold
            fitted = design @ np.linalg.lstsq(design[train], np.log(y[train]))[0]
            means = np.exp(fitted) * np.mean(y[train] / np.exp(fitted[train]))
            errors += list((means - y)[~train])
        result = run(dataset(X, y, labels=labels), "none", log_target=True)
        assert result.metrics["cv_mse"] == pytest.approx(np.mean(np.square(errors)))
        stored = Predictor.from_json(text := Predictor.of(result).to_json())
        fitted = np.exp(design @ np.linalg.lstsq(design, np.log(y))[0])
        assert_allclose(stored.scores(X)[0], fitted * np.mean(y / fitted))
        assert json.loads(text)["format"] == 3

    def test_a_runaway_is_named(self):
        X, logs = draw(90, 3)
        X[40, 0] += 25
        result = run(dataset(X, np.exp(logs / 4)), "none", log_target=True)
        assert "runs away on line 41" in " ".join(result.notes)
        model = PenalizedRegressor("none", log_target=True).fit(X[:40], np.exp(logs[:40] / 4))
        with pytest.warns(UserWarning, match="past every training target"):
            model.predict(X[40:41])

    @pytest.mark.parametrize(("classes", "message"), [(0, "above 0.* in row"), (2, "has classes")])
    def test_refusals(self, classes, message):
        X, y = draw(classes=classes)
        with pytest.raises(InputError, match=message):
            run(dataset(X, y - 3 * (not classes), classes=classes), log_target=True)

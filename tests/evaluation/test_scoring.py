"""`cv.metric`, `dataset.positive`, test sets and files of predictions."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold

from regbench import PenalizedClassifier, PenalizedRegressor, compare
from regbench.losses.ranking import curve_areas
from tests.reference import draw, fit_file
from tests.tables import houses, on_file, patients


@given(st.integers(0, 10**6))
@settings(derandomize=True, max_examples=30, deadline=None)
def test_areas_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    y, scores, weights = np.arange(30) % 3 == 0, rng.integers(6, size=30), rng.uniform(0.1, 2, 30)
    peers = metrics.roc_auc_score, metrics.average_precision_score
    expected = [peer(y, scores, sample_weight=weights) for peer in peers]
    assert_allclose(curve_areas(y * 1.0, scores * 1.0, weights), expected)


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("mae", "neg_mean_absolute_error"),
        ("auc", "roc_auc"),
        ("pr-auc", "average_precision"),
        ("brier", "neg_brier_score"),
        ("accuracy", "accuracy"),
    ],
)
def test_the_metric_is_what_is_tuned(metric, scoring):
    kind, lambdas = (
        PenalizedRegressor if metric == "mae" else PenalizedClassifier,
        [9, 1, 0.1, 0.01],
    )
    X, y = draw(120, 8, classes=0 if metric == "mae" else 2)
    search = GridSearchCV(kind("ridge"), {"lam": lambdas}, scoring=scoring, cv=KFold(4)).fit(X, y)
    model = kind("ridge", lam=lambdas, cv=KFold(4), metric=metric).fit(X, y)
    scores = search.cv_results_["mean_test_score"]
    assert_allclose(model.cv_loss_path_, -scores if "neg" in scoring else 1 - scores, atol=1e-5)
    assert model.lambda_ == search.best_params_["lam"]


def test_logged_scores_follow_from_the_file_of_predictions(cli):
    words = *on_file(patients(), "state"), "dataset.positive=ILL", "penalty=ridge"
    (run,) = cli(*words, "cv.metric=pr-auc", "predictions=p.csv", "output=json").runs
    rows = pd.read_csv("p.csv").assign(ill=lambda rows: rows.target == "ill")
    assert list(rows.line) == list(range(2, 302))
    by_fold = [
        metrics.average_precision_score(one.ill, one.probability_ill)
        for _, one in rows.groupby("fold")
    ]
    expected = {
        "cv_pr_auc": np.mean(by_fold),
        "cv_pr_auc_se": np.std(by_fold, ddof=1) / 5**0.5,
        "cv_brier": metrics.brier_score_loss(rows.ill, rows.probability_ill),
        "cv_log_loss": metrics.log_loss(rows.ill, rows.probability_ill),
        "baseline_pr_auc": rows.ill.mean(),
    }
    assert {name: run["metrics"][name] for name in expected} == pytest.approx(expected)
    assert not [file for file in Path("mlruns").rglob("*.csv") if "probability" in file.read_text()]


def test_a_gain_is_ranked_highest_first(cli):
    words = "-m", *on_file(patients(), "state"), "penalty=ridge", "workers=1", "cv.metric=auc"
    shown = cli(*words, "dataset.drop=[],[age,gene]").out
    best, worse, baseline = compare().itertuples()
    assert best.score == best.cv_auc > worse.score
    assert worse.difference == pytest.approx(worse.score - best.score)
    assert worse.difference_low < worse.difference < worse.difference_high < 0
    assert baseline.score == pytest.approx(0.5)
    assert "ridge wins: its AUC is 0." in shown
    assert cli("compare").status == 0


def test_the_positive_class_turns_the_signs_and_nothing_else(tmp_path):
    patients().to_csv(path := tmp_path / "t.csv", index=False)
    usual, turned = (fit_file(path, "state", "ridge", positive=one) for one in (None, "ill"))
    assert turned.schema.classes == ("well", "ill")
    assert_allclose(turned.model.coef, -usual.model.coef, rtol=1e-6)
    assert turned.metrics["cv_log_loss"] == pytest.approx(usual.metrics["cv_log_loss"])


def test_one_of_many_classes_stands_against_the_rest(cli):
    words = on_file(houses(), "district")
    (run,) = cli(
        *words, "dataset.positive=west", "lambda=0.01", "penalty=ridge", "output=json"
    ).runs
    assert run["classes"] == ["not west", "west"]
    assert (
        f"of the {(houses().district == 'west').sum()} of class west" in cli("predict", "t.csv").err
    )


def test_a_rare_class_leads_with_its_own_figures(cli):
    words = *on_file(patients(), "state"), "penalty=ridge"
    assert "Name it in dataset.positive" in cli(*words).out
    shown = cli(*words, "dataset.positive=ill").out
    assert "Held out     PR-AUC 0." in shown
    assert "At a probability of 0.5 the model finds" in shown


def test_predict_takes_a_threshold_and_reports_the_error(cli):
    cli(*on_file(patients(), "state"), "dataset.positive=ill", "penalty=none")
    on_file(new := patients(seed=1), "state", "new.csv")
    peer = LogisticRegression(alpha=0, tol=1e-10).fit(patients().iloc[:, :3], patients().state)
    probability, is_ill = peer.predict_proba(new.iloc[:, :3])[:, 0], new.state == "ill"
    done = cli("predict", "new.csv", "threshold=0.2")
    assert list(pd.read_csv(io.StringIO(done.out)).prediction == "ill") == list(probability >= 0.2)
    assert f"log loss {metrics.log_loss(is_ill, probability):.4g} (cross-validated" in done.err
    assert f"finds {(is_ill & (probability >= 0.2)).sum()} of the {is_ill.sum()} " in done.err
    assert "flatters" in cli("predict", "t.csv").err
    assert [cli("predict", "new.csv", f"threshold={one}").status for one in ("2", "x")] == [2, 2]


def test_a_target_that_cannot_be_read_costs_only_the_score(cli):
    cli(*on_file(houses(), "price"), "penalty=none")
    on_file(houses(9).assign(price="to be agreed"), "price", "new.csv")
    done = cli("predict", "new.csv")
    assert (done.status, done.out.count("\n"), "not scored" in done.err) == (0, 10, True)


class TestTestSet:
    def test_by_column_and_by_file_it_is_scored_and_nothing_more(self, tmp_path):
        frame = houses().drop(columns=["age", "sold"])
        train, test = frame[:160], frame[160:].assign(price=frame.price[160:] + 40)
        for name, table in {"train": train, "test": test}.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        both = pd.concat([train.assign(part="T"), test.assign(part="F")])
        both.to_csv(tmp_path / "both.csv", index=False)
        alone = fit_file(tmp_path / "train.csv", "price", "none")
        X = pd.get_dummies(frame.drop(columns="price"))
        errors = (LinearRegression().fit(X[:160], train.price).predict(X[160:]) - test.price) ** 2
        for result in (
            fit_file(tmp_path / "train.csv", "price", "none", test=str(tmp_path / "test.csv")),
            fit_file(tmp_path / "both.csv", "price", "none", test_column="Part", test_value="f"),
        ):
            assert_allclose(result.model.coef, alone.model.coef)
            assert result.metrics["cv_mse"] == pytest.approx(alone.metrics["cv_mse"])
            assert result.metrics["test_mse"] == pytest.approx(errors.mean())
            assert result.metrics["test_mse_se"] == pytest.approx(errors.sem())

    @pytest.mark.parametrize("word", ["features=linear", "features=interactions"])
    def test_its_score_is_that_of_the_stored_model_with_new_levels_too(self, word, cli):
        test = houses(60, seed=1).replace({"district": {"west": "east"}})
        on_file(test, "price", "test.csv")
        words = *on_file(houses(), "price"), word, "penalty=lasso", "lambda=1", "output=json"
        (run,) = (done := cli(*words, "dataset.test=test.csv")).runs
        assert "Test set: 'district' has a level that training never saw" in done.err
        predicted = pd.read_csv(io.StringIO(cli("predict", "test.csv").out)).prediction
        assert run["metrics"]["test_mse"] == pytest.approx(np.mean((predicted - test.price) ** 2))
        assert not [name for name in run["coefficients"] if "east" in name]

    def test_a_changed_test_file_is_scored_anew(self, cli):
        words = (
            "-m",
            *on_file(houses(), "price"),
            "dataset.test=test.csv",
            "penalty=none",
            "workers=1",
        )
        scores = []
        for seed in 1, 2:
            on_file(houses(50, seed), "price", "test.csv")
            scores.append(cli(*words, "output=json").runs[0]["metrics"]["test_mse"])
        assert scores[0] != scores[1] == compare().test_score[0]

    def test_of_several_the_last_is_shown_and_named(self, cli):
        for seed, penalty in enumerate(["none", "ridge"], 1):
            on_file(houses(50, seed), "price", f"test{seed}.csv")
            cli(*on_file(houses(), "price"), f"dataset.test=test{seed}.csv", f"penalty={penalty}")
        assert "scores are shown (test2.csv)" in " ".join(cli("compare").out.split())
        assert list(compare().dropna(subset="test_score").method) == ["ridge", "baseline"]

    def test_its_rows_do_not_decide_what_is_missing(self, tmp_path):
        frame = houses().assign(part=["2024-01-01", "2024-01-02"] * 120)
        frame.loc[[0, 2, 4], "area"], scores = -999, []
        for area in 100, -900:
            frame.loc[1, "area"] = area
            frame.to_csv(path := tmp_path / "t.csv", index=False)
            result = fit_file(path, "price", "none", test_column="part", test_value="2 Jan 2024")
            scores.append(result.metrics["cv_mse"])
        assert scores[0] == scores[1]

    def test_svmlight(self, tmp_path):
        X, y = draw(80, 4)
        for name, rows in ("train", slice(60)), ("test", slice(60, None)):
            dump_svmlight_file(X[rows], y[rows], str(tmp_path / name), zero_based=False)
        result = fit_file(tmp_path / "train", None, "none", test=str(tmp_path / "test"))
        expected = LinearRegression().fit(X[:60], y[:60]).score(X[60:], y[60:])
        assert result.metrics["test_r2"] == pytest.approx(expected)

    def test_what_would_mislead_is_named(self, cli):
        words = *on_file(houses().assign(train=["T", "T", "F"] * 80), "price"), "penalty=none"
        assert "dataset.test_column=train" in cli(*words, "cv=predefined", "cv.column=train").out
        pd.read_csv("t.csv")[:30].to_csv("test.csv", index=False)
        assert "30 also stand among the training rows" in cli(*words, "dataset.test=test.csv").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cv.metric=mse", "Use log-loss, brier, accuracy, auc, pr-auc"),
        ("cv.metric=aucc", "Did you mean 'auc'"),
        ("cv.metric=auc cv=loo", "needs every class in every fold"),
        ("dataset.positive=il", "Did you mean 'ill'"),
        ("dataset.target=age dataset.positive=1", "holds numbers"),
        ("dataset.test=t.csv", "It is the training file"),
        ("dataset.test=absent.csv", "In the test set (dataset.test): There is no file"),
        ("dataset.test=other.csv", "'cured' is no class of the training rows"),
        ("dataset.test_column=noise", "go together"),
        ("dataset.test_column=noise dataset.test_value=x", "No row has 'x'"),
        ("dataset.test_column=state dataset.test_value=ill", "is the target"),
        ("predictions=t.csv", "is the data itself"),
        ("predictions=other.csv", "exists, and is not from regbench"),
        ("predictions=p.csv -m seed=0,1", "predictions is for one job"),
        ("features.log_target=true", "has classes"),
        ("features=curves features.stiffness=0", "above 0"),
        ("features=curves stability=true", "Use features=linear"),
        ("features=curves solver=sklearn", "has no penalty factors"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_logged(words, message, cli, store):
    on_file(patients(20).assign(state="cured"), "state", "other.csv")
    done = cli(*on_file(patients(), "state"), *words.split())
    assert (done.status, list(store.search())) == (2, [])
    assert message in done.err

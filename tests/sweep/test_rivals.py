"""Feature sets, dropped columns and outside models on one leaderboard."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regbench
from regbench.job import Job
from regbench.plugins import Plugin
from regbench.runner import run_job
from tests.reference import dataset, draw
from tests.tables import houses, on_file, patients

NEIGHBORS = """
name: neighbors
_target_: sklearn.pipeline.Pipeline
steps:
  - [scale, {_target_: sklearn.preprocessing.StandardScaler}]
  - [fit, {_target_: sklearn.neighbors.KNeighborsRegressor, n_neighbors: 7}]
"""


def own_model(text):
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/own.yaml").write_text(text)
    return "--config-dir", "conf", "model=own"


@pytest.mark.parametrize("n_copies", [0, 40])
def test_do_the_genes_add_anything(n_copies, cli):
    frame = pd.concat([patients(), patients()[:n_copies]])
    words = "-m", *on_file(frame, "state"), "penalty=ridge", "workers=1", "output=json"
    on_file(patients(seed=1), "state", "test.csv")
    runs = cli(*words, "dataset.drop=[],[gene],[noise]", "dataset.test=test.csv").runs
    assert len({run["metrics"]["baseline_log_loss_se"] for run in runs}) == 1  # the same folds
    table = regbench.compare().set_index("method")
    assert table.dataset.nunique() == 1
    assert set(table.index) == {"ridge", "ridge drop=[gene]", "ridge drop=[noise]", "baseline"}
    assert table["rank"]["ridge drop=[gene]"] == 3
    assert table.test_score.notna().all()


def test_twins_that_a_dropped_column_hid_still_share_a_fold(cli):
    frame = pd.concat([houses(100)] * 2).assign(stamp=np.random.default_rng(0).random(200))
    words = *on_file(frame, "price"), "penalty=none", "output=json"
    assert cli(*words, "dataset.drop=stamp").runs[0]["metrics"]["n_copies"] == 100


def test_other_rows_or_weights_are_no_rivals(cli):
    words = "-m", *on_file(houses(), "price"), "penalty=none", "workers=1"
    cli(*words, "dataset.weight=null,area")
    cli(*words, "dataset.test_column=garden", "dataset.test_value=no")
    assert regbench.compare().dataset.nunique() == 3


def test_the_study_ends_in_a_verdict_and_a_model(cli):
    done = cli("study=best-model", *on_file(houses(), "price"), "workers=1", "cv.folds=3")
    table = regbench.compare("sweep=last", "report=r.html")
    assert (done.status, len(table), table.features[0]) == (0, 9, "interactions")
    assert "Boosting does no better" in done.out
    assert "area × district" in done.out
    assert "rests on" in Path("r.html").read_text()
    on_file(new := houses(seed=1), "price", "new.csv")
    scored = cli("predict", "new.csv")
    assert table.run_id[0] in scored.err
    assert np.median(np.abs(pd.read_csv(io.StringIO(scored.out)).prediction - new.price)) < 10


@pytest.mark.parametrize("name", ["Boosting", "Forest"])
@pytest.mark.parametrize("classes", [0, 3])
def test_trees_take_gaps_and_weights_and_beat_a_line_on_a_bend(name, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = np.abs(X[:, 0]) + 0.1 * rng.normal(size=200)
    X[::9, 1], X[1:, 2] = np.nan, np.nan
    data = dataset(
        X, np.digitize(y, [0.4, 1]) if classes else y, rng.uniform(1, 2, 200), classes=classes
    )
    options = {"n_trees": 30} if name == "Forest" else {"learning_rate": 0.3}
    result = run_job(
        Job(None, model=Plugin("model", name, f"regbench.models.scikit.{name}", options)), data
    )
    assert result.metrics[f"cv_{result.metric}"] < 0.7 * result.metrics[f"baseline_{result.metric}"]


def test_any_estimator_takes_one_yaml_file(cli):
    X, y = draw(90, 3)
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y, fold=np.arange(90) % 3)
    on_file(frame[:20] + 0.1, "y", "test.csv")
    words = *own_model(NEIGHBORS), *on_file(frame, "y"), "cv=predefined", "cv.column=fold"
    (run,) = cli(*words, "dataset.test=test.csv", "output=json").runs
    peer = make_pipeline(StandardScaler(), KNeighborsRegressor(7))
    held_out = cross_val_predict(peer, X, y, cv=PredefinedSplit(frame.fold))
    assert run["metrics"]["cv_mse"] == pytest.approx(np.mean((held_out - y) ** 2))
    assert run["metrics"]["test_r2"] == pytest.approx(
        peer.fit(X, y).score(X[:20] + 0.1, y[:20] + 0.1)
    )
    assert "scored but not stored" in cli("predict", "t.csv").err


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("svm.SVR", "", "is no classifier"),
        ("svm.LinearSVC", "", "gives no probabilities"),
        ("neighbors.KNeighborsClassifier", "k: 3", "unexpected keyword argument 'k'"),
        ("neighbors.KNeighborsClassifier", "n_neighbors: -1", "cannot be fitted"),
        ("neighbors.KNeighborsClassifier", "n_neighbors: 290", "cannot predict"),
        ("pipeline.make_pipeline", "", "must name a dataclass"),
    ],
)
def test_an_estimator_that_does_not_suit_is_refused(target, options, message, cli):
    words = own_model(f"name: own\n_target_: sklearn.{target}\n{options}")
    done = cli(*words, *on_file(patients(), "state"))
    assert done.status == 2
    assert message in done.err


def test_an_estimator_gets_the_gaps_that_it_imputes_and_weights_of_mean_1():
    X, _ = draw(90, 2)
    X[::3, 0] = np.nan
    steps = [
        ["fill", {"_target_": "sklearn.impute.SimpleImputer", "add_indicator": True}],
        ["scale", {"_target_": "sklearn.preprocessing.MinMaxScaler", "feature_range": [0, 2]}],
        ["fit", {"_target_": "sklearn.linear_model.Ridge"}],
    ]
    job = Job(None, model=Plugin("model", "own", "sklearn.pipeline.Pipeline", {"steps": steps}))
    small, large = (
        run_job(job, dataset(X, 5.0 * np.isnan(X[:, 0]), scale * np.arange(1.0, 91))).metrics
        for scale in (1e-6, 1e6)
    )
    assert small["cv_r2"] == pytest.approx(large["cv_r2"])
    assert small["cv_r2"] > 0.99


def test_the_study_speaks_only_of_what_it_tried(cli):
    words = "study=best-model", "features=linear", "features.missing_flags=true", "workers=1"
    done = cli(*words, *on_file(houses(), "price"), "model.learning_rate=0.5", "lambda=1")
    assert "recipe" not in done.out
    assert {"boosting", "ridge"} <= {method.split()[0] for method in regbench.compare().method}

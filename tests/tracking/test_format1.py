"""What the first release stored is still read, whole.

format1/ holds a sweep as that release logged it: each run's rows in runs.json, and its files in a
folder. It stands for users' stores, so it is never regenerated.
"""

import csv
import io
import json
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
from mlflow.entities import Metric, Param

import regbench
from regbench.tracking.dashboard.publish import refresh
from regbench.tracking.dashboard.run_pages import served_page
from regbench.tracking.history import experiment_runs

FROZEN = Path(__file__).with_name("format1")
RUNS = json.loads((FROZEN / "runs.json").read_text(encoding="utf-8"))
FITS = ("auto", "gd")  # by solver


@pytest.fixture
def ids(store, workdir):
    """Put the sweep into a new store, with MLflow's client alone."""
    client, ids = store.client, {}
    for name, run in RUNS.items():
        ids[name] = run_id = client.create_run(store.experiment_id, tags=run["tags"]).info.run_id
        metrics = [Metric(key, value, 0, 0) for key, value in run["metrics"].items()]
        client.log_batch(run_id, metrics, [Param(*pair) for pair in run["params"].items()])
        client.log_artifacts(run_id, str(FROZEN / name))
        client.set_terminated(run_id)
    members = (FROZEN / "summary" / "sweep.json").read_text()
    for name in FITS:
        members = members.replace(RUNS[name]["run_id"], ids[name])
    client.log_text(ids["summary"], members, "sweep.json")
    return ids


def test_its_sweep_is_compared_and_drawn(ids, workdir):
    table = regbench.compare("sweep=last", "report=report.html").set_index("run_id")
    assert len(table) == len(FITS)
    for name in FITS:
        assert table.cv_mse[ids[name]] == pytest.approx(RUNS[name]["metrics"]["cv_mse"])
    assert "houses.csv" in (workdir / "report.html").read_text(encoding="utf-8")


def test_its_sweep_gets_a_dashboard_and_its_runs_pages(ids, store):
    assert refresh(store)[0].verdict
    for name in FITS:
        assert "<h3>Coefficients</h3>" in served_page(store, store.client.get_run(ids[name]), None)


def test_its_folds_path_and_history_are_read(ids, store):
    (run,) = (run for run in experiment_runs(store) if run.run_id == ids["gd"])
    assert np.mean([fold.loss for fold in run.folds()]) == pytest.approx(run.metrics["cv_mse"])
    path = run.path()
    assert path.lambdas.tolist() == [5, 1]
    assert path.coefs.shape == (2, 1, len(path.names))
    assert run.history().objective[-1] == run.metrics["history/objective"]


def test_its_model_predicts_the_same(ids, cli, workdir):
    expected = pytest.approx(RUNS["auto"]["predictions"])
    finished = cli("predict", f"dataset.path={FROZEN / 'houses.csv'}", f"run={ids['auto']}")
    _, *rows = csv.reader(io.StringIO(finished.out))
    assert [float(row[-1]) for row in rows] == expected

    data = str(FROZEN / "auto" / "model.json")
    mlflow.pyfunc.save_model("model", "regbench.tracking.model", data, pip_requirements=[])
    model = mlflow.pyfunc.load_model("model")
    assert model.predict(pd.read_csv(FROZEN / "houses.csv")).tolist() == expected


def test_its_config_repeats_the_run(cli):
    words = ("--config-dir", FROZEN / "auto", f"dataset.path={FROZEN / 'houses.csv'}")
    (run,) = cli(*words, "output=json").runs
    for name in ("cv_mse", "lambda", "coef_l1_norm"):
        assert run["metrics"][name] == pytest.approx(RUNS["auto"]["metrics"][name])


def test_its_model_gives_a_new_level_the_training_shares(ids, cli):
    towns = ["Ely", "Hay", "Rye", "Bath", ""]
    pd.DataFrame({"area": 80, "town": towns, "sold": "2020-05-01"}).to_csv("new.csv", index=False)
    found = pd.read_csv(io.StringIO(cli("predict", "new.csv", f"run={ids['auto']}").out)).prediction
    assert found[3:].tolist() == pytest.approx([found[:3].mean()] * 2)  # each had a third


def test_a_new_run_on_the_same_file_joins_its_leaderboard(ids, cli):
    assert "with no baseline" in cli("compare", "report=none").out
    words = ("--config-dir", FROZEN / "auto", f"dataset.path={FROZEN / 'houses.csv'}")
    cli(*words, "lambda=3")
    table = regbench.compare()
    assert (table.dataset.nunique(), len(table)) == (1, len(FITS) + 2)


def test_it_stays_apart_where_the_file_is_now_read_differently(ids, cli, store):
    model = json.loads((FROZEN / "auto" / "model.json").read_text())
    model["means"][0] -= 37  # as when a -999 was fitted
    for name in FITS:
        store.client.log_dict(ids[name], model, "model.json")
    cli("--config-dir", FROZEN / "auto", f"dataset.path={FROZEN / 'houses.csv'}")
    assert regbench.compare().dataset.nunique() == 2

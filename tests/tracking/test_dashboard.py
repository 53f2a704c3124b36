"""What the dashboard keeps in the store: views, their rows, and the description."""

import html
import json

import pytest
from mlflow.exceptions import MlflowException

import regbench
from regbench.tracking import names
from regbench.tracking.dashboard import publish
from regbench.tracking.dashboard.publish import refresh
from regbench.tracking.dashboard.views import Views

SWEEP = ("-m", "workers=1", "dataset.n_features=12", "dataset.n_samples=40", "penalty=ridge,lasso")
NOTE = "mlflow.note.content"


def views(store):
    return Views(store.client, store.experiment_id).all()[:-1]  # without the list of all fits


def rows(store, view):
    found = store.search(view.layout["searchFilter"])
    return sorted(found, key=lambda run: run.data.metrics["place"])


def all_rows(store):
    return list(store.reader.tagged(names.KIND, "leaderboard"))


def description(store):
    return store.client.get_experiment(store.experiment_id).tags[NOTE]


def test_a_sweep_publishes_its_leaderboards(cli, store):
    printed = cli(*SWEEP, "dataset=multicollinear,sparse", "seed=range(3)").out
    boards = regbench.compare("sweep=last").groupby("dataset")
    for view, (title, board) in zip(views(store), boards, strict=True):
        own = [run.data for run in rows(store, view)]
        assert view.title == title
        assert view.verdict in printed
        assert view.verdict in html.unescape(description(store))
        assert [one.metrics["mean MSE"] for one in own] == pytest.approx(list(board.cv_mse))
        assert [one.tags["standing"] for one in own] == list(board.standing)
        assert own[0].tags[names.MEMBERS].startswith(f"0:{board.run_id.iloc[0]} 1:")


def test_rows_are_not_taken_for_fits(cli, store):
    cli(*SWEEP, "lambda=0.1")
    fit_metrics = {name for run in store.search(names.FITS) for name in run.data.metrics}
    assert len(all_rows(store)) == 3
    assert not any(run.data.params or fit_metrics & {*run.data.metrics} for run in all_rows(store))
    assert next(store.search()).data.tags[names.KIND] == "summary"  # still the newest run


def test_a_repeated_sweep_comes_first_again_with_the_same_rows(cli, store):
    cli(*SWEEP, "dataset=sparse")
    (first,) = views(store)
    cli(*SWEEP)
    cli(*SWEEP, "dataset=sparse")
    assert [view.title for view in views(store)] == ["sparse", "multicollinear"]
    assert views(store)[0].rows == first.rows
    assert refresh(store)[:-1] == views(store)
    assert len(all_rows(store)) == 6


def test_single_runs_are_ranked_when_the_ui_looks(cli, store):
    for count, penalty in enumerate(("ridge", "lasso"), 2):
        cli("dataset=diabetes", f"penalty={penalty}")
        view, _ = refresh(store)
        assert (view.title, view.sweep) == ("diabetes", None)
        assert len(rows(store, view)) == len(all_rows(store)) == count


def test_a_curve_is_one_row_with_its_line(cli, store):
    cli(*SWEEP, "lambda=logspace(0.01,10,20)")
    table, (view,) = regbench.compare(), views(store)
    *curves, baseline = rows(store, view)
    assert baseline.info.run_name == "baseline"
    for run, penalty in zip(curves, ("lasso", "ridge"), strict=True):
        line = store.client.get_metric_history(run.info.run_id, "held-out MSE")
        assert run.info.run_name.startswith(f"↓ {penalty} λ=")
        expected = table[table.penalty == penalty].cv_mse
        assert [point.value for point in line] == pytest.approx(list(expected))


def test_views_follow_deleted_runs(cli, store):
    cli(*SWEEP)
    store.delete_runs(run.info.run_id for run in all_rows(store))
    assert len(rows(store, refresh(store)[0])) == 3
    store.delete_runs(run.info.run_id for run in store.search())
    assert len(refresh(store)) == 1
    assert "multicollinear" not in description(store)


def test_only_the_latest_views_are_kept(cli, store, monkeypatch):
    monkeypatch.setattr(publish, "MOST_VIEWS", 2)
    for snr in 1, 2, 3, 4:
        cli(*SWEEP, f"dataset.snr={snr}", "lambda=0.1")
    kept = views(store)
    assert len(kept) == 2
    assert refresh(store)[:-1] == kept
    assert len(all_rows(store)) == 6
    assert len(regbench.compare()) == 4 * 3


@pytest.mark.parametrize("edit", [lambda _: "Mine.", lambda ours: f"Mine.\n\n{ours}"])
def test_a_description_that_the_user_has_written_in_stays(edit, cli, store):
    store.client.set_experiment_tag(store.experiment_id, NOTE, mine := edit(description(store)))
    cli(*SWEEP, "lambda=0.1")
    assert description(store) == mine


def test_an_earlier_releases_views_are_replaced_but_not_the_users(store):
    link = "(/#/experiments/1/runs?viewStateShareKey=regbench-x&compareRunsMode=CHART)"
    saved = json.dumps({"name": "old", "state": "{}"})
    for key, value in {
        NOTE: f"Open the regbench dashboard for [regression]{link} or [classification]{link}.",
        "mlflow.sharedViewState.regbench-regression": saved,
        "mlflow.sharedViewState.mine": saved,
    }.items():
        store.client.set_experiment_tag(store.experiment_id, key, value)
    refresh(store)
    tags = store.client.get_experiment(store.experiment_id).tags
    assert {key.rpartition(".")[2] for key in tags if "View" in key} == {"mine", "regbench-fits"}
    assert "Every run" in tags[NOTE]


def test_a_store_that_refuses_the_dashboard_loses_no_sweep(cli, store, monkeypatch):
    def refuse(*_):
        raise MlflowException("Permission denied")

    monkeypatch.setattr("mlflow.MlflowClient.set_experiment_tag", refuse)
    done = cli(*SWEEP, "lambda=0.1")
    assert done.status == 0
    assert "dashboard is not up to date" in done.err
    assert len(regbench.compare("sweep=last")) == 3

"""Sweeps on this machine."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from regbench.tracking import names
from regbench.tracking.record import RunRecord

SMALL = ("-m", "dataset.n_samples=40", "dataset.n_features=20", "output=json")


def by_job(runs):
    """What each job found, without what differs from one command to the next."""
    for run in runs:
        del run["run_id"], run["metrics"]["fit_seconds"]
    return sorted(runs, key=lambda run: sorted(run["params"].items()))


def write_table(name, seed):
    rows = np.random.default_rng(seed).standard_normal((30, 3))
    np.savetxt(name, rows, delimiter=",", header="a,b,y", comments="")


def count_runs():
    with closing(sqlite3.connect("mlflow.db")) as connection:
        return connection.execute("SELECT count(*) FROM runs").fetchone()[0]


def test_a_sweep_ends_in_a_verdict_and_a_model_for_each_dataset(cli, store, workdir):
    words = ("-m", "dataset=sparse,diabetes", "penalty=none,lasso", "seed=0,1", "workers=1")
    finished = cli(*words)
    assert finished.status == 0
    assert "regbench compare sweep=" in finished.out
    fits = list(store.search(f"tags.`{names.KIND}` = 'fit'"))
    assert len({run.info.run_name for run in fits}) == 8
    assert "lasso seed=1 on sparse" in {run.info.run_name for run in fits}
    own = store.search(f"tags.`{names.KIND}` != 'leaderboard'")
    assert len({run.data.tags[names.SWEEP] for run in own}) == 1
    assert len(list(store.search(f"tags.`{names.KIND}` = 'summary'"))) == 1
    assert not list(workdir.glob("mlruns/**/figures"))

    assert cli(*words).status == 0
    assert len(list(workdir.glob("mlruns/**/MLmodel"))) == 2


def test_results_do_not_depend_on_the_workers(cli):
    write_table("one.csv", 1)
    write_table("two.csv", 2)
    words = (*SMALL, "dataset=sparse,file", "dataset.path=one.csv,two.csv", "dataset.target=y")
    words += ("penalty=ridge,elastic-net", "seed=0,1")
    alone = by_job(cli(*words, "workers=1", "tracking.experiment=alone").runs)
    assert len(alone) == 12
    assert by_job(cli(*words, "workers=2").runs) == alone
    single = cli(*SMALL[1:], "dataset=sparse", "seed=1", "workers=2").runs
    assert by_job(single)[0] in alone


def test_a_sweep_skips_what_has_finished(cli):
    first = cli(*SMALL, "seed=0,1", "workers=1").runs
    again = cli(*SMALL, "seed=range(3)", "lambda=auto", "solver.tol=0.000001", "workers=1")
    assert "Skipping 2 of 3 jobs" in again.err
    assert len(again.runs) == 3
    assert all(run in again.runs for run in first)


def test_changed_data_or_code_runs_again_and_so_does_a_deleted_run(cli, store, monkeypatch):
    def run_id():
        words = ("dataset=file", "dataset.path=t.csv", "dataset.target=y", "penalty=ridge")
        return cli("-m", *words, "workers=1", "output=json").runs[0]["run_id"]

    write_table("t.csv", 0)
    seen = [run_id()]
    write_table("t.csv", 0)
    assert run_id() == seen[0]
    write_table("t.csv", 1)
    seen.append(run_id())
    store.client.delete_run(seen[-1])
    seen.append(run_id())
    monkeypatch.setattr("regbench.execution.fingerprint.code_digest", lambda: "a later release")
    seen.append(run_id())
    assert len(set(seen)) == 4


def test_pairs_that_cannot_work_are_skipped_with_the_reason(cli, store):
    words = (*SMALL, "solver=cholesky", "lambda=0.1", "workers=1")
    refused = cli(*words, "penalty=lasso,elastic-net")
    assert (refused.status, list(store.search())) == (2, [])
    finished = cli(*words, "penalty=lasso,ridge")
    assert [run["params"]["penalty"] for run in finished.runs] == ["ridge"]
    assert "Skipped 1 job (lasso on multicollinear)" in finished.err
    assert "active-set" in finished.err
    several = cli(*words, "penalty=lasso,ridge", "seed=1,2,3")
    assert "Skipped 3 jobs (lasso on multicollinear): " in several.err


def test_separable_classes_without_a_penalty_are_skipped(cli):
    finished = cli(*SMALL, "dataset.task=classification", "penalty=none,ridge", "workers=1")
    assert [run["params"]["penalty"] for run in finished.runs] == ["ridge"]
    assert "separa" in finished.err


def test_a_file_that_cannot_be_read_stops_the_sweep_before_it_begins(cli, store):
    write_table("here.csv", 0)
    finished = cli("-m", "dataset=file", "dataset.path=here.csv,gone.csv", "dataset.target=y")
    assert (finished.status, count_runs()) == (2, 0)
    assert "gone.csv" in finished.err


def test_bad_input_refuses_a_sweep_only_if_no_job_can_run(cli, store):
    refused = cli(*SMALL, "cv.folds=50", "seed=0,1", "workers=1")
    assert (refused.status, count_runs(), len(refused.err.splitlines())) == (2, 0, 1)
    assert "more folds" in refused.err
    assert cli(*SMALL, "cv.folds=50,5,60", "workers=1").status == 1
    assert len(list(store.search(status="FAILED"))) == 2


def test_failed_jobs_are_recorded_while_the_rest_go_on(cli, store, unruly, finished_seeds):
    faults = ("dataset.raises=1", "dataset.exits=2", "dataset.dies=3", "dataset.dies_once=0")
    finished = cli(*unruly, *faults, "seed=range(6)", "workers=2")
    assert finished.status == 1
    assert finished_seeds(store) == [0, 4, 5]
    failed = {run.data.params["seed"]: run for run in store.search(status="FAILED")}
    for seed, cause in {"1": "the disk is on fire", "2": "enough", "3": "process died"}.items():
        assert cause in failed[seed].data.tags[names.ERROR]
        assert cause in finished.err
        assert f"lasso seed={seed} on unruly" in finished.err
    assert b"unruly.py" in store.read_artifact(failed["1"], "error.txt")


def test_a_killed_sweep_run_again_has_every_job_once_and_whole(
    start, cli, store, unruly, wait_until, finished_seeds
):
    words = (*unruly, "seed=range(30)", "dataset.stalls=0")
    sweep = start(*words, "workers=2")
    wait_until(lambda: count_runs() >= 5)  # so that it is most likely in the middle of a write
    workers = psutil.Process(sweep.pid).children()
    sweep.kill()
    sweep.communicate(timeout=30)  # the pipes close when no worker is left, stalled or not
    assert len(workers) >= 2
    # And one run that was certainly cut short.
    victim = next(store.search())
    store.client.update_run(victim.info.run_id, status="RUNNING")
    stranger = store.write_run(RunRecord("another command's", status="RUNNING"))

    Path("go").touch()
    again = cli(*words, "workers=1")
    assert again.status == 0
    assert "Skipping" in again.err
    assert finished_seeds(store) == list(range(30))
    assert [run.info.run_id for run in store.search(status="RUNNING")] == [stranger]


def test_ctrl_c_stops_a_running_job_and_keeps_what_is_done(
    start, store, unruly, wait_until, finished_seeds
):
    sweep = start(*unruly, "seed=range(1000)", "dataset.stalls=0", "workers=2")
    wait_until(lambda: count_runs() >= 3 and Path("stalled").exists())
    os.killpg(sweep.pid, signal.SIGINT)
    _, err = sweep.communicate(timeout=30)
    kept = finished_seeds(store)
    assert sweep.returncode == 130
    assert f"Stopped with {len(kept)} of 1,000 jobs finished" in err
    assert "Traceback" not in err
    assert len(kept) == count_runs()


@pytest.mark.parametrize("sweep", [True, False])
def test_ctrl_c_does_not_wait_for_compiled_code(sweep, start, unruly, wait_until, workdir):
    process = start(*(unruly if sweep else unruly[1:]), "dataset.grinds=0", "workers=1")
    wait_until(Path("stalled").exists)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert [file.name for file in workdir.glob("mlflow.db*")] == ["mlflow.db"]


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_hydras_launchers_compute_the_same(launcher, cli):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    write_table("prix (été).csv", 0)
    words = (*SMALL, "dataset=sparse,file", "dataset.path=prix (été).csv", "dataset.target=y")
    here = cli(*words, "workers=1", "tracking.experiment=here").runs
    assert by_job(cli(*words, f"hydra/launcher={launcher}").runs) == by_job(here)


def test_solvers_stand_side_by_side(cli, store):
    line = "-m penalty=ridge solver=cholesky,svd,gd,sgd lambda=0.1 workers=1"
    assert cli(*line.split()).status == 0
    runs = {run.data.params["solver"]: run.data for run in store.search("params.lambda = '0.1'")}
    assert runs.keys() == {"cholesky", "svd", "gd", "sgd"}
    for solver, run in runs.items():
        assert run.metrics["fit_seconds"] > 0
        if solver == "sgd":  # it stops short, so it is held to the objective alone
            assert run.metrics["duality_gap"] < 0.05
        else:
            assert run.metrics["cv_mse"] == pytest.approx(runs["svd"].metrics["cv_mse"], rel=0.005)
        assert ("history/objective" in run.metrics) == (solver in ("gd", "sgd"))
        assert run.tags[names.CONVERGED] == str(run.metrics["duality_gap"] <= 1e-6).lower()

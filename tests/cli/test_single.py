"""One job, from the command line to the store."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from sklearn.linear_model import Ridge

import regbench
import regbench.solvers
from regbench.compiled import kernel
from regbench.errors import InputError
from regbench.execution.notices import compilation_announced
from regbench.report.console import warn
from regbench.solvers.warmup import compile_kernels
from regbench.tracking import names
from regbench.tracking.address import Tracking
from regbench.tracking.artifacts import read_folds, read_history, read_path
from regbench.tracking.store import open_store

METRICS = """cv_mse cv_mse_se cv_rmse cv_mae cv_r2 train_mse lambda lambda_min lambda_1se l1_ratio
    n_nonzero sparsity dof coef_l1_norm coef_l2_norm coef_sd support_precision support_recall
    support_f1 coef_error relative_risk condition_number duality_gap fit_seconds"""


def test_the_main_job_logs_all_that_the_manual_lists(cli, store):
    finished = cli("penalty=elastic-net")
    (run,) = store.search()
    run_id, data = run.info.run_id, run.data
    assert (finished.status, run_id in finished.out, "regbench ui" in finished.out) == (0, 1, 1)
    assert set(METRICS.split()) <= data.metrics.keys()
    params = {"dataset": "multicollinear", "penalty": "elastic-net", "solver": "auto", "seed": "0"}
    assert (params | {"lambda": "auto", "cv.folds": "5"}).items() <= data.params.items()
    tags = {names.KIND: "fit", names.FORMAT: "1", names.CONVERGED: "true", names.TUNED: "true"}
    assert (tags | {names.VERSION: regbench.__version__}).items() <= data.tags.items()
    figures = {file.path for file in store.client.list_artifacts(run_id, "figures")}
    assert (len(figures), "figures/held_out.png" in figures) == (4, True)
    assert len(store.client.get_run(run_id).outputs.model_outputs) == 1

    path, folds = read_path(store, run), read_folds(store, run)
    for key, curve in {"lambda": path.lambdas, "cv_loss": path.cv_loss}.items():
        points = store.client.get_metric_history(run_id, f"path/{key}")
        assert {point.step: point.value for point in points} == dict(enumerate(curve))
    pooled = np.average([fold.loss for fold in folds], weights=[fold.weight for fold in folds])
    assert pooled == pytest.approx(data.metrics["cv_mse"])
    assert read_history(store, run) is None


def test_json_holds_the_fit_of_a_file_with_awkward_names(cli, workdir):
    table = np.random.default_rng(0).standard_normal((20, 3))
    header = "1.50,année [m²],Price ($)"
    file = workdir / "mes données (2), final.csv"
    np.savetxt(file, table, delimiter=",", header=header, comments="", encoding="utf-8")
    words = ("dataset=file", f"dataset.path={file.name}", "dataset.target=Price ($)")
    (run,) = cli(*words, "penalty=l2", "λ=0.1", "standardize=false", "output=json").runs

    expected = Ridge(alpha=20 * 0.1).fit(table[:, :2], table[:, 2])
    assert (run["n_samples"], run["converged"], run["classes"]) == (20, True, None)
    assert run["intercept"] == pytest.approx(expected.intercept_)
    assert list(run["coefficients"]) == ["1.50", "année [m²]"]
    assert list(run["coefficients"].values()) == pytest.approx(expected.coef_)
    assert run["metrics"]["lambda"] == 0.1


def test_json_gives_softmax_coefficients_by_class(cli):
    words = ("dataset.task=classification", "dataset.n_classes=3", "lambda=0.05", "penalty=ridge")
    (run,) = cli("-m", *words, "workers=1", "output=json").runs
    assert len(run["classes"]) == 3
    assert list(run["intercept"]) == run["classes"]
    assert all(list(by_class) == run["classes"] for by_class in run["coefficients"].values())


def test_a_fit_that_does_not_converge_is_marked_everywhere(cli, store):
    finished = cli("penalty=lasso", "lambda=0.01", "solver=gd", "solver.epochs=3", "output=json")
    (run,) = store.search()
    assert finished.runs[0]["converged"] is False
    assert "solver.epochs" in finished.err
    assert run.data.tags[names.CONVERGED] == "false"
    assert read_history(store, run).epochs[-1] == 3


BAD_TABLES = {
    "infinity": ("a,y\n1,1\n2,3\ninf,2\n4,6\n5,5\n6,8", [], "infinit"),
    "constant target": (
        "a,y\n1,1\n2,1\n3,1\n4,1\n5,1\n6,1",
        ["dataset.task=regression"],
        "The target 'y' is constant",
    ),
    "more folds than rows": ("a,y\n1,1\n2,3\n3,2.5\n4,6", [], "more folds"),
    "negative weight": (
        "a,w,y\n1,1,1\n2,-1,3\n3,1,2\n4,1,6\n5,1,5",
        ["dataset.weight=w"],
        "negative weight",
    ),
    "missing column": ("a,Y1\n1,1\n2,3\n3,2\n4,6\n5,5", [], "'y'"),
    "missing file": ("", ["dataset.path=gone.csv"], "gone.csv"),
    "impossible pair": ("", ["penalty=lasso", "solver=cholesky"], "active-set"),
    "bad option": ("", ["solver=gd", "solver.epochs=many"], "solver.epochs"),
}


@pytest.mark.parametrize(("text", "words", "cause"), BAD_TABLES.values(), ids=BAD_TABLES)
def test_bad_input_gets_a_short_message_and_no_run(text, words, cause, cli, store, workdir):
    (workdir / "t.csv").write_text(text)
    finished = cli("dataset=file", "dataset.path=t.csv", "dataset.target=y", *words)
    assert (finished.status, finished.out) == (2, "")
    assert cause in finished.err
    assert len(finished.err.splitlines()) <= 2
    assert not store.client.search_runs([store.experiment_id])


def test_run_is_the_same_job_from_python(store):
    result = regbench.run("dataset=sparse", "penalty=lasso", "lambda=0.1")
    (run,) = store.search()
    assert result.metrics.items() <= run.data.metrics.items()
    with pytest.raises(InputError, match="Did you mean 'lasso'"):
        regbench.run("penalty=laso")


def test_compilation_is_announced_once(capsys, monkeypatch):
    monkeypatch.setattr("regbench.compiled._kernels", [])
    with compilation_announced(warn):
        numba.njit(lambda: 0)()  # such as a user's loss, which compiles in every process
        assert not capsys.readouterr().err
        for source in "lambda: 1", "lambda: 2":
            kernel(eval(source))()  # with no file, so that no cache has it
    assert capsys.readouterr().err.count("Compiling") == 1


def test_eight_commands_at_once_on_a_new_store_all_succeed(start, workdir):
    compile_kernels()  # or all eight would
    (workdir / "mlflow.db").unlink()
    commands = [start("penalty=ridge", "lambda=1", f"seed={seed}") for seed in range(8)]
    errors = [command.communicate(timeout=600)[1] for command in commands]
    assert [command.returncode for command in commands] == [0] * 8, errors
    assert "Compiling" not in "".join(errors)
    assert {file.name for file in workdir.iterdir()} <= {"mlflow.db", "mlruns"}
    seeds = [run.data.params["seed"] for run in open_store(Tracking()).search()]
    assert sorted(seeds) == list("01234567")


def python(code, **variables):
    environment = {name: os.environ[name] for name in os.environ if "MLFLOW" not in name}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment | variables, capture_output=True, check=True
    ).stdout.decode("latin-1")


def test_help_is_light_and_prints_on_any_terminal():
    code = "import sys, regbench.cli.main as cli; cli.main(['-h']); print(sorted(sys.modules))"
    text, _, modules = python(code, PYTHONIOENCODING="ascii").strip().rpartition("\n")
    assert all(word in text for word in ("elastic-net*", "time-series", "bias-variance", "epochs"))
    assert not [name for name in ("mlflow", "numba", "numpy", "hydra") if f"'{name}'" in modules]


def test_telemetry_is_off_when_mlflow_starts():
    code = (
        "import regbench.tracking, mlflow.telemetry.utils as utils;"
        "import os; print(os.environ['MLFLOW_DISABLE_TELEMETRY'], utils.is_telemetry_disabled())"
    )
    assert python(code).split() == ["true", "True"]

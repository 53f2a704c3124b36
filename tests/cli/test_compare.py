"""The end of a sweep, and `regbench compare`, on a real store."""

import base64
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import regbench
from regbench.tracking import names
from regbench.tracking.history import experiment_runs, sweep_runs
from regbench.tracking.names import FITS
from regbench.tracking.readers import ClientReader, SqliteReader
from regbench.tracking.record import RunRecord
from regbench.tracking.summary import SUMMARIES, latest_fit, read_summary, summary_runs

SMALL = ("-m", "workers=1", "dataset=sparse", "dataset.n_samples=40", "dataset.n_features=25")


def through_client(store):
    assert isinstance(store.reader, SqliteReader)
    return replace(store, reader=ClientReader(store.client, store.experiment_id))


def test_a_sweep_ends_in_a_verdict_that_compare_repeats(cli, store, workdir):
    sweep = cli(*SMALL, "penalty=none,lasso", "seed=range(6)")
    assert "lasso wins" in sweep.out

    losses = defaultdict(dict)
    for run in store.search(FITS):
        losses[run.data.params["penalty"]][run.data.params["seed"]] = run.data.metrics["cv_mse"]
    none, lasso = ([losses[name][seed] for seed in "012345"] for name in ("none", "lasso"))
    best, worse, baseline = regbench.compare().itertuples()
    assert (baseline.method, baseline.n_nonzero) == ("baseline", 0)
    assert (best.method, best.rank, worse.standing) == ("lasso", 1, "worse")
    assert (best.cv_mse, best.cv_mse_se) == pytest.approx((np.mean(lasso), stats.sem(lasso)))
    assert worse.p_value == pytest.approx(stats.ttest_rel(none, lasso).pvalue)
    assert not list(workdir.glob("*.html"))

    (summary,) = store.search(SUMMARIES)
    assert "lasso wins" in summary.data.tags["mlflow.note.content"]
    printed = re.search(r"regbench (compare sweep=\S+)", sweep.out)[1]
    later = cli(*printed.split(), "output=csv", "report=none", "csv=out.csv")
    assert later.out == (workdir / "out.csv").read_text()
    assert later.out == store.read_artifact(summary, "leaderboard.csv").decode()


def test_a_fixed_table_is_compared_by_its_folds(cli):
    cli("-m", "workers=1", "dataset=diabetes", "penalty=ridge,lasso", "seed=0,1")
    finished = cli("compare", "report=none")
    assert "one table, 5-fold CV, 2 seeds" in finished.out
    assert "no clear difference" in finished.out


def test_a_sweep_includes_what_it_resumed_and_nothing_else(cli, store):
    cli(*SMALL, "penalty=none,ridge")
    cli(*SMALL, "penalty=ridge,lasso")
    assert sorted(regbench.compare("sweep=last").method) == ["baseline", "lasso", "ridge"]
    assert sorted(regbench.compare().method) == ["baseline", "lasso", "none", "ridge"]
    assert "lasso" in cli(*SMALL, "penalty=ridge,lasso").out
    assert len(list(store.search(SUMMARIES))) == 2


def test_the_last_sweep_is_the_one_last_run_though_it_resumed_every_job(cli, store):
    def last():
        methods = sorted({*regbench.compare("sweep=last").method} - {"baseline"})
        return methods, latest_fit(store, print).data.params["penalty"]

    cli(*SMALL, "penalty=none,ridge")
    cli(*SMALL, "penalty=lasso")
    newer, older = (run.info.run_id for run in summary_runs(store))
    assert last() == (["lasso"], "lasso")
    cli(*SMALL, "penalty=none,ridge")
    assert last() == (["none", "ridge"], "ridge")
    for reading in store, through_client(store):
        assert [run.info.run_id for run in summary_runs(reading)] == [older, newer]
    cli(*SMALL[1:], "penalty=elastic-net")
    assert last() == (["none", "ridge"], "elastic-net")
    cli(*SMALL, "penalty=lasso")
    assert last() == (["lasso"], "lasso")
    cli(*SMALL, "penalty=adaptive-lasso")
    store.client.delete_run(summary_runs(store)[0].info.run_id)  # as if it had been interrupted
    assert last() == (["adaptive-lasso"], "adaptive-lasso")


def test_plain_compare_has_the_latest_finding_of_a_study(cli, store, workdir):
    for seeds in "seed=0,1", "seed=0,1,2":
        cli("study=zou-hastie", "workers=1", "dataset.example=1", seeds)
    study = read_summary(store, "last")
    cli(*SMALL, "penalty=ridge,lasso")
    assert cli("compare").out.count(study.finding.sentences[0]) == 1
    page = (workdir / "regbench-report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 1
    assert base64.b64encode(study.finding.figure).decode() in page
    assert study.finding.title not in cli("compare", "sweep=last", "report=none").out
    store.delete_runs(study.members)
    assert study.finding.title not in cli("compare", "report=none").out


def test_an_interrupted_sweep_has_no_summary_and_is_still_compared(cli, store):
    cli(*SMALL, "penalty=ridge,lasso")
    store.client.delete_run(next(store.search(SUMMARIES)).info.run_id)
    assert sorted(regbench.compare("sweep=last").method) == ["baseline", "lasso", "ridge"]


def test_every_run_counts_past_a_page_and_other_runs_do_not(store):
    store.write_run(RunRecord("a colleague's", metrics={"cv_mse": 0}))
    params = {"dataset": "sparse", "penalty": "lasso", "solver": "auto", "cv": "loo"}
    tags = {names.KIND: "fit", names.CONVERGED: "true"}
    for seed in range(260):
        store.write_run(RunRecord("fit", {**params, "seed": str(seed)}, {"cv_mse": seed}, tags))
    (row,) = regbench.compare().itertuples()
    assert (row.seeds, row.cv_mse) == (260, 129.5)
    assert len(experiment_runs(through_client(store))) == 260  # as from a server


def test_a_local_store_reads_as_it_does_through_mlflows_client(cli, store):
    cli(*SMALL, "penalty=none,ridge,lasso")
    cli(*SMALL, "penalty=lasso,elastic-net", "tracking.experiment=other")
    cli(*SMALL, "penalty=lasso,elastic-net")
    *_, second, oldest = store.search(FITS)
    store.client.delete_run(oldest.info.run_id)
    store.client.set_terminated(second.info.run_id, "FAILED")
    summary = read_summary(store, "last")

    def read(store):
        return [
            [(r.run_id, r.params, r.metrics, r.converged, r.digest, r.folds()) for r in runs]
            for runs in (experiment_runs(store), sweep_runs(store, summary.sweep, summary.members))
        ]

    assert [len(runs) for runs in read(store)] == [2, 2]
    assert read(store) == read(through_client(store))


def test_the_report_stands_alone_and_keeps_users_text(cli, store, workdir):
    X = np.random.default_rng(0).normal(size=(40, 3))
    table, target = workdir / "a&b.csv", "<img src=x> [a](b)"
    header = f"<script>,$x^$,{target}"
    np.savetxt(table, X + X[:, :1], delimiter=",", header=header, comments="")
    data = ("dataset=file", "dataset.path=a&b.csv", f"dataset.target={target}")
    cli("-m", "workers=1", *data, "penalty=lasso", "solver=auto,gd", "solver.epochs=2")
    cli("-m", "workers=1", *data, "penalty=ridge", "lambda=0.01,0.1,1")
    assert "Wrote regbench-report.html" in cli("compare").out

    page = (workdir / "regbench-report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<script" not in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', page))
    charts = dict(re.findall(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)"', page))
    assert list(charts) == [
        "Error against sparsity",
        "Error along λ",
        "Cross-validation curves",
        "Solver convergence",
        "lasso solver=auto",
        "lasso solver=gd (not converged)",
    ]
    path = base64.b64decode(charts["lasso solver=auto"]).decode()
    assert "&lt;script&gt;" in path
    assert "$x^$" in path
    assert "Coefficients of lasso solver=auto" in page
    assert '<th scope="row">&lt;script&gt;</th>' in page
    assert cli("compare").status == 0  # its own report may be replaced


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no finished runs"),
        (["sweep=last"], "has no sweep"),
        (["sweep=abc123"], "no finished runs of sweep abc123"),
        (["sweep=x' OR 'a'='a"], "not the id of a sweep"),
        (["swep=last"], "Did you mean 'sweep'"),
        (["output=xml"], "Unknown output"),
        (["csv=houses.csv"], "houses.csv exists"),
        (["report=mlflow.db"], "mlflow.db exists"),
        (["report=missing/report.html"], "folder that exists"),
        (["report=same", "csv=./same"], "same file"),
        (["tracking.experiment=regbenhc"], "Did you mean 'regbench'"),
    ],
)
def test_refusals(cli, store, workdir, words, cause):
    (workdir / "houses.csv").write_text("rooms,price\n")
    finished = cli("compare", *words)
    assert (finished.status, finished.out) == (2, "")
    assert cause in finished.err
    assert (workdir / "houses.csv").read_text() == "rooms,price\n"

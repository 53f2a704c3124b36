"""`regbench ui`, as a real process, and its dashboard in a real browser."""

import re
import shutil
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from regbench.tracking.dashboard import CLASSIFICATION, REGRESSION, install_dashboard, recent_views

SWEEP = ("-m", "workers=1", "dataset=sparse", "dataset.n_features=20")


@pytest.fixture
def page():
    api = pytest.importorskip("playwright.sync_api", reason="The browser test needs playwright.")
    with api.sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        chromium = found or playwright.chromium.executable_path
        if not Path(chromium).exists():
            pytest.skip("The browser test needs Chromium: run `playwright install chromium`.")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 2200, "height": 1800})
        page.set_default_timeout(120_000)
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        yield page


def test_the_printed_link_opens_the_runs_and_charts(cli, start, page):
    cli(*SWEEP, "penalty=none,ridge,lasso")
    ui = start("ui", "port=0")
    try:
        link = ui.stdout.readline().strip()
        family = psutil.Process(ui.pid).children(recursive=True)
        assert len(family) <= 2
        listeners = [c for p in family for c in p.net_connections() if c.status == "LISTEN"]
        assert {listener.laddr.ip for listener in listeners} == {"127.0.0.1"}

        page.goto(link)
        page.get_by_text("sparsity vs. cv_mse").wait_for()
        # The first two charts have a line for each penalty that has a λ, over a log axis.
        page.wait_for_function(
            """() => {
                const charts = [...document.querySelectorAll('.js-plotly-plot')].slice(0, 2);
                return charts.length == 2 && charts.every(chart =>
                    chart.layout?.xaxis.type == 'log'
                    && new Set(chart.data.filter(d => d.x.length > 10).map(d => d.name)).size == 2);
            }"""
        )
        runs = page.get_by_role("link", name=re.compile(" on sparse$"))
        assert [name.split()[0] for name in runs.all_inner_texts()] == ["lasso", "ridge", "none"]

        page.goto(link.replace("CHART", "TABLE"))
        for column in ("cv_mse", "n_nonzero", "penalty", "regbench.converged"):
            page.get_by_role("columnheader", name=column).first.wait_for()
    finally:
        ui.terminate()
        ui.wait(30)
    assert ui.returncode == 0
    assert not psutil.wait_procs(family, timeout=10)[1]


def test_the_view_suits_the_newest_fit(cli, store):
    cli(*SWEEP, "penalty=lasso", "lambda=0.1")
    assert recent_views(store.client, store.experiment_id) == [REGRESSION]
    cli(*SWEEP, "penalty=lasso", "lambda=0.1", "dataset.task=classification")
    assert recent_views(store.client, store.experiment_id)[0] == CLASSIFICATION


def test_each_dataset_gets_a_view_of_its_own_runs(cli, store, workdir):
    (workdir / "it's.csv").write_text("x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(20)))
    cli("-m", "workers=1", "dataset=sparse,sparse-matrix", "dataset.n_features=50", "lambda=0.1")
    cli("-m", "workers=1", "dataset=file", "dataset.path=it's.csv", "dataset.target=y")
    _, *views = recent_views(store.client, store.experiment_id)
    found = {v.name: [run.data.params["dataset"] for run in store.search(v.only)] for v in views}
    assert found == {"it's.csv": ["file"], "sparse": ["sparse"], "sparse-matrix": ["sparse-matrix"]}


def test_the_users_own_description_stays(store):
    store.client.set_experiment_tag(store.experiment_id, "mlflow.note.content", "Mine.")
    install_dashboard(store.client, store.experiment_id)
    assert store.client.get_experiment(store.experiment_id).tags["mlflow.note.content"] == "Mine."


@pytest.mark.parametrize("port", ["http", "-1", "70000", "taken"])
def test_a_port_that_cannot_be_had_is_refused(cli, store, port):
    with socket.create_server(("127.0.0.1", 0)) as other:
        finished = cli("ui", f"port={other.getsockname()[1] if port == 'taken' else port}")
    assert (finished.status, finished.out) == (2, "")
    assert "port" in finished.err


def test_a_deleted_experiment_is_explained(cli, store):
    store.client.delete_experiment(store.experiment_id)
    finished = cli("ui")
    assert finished.status == 2
    assert "was deleted" in finished.err

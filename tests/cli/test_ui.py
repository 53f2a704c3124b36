"""`regbench ui`, as a real process, and its dashboard in a real browser."""

import re
import shutil
import socket
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
import requests

import regbench

SMALL = ("-m", "workers=1", "dataset.n_features=12", "dataset.n_samples=40")
METHODS = (*SMALL, "dataset=multicollinear,sparse", "penalty=none,ridge,lasso", "seed=range(18)")
SOLVERS = (*SMALL, "penalty=lasso", "lambda=0.3", "solver=auto,cd,gd,sgd,sklearn")
FILE = "it's <b>2024 & co.csv"
PLOTS = "[...document.querySelectorAll('.js-plotly-plot')].filter(plot => plot.data?.length)"


@pytest.fixture
def page():
    api = pytest.importorskip("playwright.sync_api", reason="The browser test needs playwright.")
    with api.sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        chromium = found or playwright.chromium.executable_path
        if not Path(chromium).exists():
            pytest.skip("The browser test needs Chromium: run `playwright install chromium`.")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        yield page


@pytest.fixture
def ui(start):
    """Start it, and give its link. It has to end cleanly, having listened on loopback alone."""
    started = []

    def run():
        started.append(start("ui", "port=0"))
        return started[0].stdout.readline().strip()

    yield run
    (process,) = started
    own = psutil.Process(process.pid)
    assert not own.children()
    assert {c.laddr.ip for c in own.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    process.terminate()
    assert process.wait(30) == 0
    assert "Traceback" not in process.stderr.read()


def write_tables(workdir):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["small", "large", "<i>none</i>"])
    table["y"] = 0.3 * table.small + table.large + 0.1 * rng.normal(size=60)
    table.to_csv(workdir / "plain.csv", index=False)
    table = table.assign(y=1e5 * table.y, sold=np.where(rng.random(60) < 0.5, "yes", "no"))
    table.to_csv(workdir / FILE, index=False)


def listed(page, first):
    """The names in MLflow's list of runs, from the top, once it shows this one."""
    links = page.locator("#root .ag-root .ag-cell a")
    links.filter(has_text=first).first.wait_for()
    places = sorted((link.bounding_box()["y"], link.inner_text()) for link in links.all())
    return [name for _, name in places]


def plots(page, count=2):
    page.wait_for_function(f"{PLOTS}.length >= {count}")
    fields = "({ x: [...d.x], name: d.name, names: d.names, colour: d.marker?.color })"
    return page.evaluate(f"{PLOTS}.map(plot => plot.data.map(d => {fields}))")


def assert_shows(page, board, loss="cv_mse"):
    """The list and the first chart are this leaderboard, as `compare` gives it."""
    names = listed(page, f"★ {board.method.iloc[0]}")
    assert [re.sub(r"^[★≈?] ", "", name) for name in names] == list(board.method)
    (bars,) = plots(page)[0]
    assert dict(zip(bars["names"], bars["x"], strict=True)) == pytest.approx(
        dict(zip(names, board[loss], strict=True))
    )


def open_view(page, title):
    tab = page.locator("#regbench nav").get_by_role("link", name=title, exact=True)
    with page.expect_event("load"):
        tab.click()


def test_the_dashboard_gives_the_verdict_on_a_mixed_store(cli, ui, page, workdir):
    write_tables(workdir)
    for path, target in ("plain.csv", "y"), (FILE, "y"), (FILE, "sold"):
        cli("dataset=file", f"dataset.path={path}", f"dataset.target={target}", "penalty=lasso")
    study = cli("study=bias-variance", "workers=1", "seed=range(3)").out
    printed = cli(*METHODS).out  # more runs than the UI loads
    boards = dict(list(regbench.compare("sweep=last").groupby("dataset")))
    bar, link = page.locator("#regbench"), ui()

    # The first visit has the verdict and the means, with nothing in the charts' way.
    page.goto(link)
    assert_shows(page, boards["multicollinear"])
    verdict = bar.locator(".verdict").inner_text()
    assert verdict in printed.partition("\nsparse")[0].splitlines()
    assert not page.get_by_text("viewing a shared view").count()
    second = page.evaluate(f"{PLOTS}[1].getBoundingClientRect().toJSON()")
    assert second["bottom"] < 720
    assert second["right"] > 1150  # the Assistant's panel would take a third of the width

    # Another dataset is a click away, and stays through Reload and through Back from a run.
    open_view(page, "sparse")
    page.reload()
    assert_shows(page, boards["sparse"])
    page.locator("#root .ag-root").get_by_role("link", name="lasso").click()
    for figure in "Cross-validation", "Coefficient path":
        page.get_by_role("img", name=figure).wait_for()
    page.get_by_role("link", name="seed 7", exact=True).click()
    page.get_by_role("heading", name="seed=7").wait_for()
    shown = page.locator(".coefficients tbody td:nth-of-type(2)").all_text_contents()
    (run,) = (
        one
        for one in cli(*METHODS, "output=json").runs
        if [one["params"][key] for key in ("dataset", "penalty", "seed")]
        == ["sparse", "lasso", "7"]
    )
    sizes = [abs(float(cell)) for cell in shown]
    assert (len(sizes), sizes) == (run["metrics"]["n_nonzero"], sorted(sizes, reverse=True))
    page.go_back()
    page.go_back()
    assert_shows(page, boards["sparse"])

    # MLflow's table has the leaderboard's own cells.
    bar.get_by_role("link", name="Table").click()
    page.get_by_role("columnheader", name="vs best").first.wait_for()
    for heading in "MSE", "vs best":
        cells = page.locator(f'.ag-cell[col-id="tags.`{heading}`"]').all_inner_texts()
        assert len(cells) == len(boards["sparse"])
        assert all(cell in printed.partition("\nsparse")[2] for cell in cells)

    # Each table and each target has its own view, under its own loss.
    tables = dict(list(regbench.compare().groupby("dataset")))
    for title, loss, other in [
        ("plain.csv target=y", "cv_mse", "log loss"),
        (f"{FILE} target=y", "cv_mse", "log loss"),
        (f"{FILE} target=sold", "cv_log_loss", "MSE"),
    ]:
        open_view(page, title)
        assert sorted(plots(page)[0][0]["x"]) == pytest.approx(sorted(tables[title][loss]))
        assert not page.get_by_text(f"mean {other}").count()

    # A study has its finding and its figure.
    bar.get_by_role("link", name=study.strip().partition("\n")[0]).click()
    page.wait_for_function("document.querySelector('#regbench img')?.naturalWidth > 500")
    assert bar.locator("p").nth(1).inner_text() in study

    # A later sweep comes first. Every name in a legend has a line, and each line its own colour.
    cli(*SOLVERS)
    page.goto(link)
    names = listed(page, "! sgd (not converged)")
    assert names[-2:] == ["! sgd (not converged)", "baseline"]
    assert "Not converged, so unable to win: sgd" in bar.inner_text()
    page.wait_for_function(f"{PLOTS}[0]?.data.filter(line => line.x.length > 1).length == 12")
    lines = plots(page)[0][::2]  # MLflow draws each twice, for its smoothing
    assert sorted(line["name"] for line in lines) == sorted(names)
    assert len({line["colour"] for line in lines}) == len(names)
    assert sum(len(line["x"]) > 2 for line in lines) == 3

    # On a phone, the leaderboard stands in the bar.
    page.set_viewport_size({"width": 390, "height": 720})
    assert bar.locator("td a").all_inner_texts() == names
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    # MLflow alone, as on a team's server: the description has the verdicts, and links to the views.
    page.set_viewport_size({"width": 1800, "height": 1200})
    page.evaluate("localStorage.clear()")
    plain_page = requests.get(f"{link}static-files/index.html", timeout=60).text
    page.route(link, lambda route: route.fulfill(body=plain_page, content_type="text/html"))
    page.goto("about:blank")
    page.goto(f"{link}#/experiments/1/runs?workflowType=machine_learning")
    paragraph = page.locator("p", has_text=verdict).filter(has_text="multicollinear, sweep")
    page.goto(link + paragraph.locator("a").get_attribute("href"))
    page.reload()
    assert not bar.count()
    assert_shows(page, boards["multicollinear"])


def test_pages_are_drawn_on_demand_and_only_for_this_machine(cli, ui, store, workdir):
    write_tables(workdir)
    words = "dataset=file", f"dataset.path={FILE}", "dataset.target=y", "output=json"
    (run,) = cli(*words, "penalty=ridge", "solver=gd", "solver.epochs=2").runs
    link = ui()

    def get(path, **headers):
        return requests.get(link + path, headers=headers, timeout=120)

    text = get(f"regbench/runs/{run['run_id']}").text
    for figure in "Cross-validation", "Coefficient path", "Convergence", "Held-out predictions":
        assert f'alt="{figure}' in text
    assert "NOT CONVERGED" in text
    assert text.index(">large<") < text.index(">small<")
    assert "&lt;i&gt;none" in text
    for page in text, get("").text, get("regbench/report").text:
        assert "<i>none" not in page
        assert "<b>2024" not in page
    assert get(f"regbench/runs/{'0' * 32}").status_code == 404
    assert get("regbench/report?sweep=x'y").status_code == 404
    assert get(f"regbench/runs/{run['run_id']}", Host="example.org").status_code == 403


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

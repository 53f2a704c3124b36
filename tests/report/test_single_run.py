"""What one run shows: its summary, its figures and coefficients.csv."""

import csv
import io
import re
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.image import imread

from regbench.data.synthetic import Synthetic
from regbench.job import Job, PenaltySpec, SolverSpec
from regbench.report.coefficients import coefficients_csv
from regbench.report.figures import fits
from regbench.report.figures.canvas import figure_style, image_bytes, single_axes
from regbench.report.run_figures import run_figures
from regbench.report.run_summary import print_run_summary
from regbench.report.text import number, with_error
from regbench.runner import run_job

DATA = Synthetic(
    n_samples=90, n_features=6, n_informative=3, snr=5, correlation=0.3, structure="ar1"
)
AWKWARD = ("=SUM(A1)", r"$\frac$", "[/red]:smile:", "_hidden", "価格", "\x1b[2J")


def fitted(penalty=None, solver=None, names=None, **data):
    job = Job(replace(DATA, **data), penalty or PenaltySpec("lasso"), solver or SolverSpec())
    dataset = job.dataset.load(0)
    if names:
        dataset = replace(dataset, schema=replace(dataset.schema, feature_names=names))
    return run_job(job, dataset)


@pytest.fixture
def summary(capsys):
    def printed(result):
        print_run_summary(result, "trial", ["Browse: regbench ui"])
        return capsys.readouterr().out

    return printed


def test_the_summary_of_a_regression(summary):
    result = fitted()
    metrics, text = result.metrics, summary(result)
    assert f"{with_error(metrics['cv_mse'], metrics['cv_mse_se'])} held out" in text
    assert f"{number(metrics['train_mse'])} in training" in text
    assert f"{metrics['lambda']:.6g} by the min rule" in text
    assert f"3 of 3 true features found, {metrics['n_nonzero'] - 3:.0f} false" in text
    assert number(result.model.coef[0, 0]) in text
    assert "nested" in text
    assert "NOT CONVERGED" not in text
    assert text.endswith("Browse: regbench ui\n")


@pytest.mark.parametrize(
    ("penalty", "priors"),
    [
        ("none", []),
        ("ridge", ["Gaussian"]),
        ("lasso", ["Laplace"]),
        ("elastic-net", ["Gaussian", "Laplace"]),
    ],
)
def test_the_prior_follows_the_penalty(summary, penalty, priors):
    text = summary(fitted(PenaltySpec(penalty)))
    assert [prior for prior in ("Gaussian", "Laplace") if prior in text] == priors


@pytest.mark.parametrize(("n_classes", "labelled"), [(2, ["1"]), (3, ["0", "1", "2"])])
def test_classes(summary, n_classes, labelled):
    result = fitted(task="classification", n_classes=n_classes)
    text = summary(result)
    assert f"accuracy {number(result.metrics['cv_accuracy'], 3)}" in text
    assert "MSE" not in text
    rows = list(csv.DictReader(io.StringIO(coefficients_csv(result))))
    assert [row["class"] for row in rows] == [label for label in labelled for _ in range(7)]
    assert "coefficient_path.png" in run_figures(result)


def test_an_unconverged_fit_is_marked_and_explained(summary):
    result = fitted(PenaltySpec("ridge", (0.1,)), SolverSpec("gd", options={"epochs": 2}))
    text = summary(result)
    assert "NOT CONVERGED" in text
    assert f"Note: {result.notes[0]}" in text
    assert set(run_figures(result)) == {"estimated_vs_true.png", "convergence.png"}


def test_the_blend_and_the_stable_features_are_named(summary):
    data = replace(DATA, n_samples=200, n_features=40, pattern="spaced")
    result = run_job(Job(data, PenaltySpec("relaxed-lasso"), stability=True), data.load(0))
    text = summary(result)
    assert f"{result.metrics['relax']:.0%} lasso" in text
    assert set(re.findall(r"x\d+", re.search("Stable.*", text)[0])) == {"x1", "x21", "x40"}


def test_a_fit_with_no_features(summary):
    result = fitted(PenaltySpec("lasso", (100.0, 200.0)))
    assert "0 of 6 features" in summary(result)
    assert "coefficient_path.png" in run_figures(result)


def test_coefficients_keep_every_digit():
    result = fitted(PenaltySpec("ridge"))
    intercept, *rows = csv.DictReader(io.StringIO(coefficients_csv(result)))
    assert float(intercept["coefficient"]) == result.model.intercept[0]
    for column, values in {"coefficient": result.model.coef, **result.coefficient_details}.items():
        assert [float(row[column]) for row in rows] == values[0].tolist()


def test_figures_are_pictures_and_leave_matplotlib_as_it_was():
    before = dict(mpl.rcParams)
    figures = run_figures(fitted(PenaltySpec("lasso", (0.0, 0.01, 0.1))))
    assert list(figures) == ["cv_curve.png", "coefficient_path.png", "estimated_vs_true.png"]
    assert all(imread(io.BytesIO(png)).std() > 0.01 for png in figures.values())
    assert dict(mpl.rcParams) == before


def test_the_cv_curve_marks_both_choices():
    result = fitted()
    marks = {rule: result.metrics[f"lambda_{rule}"] for rule in ("min", "1se")}
    fits.draw_cv_curve(axes := single_axes("a test"), result.path, marks, "MSE")
    curve, _, *marked = axes.lines
    assert [line.get_xdata()[0] for line in marked] == list(marks.values())
    assert curve.get_xdata()[np.argmin(curve.get_ydata())] == marks["min"]


def test_the_path_counts_its_non_zeros_along_the_top():
    result = fitted()
    fits.draw_coefficient_path(axes := single_axes("a test"), result.path, result.metrics["lambda"])
    counts = dict(zip(result.path.lambdas, map(np.count_nonzero, result.path.coefs), strict=True))
    shown = [int(label.get_text()) for label in axes.get_xticklabels(minor=True)]
    assert shown == [counts[lam] for lam in axes.get_xticks(minor=True)]
    assert {0, 3, 6} <= set(shown)


def test_long_names_stay_apart_in_the_terminal_and_the_legend(summary):
    years = [str(year) for year in range(2020, 2026)]
    names = [f"Consolidated net revenue of {year} in millions of US dollars" for year in years]
    result = fitted(PenaltySpec("ridge"), names=tuple(names))
    fits.draw_coefficient_path(axes := single_axes("a test"), result.path, result.metrics["lambda"])
    legend = " ".join(label.get_text() for label in axes.get_legend().get_texts())
    for text in summary(result), legend:
        assert sorted(re.findall(r"[ …](202\d) ", text)) == years


@pytest.mark.filterwarnings("error")
def test_column_names_stay_text(summary):
    result = fitted(PenaltySpec("ridge"), names=AWKWARD)
    shown = [*AWKWARD[:-1], "\\x1b[2J"]
    with figure_style():
        fits.draw_coefficient_path(
            axes := single_axes("a test"), result.path, result.metrics["lambda"]
        )
        picture = image_bytes(axes, "svg").decode()
    text = summary(result)
    assert [name for name in shown if name in text and name in picture] == shown
    assert "\n'=SUM(A1)," in coefficients_csv(result)
    assert run_figures(result)

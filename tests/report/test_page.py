"""The report's charts and its list of coefficients."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from regbench.report.coefficient_list import MOST_LISTED, winners_coefficients
from regbench.report.figures import boards
from regbench.report.figures.canvas import figure_style, single_axes
from regbench.report.figures.legends import legend_below
from regbench.report.page import comparison_page
from regbench.report.palette import method_colours
from regbench.report.runs import StoredCoefficients
from regbench.tracking.artifacts import read_coefficients
from tests.report.chosen_runs import board_of, run


def with_coefficients(finished, standardized, classes=(), **more):
    names = [f"<b>feature {j}" for j in range(standardized.shape[1])]
    columns = {"standardized": standardized, "selection_frequency": np.ones_like(standardized)}
    columns["coefficient"] = standardized * np.arange(1, len(names) + 1) ** 3
    stored = StoredCoefficients(names, classes, 1000, columns | more)
    return replace(finished, coefficients=lambda: stored)


def test_the_largest_of_many_coefficients_are_listed_with_their_classes():
    sizes = np.random.default_rng(0).normal(size=(3, 100_000))
    sizes[2, 5], sizes[0, 7], rows = -9, 8, np.full_like(sizes, np.nan)
    rows[:, 7] = 2
    board = board_of([with_coefficients(run("ridge", 1), sizes, "abc", rows=rows)])
    listed = winners_coefficients(board)
    assert [(row.feature, row.class_name, row.is_rare) for row in listed.rows[:2]] == [
        ("<b>feature 5", "c", False),
        ("<b>feature 7", "a", True),
    ]
    largest = np.sort(np.abs(sizes), axis=None)[::-1][:MOST_LISTED]
    assert [abs(float(row.cells[1])) for row in listed.rows] == pytest.approx(largest, abs=0.005)
    assert "299,800 smaller" in listed.caption
    page = comparison_page([board], "a test", lambda *_: [])
    assert (page.count("&lt;b&gt;feature"), len(page) < 100_000) == (MOST_LISTED, True)


def test_an_outside_model_has_no_coefficients():
    outside = run("lasso", 1, params={"model": "neighbors"})
    del outside.params["penalty"]
    outside = replace(outside, coefficients=lambda: pytest.fail("it stores none"))
    assert winners_coefficients(board_of([outside])) is None
    linear = with_coefficients(run("lasso", 2), np.zeros((1, 4)))
    listed = winners_coefficients(board_of([outside, linear]))
    assert (listed.title, listed.rows) == ("Coefficients of lasso", ())
    assert "neighbors comes first" in listed.caption


def test_coefficients_of_the_first_release_are_listed():
    folder = Path(__file__).parents[1] / "tracking" / "format1" / "auto"
    store = SimpleNamespace(read_artifact=lambda _, name: (folder / name).read_bytes())
    finished = replace(run("lasso", 1), coefficients=lambda: read_coefficients(store, None))
    assert [
        (row.feature, *row.cells) for row in winners_coefficients(board_of([finished])).rows
    ] == [
        ("area", "1.91", "56.26"),
        ("town=Rye", "20.20", "9.52"),
        ("town=Ely", "-7.85", "-3.70"),
    ]


@pytest.mark.parametrize("label", ["x", "a name of middling length ", "W" * 90, "long words " * 40])
@pytest.mark.parametrize("count", [1, 11])
def test_a_legend_and_a_title_are_whole_and_cover_nothing(label, count):
    with figure_style():
        axes = single_axes(label[:90], (3.8, 2.9))
        axes.set_xlabel("λ")
        legend_below(axes, [(axes.plot([0, k])[0], f"{label}{k}") for k in range(count)])
        axes.figure.draw_without_rendering()
        title = axes.set_title(axes.get_title("left"))
        boxes = [one.get_window_extent() for one in (axes.get_legend(), axes.xaxis.label, title)]
    assert not any(a.overlaps(b) for a, b in combinations([axes.bbox, *boxes], 2))
    assert all(axes.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_methods_at_one_point_all_show_in_their_own_colours(monkeypatch):
    no_curve = SimpleNamespace(lambdas=np.ones(1), cv_loss=np.ones(1))
    board = board_of(
        replace(run(name, [1, 2, 3, 4, 5]), path=lambda: no_curve, history=lambda: None)
        for name in ("lasso", "ridge", "none")
    )
    drawn, colour = [], method_colours([board])
    monkeypatch.setattr(boards, "image_bytes", lambda axes, _: drawn.append(axes))
    boards.board_charts(board, colour)
    rings = [line for line in drawn[0].lines if line.get_marker() == "o"]
    assert {ring.get_color() for ring in rings} == set(colour.values())
    assert {ring.get_markerfacecolor() for ring in rings} == {"none"}
    assert len({ring.get_markersize() for ring in rings}) == 3

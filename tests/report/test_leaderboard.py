"""Leaderboards, their verdicts and their renderings, on runs with chosen losses."""

import csv
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import stats

from regbench.report.leaderboard import leaderboards
from regbench.report.page import comparison_page
from regbench.report.sweep_summary import print_leaderboards
from regbench.report.tables import leaderboard_csv
from regbench.report.verdict import headline, remarks, standing, verdict
from tests.report.chosen_runs import board_of, draws, run


def labels(entries):
    return [entry.label for entry in entries]


def test_pairing_finds_a_winner_within_the_standard_errors():
    board = board_of(draws("ridge", 10.5), draws("lasso", 10))
    assert labels(board.ranked) == ["lasso", "ridge"]
    assert board.ranked[0].standard_error == pytest.approx(stats.sem(range(10)), rel=0.05)
    assert board.ranked[1].difference.mean == pytest.approx(0.5, abs=0.05)
    assert verdict(board).startswith("lasso wins")


def test_a_tie_names_the_sparsest_of_the_tied():
    board = board_of(
        draws("ridge", 10, nonzero=50),
        draws("elastic-net", 10.01, nonzero=20),
        draws("lasso", 12, nonzero=3),
    )
    assert set(labels(board.tied)) == {"ridge", "elastic-net"}
    assert "no clear difference" in verdict(board)
    assert "elastic-net is the sparsest" in verdict(board)


def test_a_tie_of_many_long_names_is_counted():
    board = board_of(*(draws(f"a-penalty-with-a-long-name-{letter}", 10) for letter in "abcde"))
    assert f"between {board.best.name} and 4 others; they are equally sparse" in verdict(board)


def test_sparsest_is_not_said_of_a_tie():
    board = board_of(
        draws("ridge", 10, nonzero=50),
        draws("elastic-net", 10.01, nonzero=20.04),
        draws("lasso", 10.01, nonzero=20),
    )
    assert "sparsest" not in verdict(board)
    assert "are equally sparse, with 20 non-zero" in verdict(board)


@pytest.mark.parametrize(
    ("gains", "opening", "standings"),
    [
        ([-0.1] * 10, "Nothing beats the baseline", ["tied", "best"]),
        ([0.5, -0.4] * 5, "Nothing clearly beats the baseline", ["tied", "tied"]),
        ([0.5, 0.4] * 5, "lasso has no rival", ["best", "worse"]),
        ([1e4] + [1] * 9, "lasso has no rival", ["best", "uncertain"]),
    ],
)
def test_the_baseline_is_in_the_paired_test(gains, opening, standings):
    runs = draws("lasso", 10)
    own = np.array([one.metrics["cv_mse"] for one in runs])
    for one, error in zip(runs, own + gains, strict=True):
        one.metrics["baseline_mse"] = error
    board = board_of(runs)
    assert board.baseline.error == pytest.approx(np.mean(own + gains))
    assert board.baseline.difference.p_value == pytest.approx(
        stats.ttest_rel(own + gains, own).pvalue, abs=1e-9
    )
    assert verdict(board).startswith(opening)
    assert [standing(board, entry) for entry in (board.best, board.baseline)] == standings


@pytest.mark.parametrize(
    ("params", "advice"),
    [
        ({"solver": "auto"}, "Raise solver.tol."),
        ({"solver": "cd"}, "Use solver=auto."),
        ({"solver": "gd", "solver.epochs": "9"}, "Raise solver.epochs, or use solver=auto."),
    ],
)
def test_advice_suits_the_solver_that_failed(params, advice):
    board = board_of([run("lasso", 1, converged=False, params=params)])
    assert remarks(board)[0].endswith(f". {advice}")


def test_a_generator_that_ignores_its_seed_gives_no_independent_draws():
    assert not board_of(
        [replace(one, content="same") for one in draws("lasso", 1)]
    ).best.independent


def test_older_runs_on_fixed_rows_are_known_by_their_spectrum():
    def is_independent(spread):
        runs = draws("lasso", 1)
        for one in runs:
            one.metrics.update(rank=3, condition_number=2 + spread * one.seed)
        return board_of(runs).best.independent

    assert (is_independent(1e-15), is_independent(0.1)) == (False, True)


def test_a_method_that_blows_up_on_one_draw_is_not_offered_as_a_tie(capsys):
    wild = [*draws("none", 11, seeds=range(9), nonzero=1), run("none", 1e7, seed=9, nonzero=1)]
    board = board_of(draws("ridge", 10), wild)
    assert not board.ranked[1].difference.clear
    assert (labels(board.tied), labels(board.uncertain)) == (["ridge"], ["none"])
    assert verdict(board).startswith("ridge leads: its MSE is over 99% below that of unpenalized")
    print_leaderboards([board])
    assert "too erratic for a clear difference: unpenalized" in capsys.readouterr().out


def test_a_long_list_is_named_by_its_ends_unless_that_would_merge_two():
    def names(*lists):
        return labels(board_of([run("ridge", 1, params={"lambda": one}) for one in lists]).ranked)

    assert names("[1, 2, 3, 4]", "[1, 2, 3]") == ["ridge λ=[1, 2, 3]", "ridge λ=[1, …, 4]"]
    assert names("[1, 2, 3, 9]", "[1, 5, 6, 9]") == ["ridge λ=[1, 2, 3, 9]", "ridge λ=[1, 5, 6, 9]"]


@pytest.mark.parametrize(
    ("other", "title"),
    [
        ({"params": {"dataset": "multicollinear"}}, "multicollinear"),
        ({"params": {"dataset.snr": "0.5"}}, "sparse snr=0.5"),
        ({"params": {"cv.folds": "10"}}, "sparse cv.folds=10"),
        (
            {"params": {"dataset": "file", "dataset.path": "a.csv", "dataset.target": "y"}},
            "a.csv target=y",
        ),
        ({"digest": "0123456789"}, "sparse (content 01234567)"),
    ],
)
def test_other_data_or_folds_get_a_leaderboard_of_their_own(other, title):
    boards = leaderboards([run("lasso", 1), run("ridge", 2, **other)])
    assert {board.title: labels(board.ranked) for board in boards}[title] == ["ridge"]
    assert "nothing to rank" in headline(boards)


def test_methods_are_named_by_what_tells_them_apart():
    gd = {"solver": "gd", "solver.epochs": "1000"}
    board = board_of(
        [run("lasso", 1, params={"cv.rule": "1se"}), run("ridge", 2, params={"cv.rule": "min"})],
        [run("none", 3, params=gd), run("none", 4, params={**gd, "solver.lr": "0.1"})],
    )
    assert labels(board.ranked) == [
        "lasso rule=1se solver=auto",
        "ridge rule=min solver=auto",
        "none solver=gd",
        "none solver=gd lr=0.1",
    ]


def test_reshuffles_of_one_table_are_not_taken_for_new_data():
    # On this table the lasso is a little better under every shuffle, but folds vary far more.
    rng = np.random.default_rng(0)

    def spread():
        return stats.zscore(rng.normal(size=5))

    def board(digest):
        return board_of(
            [run("lasso", 10 + spread(), seed, digest=digest) for seed in range(20)],
            [run("ridge", 10.2 + spread(), seed, digest=digest) for seed in range(20)],
        )

    assert "no clear difference" in verdict(board("table"))
    assert board("table").ranked[0].standard_error == pytest.approx(0.5)
    assert "lasso wins" in verdict(board(None))


@pytest.mark.parametrize("cv", ["predefined", "group"])
def test_seeds_add_nothing_where_they_do_not_change_the_folds(cv):
    def p_value(seeds):
        fixed = {"digest": "table", "params": {"cv": cv}}
        board = board_of(
            [run("lasso", [1, 2, 3, 4, 5], seed, **fixed) for seed in seeds],
            [run("ridge", [2, 2, 4, 4, 7], seed, **fixed) for seed in seeds],
        )
        return board.ranked[1].difference.p_value

    assert p_value(range(8)) == pytest.approx(p_value([0]))


def test_the_newer_run_of_a_job_counts():
    assert board_of([run("lasso", 2), run("lasso", 9)]).ranked[0].error == 2


def test_one_missing_job_costs_every_method_that_seed():
    board = board_of(draws("lasso", 10), draws("none", 12), draws("ridge", 10.5, seeds=range(9)))
    assert labels(board.ranked) == ["lasso", "ridge", "none"]
    assert {entry.seeds for entry in board.ranked} == {frozenset(range(9))}
    assert "Left out: 2 runs" in " ".join(remarks(board))


def test_a_stray_run_on_an_easy_draw_is_not_ranked():
    board = board_of(draws("lasso", 10), draws("ridge", 11), draws("none", 12, seeds=[0]))
    assert (labels(board.ranked), labels(board.unranked)) == (["lasso", "ridge"], ["none"])
    assert len(board.ranked[0].runs) == 10


@pytest.mark.parametrize("error", [5, 1e300])
def test_an_unconverged_fit_never_wins_and_is_marked_everywhere(error, capsys):
    board = board_of(draws("lasso", 10), draws("ridge", 11), draws("none", error, converged=False))
    assert board.best.label == "lasso"
    print_leaderboards([board])
    assert "! none" in capsys.readouterr().out
    assert 'class="badge">not converged' in comparison_page([board], "a test")
    *_, last = csv.DictReader(io.StringIO(leaderboard_csv([board])))
    assert (last["method"], last["converged"]) == ("none", "False")


@pytest.mark.parametrize("key", ["lambda", "penalty.l1_ratio", "penalty.lambda1"])
def test_a_swept_key_is_a_curve_whose_minimum_is_not_ranked(key, capsys):
    errors = {"0.1": 9, "0.05": 9.5, "1": 12}
    swept = [run("elastic-net", error, params={key: value}) for value, error in errors.items()]
    board = board_of(swept, [run("lasso", 10)])
    (curve,) = board.curves
    assert (curve.label, list(curve.points), curve.lowest) == ("elastic-net", [0.05, 0.1, 1], 0.1)
    assert labels(board.ranked) == [board.best.label] == ["lasso"]
    print_leaderboards([board])
    printed = capsys.readouterr().out
    assert "optimistic" in printed
    assert "=[…]" in printed


def test_one_lambda_given_beforehand_is_ranked():
    runs = [run("ridge", 1, params={"lambda": "0.1", "solver": name}) for name in ("svd", "gd")]
    assert labels(board_of(runs).ranked) == ["gd", "svd"]
    assert board_of(runs).model == "ridge λ=0.1"
    assert "equally sparse" in verdict(board_of(runs))


@pytest.mark.parametrize(
    ("other", "shown"), [("0.5", "0.0851123"), ("0.085112345679", "0.085112345678")]
)
def test_long_numbers_are_rounded_unless_that_would_merge_them(other, shown):
    runs = [run("lasso", 1, params={"dataset.snr": snr}) for snr in ("0.085112345678", other)]
    assert leaderboards(runs)[0].title == f"sparse snr={shown}"


def test_the_headline_counts_wins_over_many_datasets():
    runs = [
        one
        for snr, ridge in enumerate([9, 11, 11, 11])
        for penalty, error in [("lasso", 10), ("ridge", ridge)]
        for one in draws(penalty, error, params={"dataset.snr": str(snr)})
    ]
    assert headline(leaderboards(runs)) == "Of 4 datasets, lasso wins on 3 and ridge wins on 1."


@pytest.mark.parametrize(
    ("ridge_errors", "expected"),
    [
        ([11] * 4, "On all 4 datasets, lasso wins."),
        ([11, 10], "On sparse snr=0, lasso wins. On sparse snr=1, lasso and ridge are tied."),
        (
            [11, 11, 9, 10, 10],
            "Of 5 datasets, lasso wins on 2 and ridge wins on 1. On 2, the best methods are tied. "
            "Best or tied for best on 4: lasso.",
        ),
    ],
)
def test_the_headline_sets_ties_apart_from_wins(ridge_errors, expected):
    runs = [
        one
        for snr, ridge in enumerate(ridge_errors)
        for penalty, error in [("lasso", 10), ("ridge", ridge + 0.001)]
        for one in draws(penalty, error, params={"dataset.snr": str(snr)})
    ]
    assert headline(leaderboards(runs)) == expected


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(capsys):
    name = '=1+1 <script>x</script> [bold]:smile:[/x] {{ 7*7 }} "\x1b[2J'
    shown = name.replace("\x1b", "\\x1b")
    params = {"dataset": name, "penalty.factors": name}
    board = board_of([run("lasso", 1, params=params), run("lasso", 2, params={"dataset": name})])
    print_leaderboards([board])
    assert capsys.readouterr().out.count(shown) >= 2
    page = Page(comparison_page([board], name))
    assert "script" not in page.tags
    assert f"lasso factors={shown}" in page.text
    assert next(csv.DictReader(io.StringIO(leaderboard_csv([board]))))["dataset"] == f"'{name}"

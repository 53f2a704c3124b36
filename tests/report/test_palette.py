import random

import pytest

from regbench.report.leaderboard import leaderboards
from regbench.report.palette import PENALTY_COLOURS, colours, method_colours
from tests.report.chosen_runs import run


@pytest.mark.parametrize("seed", range(20))
def test_a_method_has_one_colour_that_no_rival_shares(seed):
    rng = random.Random(seed)
    methods = [(penalty, solver) for penalty in PENALTY_COLOURS for solver in ("auto", "cd", "gd")]
    boards = leaderboards(
        run(penalty, rng.random(), params={"dataset": dataset, "solver": solver})
        for dataset in "abcd"
        for penalty, solver in rng.sample(methods, rng.randint(1, len(methods)))
    )
    colour = method_colours(boards)
    for board in boards:
        assert len({colour[entry.label] for entry in board.entries}) == len(board.entries)


def test_a_method_keeps_its_colour_under_another_name():
    runs = [run(penalty, 1, params={"dataset": "a"}) for penalty in ("ridge", "lasso")]
    runs += [run("lasso", 1, params={"dataset": "b", "solver": name}) for name in ("auto", "cd")]
    colour = method_colours(leaderboards(runs))
    assert colour["auto"] == colour["lasso"] == PENALTY_COLOURS["lasso"] != colour["cd"]


def test_the_points_of_a_curve_have_its_colour():
    boards = leaderboards(run("ridge", 1, params={"lambda": lam}) for lam in ("0.1", "1"))
    assert method_colours(boards) == dict.fromkeys(
        ("ridge", "ridge λ=0.1", "ridge λ=1"), PENALTY_COLOURS["ridge"]
    )


def test_penalties_keep_their_colours_among_many_others():
    colour = colours([*(f"model {k}" for k in range(200)), "lasso"])
    assert (len(set(colour.values())), colour["lasso"]) == (201, PENALTY_COLOURS["lasso"])

"""A leaderboard in words."""

from collections import Counter
from collections.abc import Sequence

from regbench.report.leaderboard import Curve, Entry, Leaderboard
from regbench.report.text import counted, listed, number

_DATASETS_IN_A_SENTENCE = 3


def verdict(board: Leaderboard) -> str:
    if not board.ranked:
        return "Nothing is ranked: " + (
            "these runs form a curve." if board.curves else "no method has a finite score."
        )
    best, *rivals = board.ranked
    if not best.converged:
        return "There is no verdict: no ranked method converged."
    rivals = [entry for entry in rivals if entry.converged]
    if not rivals:
        rival = "converged rival" if board.ranked[1:] else "rival"
        return f"{best.name} has no {rival} to be compared with."
    if len(board.tied) > 1:
        tied = listed([entry.name for entry in board.tied])
        return f"There is no clear difference between {tied}; {_tie_break(board)}."
    runner_up, difference = rivals[0], rivals[0].difference
    assert difference is not None
    percent = 100 * difference.mean / runner_up.error
    return (
        f"{_lead(board)}: its {board.loss_name} is "
        f"{'over 99' if percent > 99 else number(percent, 2)}% below that of {runner_up.name}, "
        f"the runner-up ({_p_value(difference.p_value)})."
    )


def _lead(board: Leaderboard) -> str:
    return f"{board.ranked[0].name} {'leads' if board.uncertain else 'wins'}"


def _tie_break(board: Leaderboard) -> str:
    tied = board.tied
    fewest = min(entry.mean("n_nonzero") for entry in tied)
    sparsest = [entry for entry in tied if entry.mean("n_nonzero") == fewest]
    fastest = min(sparsest, key=lambda entry: entry.mean("fit_seconds"))
    if len(sparsest) == len(tied):
        return f"they are equally sparse, and {fastest.name} is the fastest"
    return f"{fastest.name} is the sparsest of them, with {number(fewest, 3)} non-zero"


def _p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def headline(boards: Sequence[Leaderboard]) -> str:
    """One sentence for all datasets. It counts winners, and never sets errors side by side."""
    if len(boards) == 1:
        return verdict(boards[0])
    if len(boards) <= _DATASETS_IN_A_SENTENCE:
        return "On " + "; on ".join(f"{board.title}, {_outcome(board)}" for board in boards) + "."
    outcomes = Counter(_outcome(board, brief=True) for board in boards).most_common()
    tally = listed([f"{outcome} on {count}" for outcome, count in outcomes], most=len(outcomes))
    return f"Of {len(boards)} datasets, {tally}."


def _outcome(board: Leaderboard, brief: bool = False) -> str:
    if sum(entry.converged for entry in board.ranked) < 2:
        return "there is nothing to rank"
    if len(board.tied) == 1:
        return _lead(board)
    if brief:
        return "there is no clear difference at the top"
    return f"there is no clear difference between {listed([e.name for e in board.tied], most=4)}"


def standing(board: Leaderboard, entry: Entry) -> str:
    """An entry's place in a word or two."""
    if not entry.converged:
        return "not converged"
    members = {
        "best": board.ranked[:1],
        "tied": board.tied,
        "uncertain": board.uncertain,
        "worse": board.ranked,
        "optimistic": [curve.points[curve.lowest] for curve in board.curves],
    }
    return next((word for word in members if entry in members[word]), "not ranked")


def basis(board: Leaderboard) -> str:
    """What the evidence is: how many draws, or which folds."""
    entry = board.best or board.entries[0]
    params, seeds = entry.runs[0].params, len(entry.runs)
    folds = f"{params['cv.folds']}-fold" if params["cv"] == "kfold" else params["cv"]
    if params.get("cv.repeats", "1") != "1":
        folds += f" × {params['cv.repeats']}"
    evidence = f"one table, {folds} CV, {counted(seeds, 'seed')}"
    if entry.independent:
        evidence = f"{seeds:,} independent draws, {folds} CV"
    return f"solvers of {board.model}; {evidence}" if board.model else evidence


def remarks(board: Leaderboard) -> list[str]:
    """What a reader must know before trusting the table."""
    found = []
    if failed := [entry.name for entry in board.entries if not entry.converged]:
        found.append(
            f"Not converged, so unable to win: {listed(failed)}. "
            "Raise solver.epochs, lower solver.lr, or use solver=auto."
        )
    if erratic := [entry.name for entry in board.uncertain]:
        found.append(
            f"Over twice the best {board.loss_name}, but too erratic for a clear difference: "
            f"{listed(erratic)}."
        )
    if apart := [entry.name for entry in board.unranked if entry.converged]:
        found.append(f"Not ranked, for lack of seeds that the others ran on: {listed(apart)}.")
    if board.runs_left_out:
        found.append(
            f"Left out: {counted(board.runs_left_out, 'run')} on seeds that other methods lack."
        )
    return found + list(dict.fromkeys(map(_optimism, board.curves)))


def _optimism(curve: Curve) -> str:
    advice = "lambda" if curve.key.startswith("penalty.lambda") else curve.key
    return (
        f"The lowest point along {curve.key} is optimistic, and is not ranked: it was picked on "
        f"the rows that score it. For an honest score, tune over a list: {advice}=[…]."
    )

"""A leaderboard in words."""

import math
from collections import Counter
from collections.abc import Sequence

from regbench.evaluation.comparison import is_lower
from regbench.report.columns import mean_counts
from regbench.report.entries import Entry, ValidationCurve
from regbench.report.leaderboard import Leaderboard
from regbench.report.text import counted, lead_in_words, listed, p_value

# Of each standing that has one. A log file has no colours.
MARKS = {"best": "★", "tied": "≈", "uncertain": "?", "not converged": "!", "optimistic": "↓"}

# More of any of these would be hard to read, so outcomes are then only counted.
_DATASETS_IN_A_SENTENCE = 3
_LETTERS_IN_A_SENTENCE = 200
_LETTERS_IN_A_LIST = 100
_WINNERS_NAMED = 3

_NO_WINNER = "nothing clearly beats the baseline"
_NO_RIVALS = "there is nothing to rank"
_TIE = "the best methods are tied"


def verdict(board: Leaderboard) -> str:
    if not board.ranked:
        return "Nothing is ranked: " + (
            "these runs form a curve." if board.curves else "no method has a finite score."
        )
    best, *rivals = board.ranked
    if not best.converged:
        return "There is no verdict: no ranked method converged."
    if not board.has_winner:
        return _no_winner(board)
    rivals = [entry for entry in rivals if entry.converged]
    if not rivals:
        rival = "converged rival" if board.ranked[1:] else "rival"
        among_methods = f"{best.name} has no {rival} to be compared with."
    elif len(board.tied) > 1:
        tied = _named(board.tied)
        among_methods = f"There is no clear difference between {tied}; {_tie_break(board)}."
    else:
        margin = margin_over(rivals[0], f"{rivals[0].name}, the runner-up")
        among_methods = f"{_lead(board)}: its {board.metric.label} is {margin}."
    if not (board.baseline and board.baseline.difference):
        return among_methods
    doubt = "" if board.beats_baseline else ", but too erratic for a clear difference"
    margin = margin_over(board.baseline, "the baseline")
    return f"{among_methods} The best {board.metric.label} is {margin}{doubt}."


def _named(entries: Sequence[Entry]) -> str:
    """Fewer of them where their names are long. The table marks them all."""
    names = [entry.name for entry in entries]
    return listed(names) if len(listed(names)) <= _LETTERS_IN_A_LIST else listed(names, most=2)


def _no_winner(board: Leaderboard) -> str:
    assert board.baseline
    best = board.ranked[0]
    if not is_lower(best.error, board.baseline.error):
        if board.cautions:  # an outlier can hide what the features are worth
            return "Nothing beats the baseline on the data as it stands. Read the notes on it."
        return "Nothing beats the baseline: using no feature at all predicts as well."
    return (
        f"Nothing clearly beats the baseline. The {board.metric.label} of {best.name} is "
        f"{margin_over(board.baseline, 'the baseline')}, which may be chance."
    )


def margin_over(other: Entry, name: str) -> str:
    """How far the best is ahead of another."""
    assert other.difference
    lead = lead_in_words(other.metric, other.difference.mean, other.error)
    return f"{lead} that of {name} ({p_value(other.difference.p_value)})"


def _lead(board: Leaderboard) -> str:
    return f"{board.ranked[0].name} {'leads' if board.uncertain else 'wins'}"


def _tie_break(board: Leaderboard) -> str:
    if not (tied := [entry for entry in board.tied if entry.is_linear]):
        return f"{min(board.tied, key=lambda entry: entry.mean('fit_seconds')).name} is the fastest"
    least = round(min(entry.mean("n_nonzero") for entry in tied), 1)  # as the table shows it
    sparsest = [entry for entry in tied if round(entry.mean("n_nonzero"), 1) == least]
    (fewest,) = mean_counts([least])
    fastest = min(sparsest, key=lambda entry: entry.mean("fit_seconds"))
    if len(sparsest) == len(board.tied):
        return f"they are equally sparse, and {fastest.name} is the fastest"
    if len(sparsest) > 1:
        return f"{_named(sparsest)} are equally sparse, with {fewest} non-zero"
    return f"{fastest.name} is the sparsest of them, with {fewest} non-zero"


def headline(boards: Sequence[Leaderboard]) -> str:
    """The verdict on all datasets. It counts winners, and never sets errors side by side."""
    if len(boards) == 1:
        return verdict(boards[0])
    if len(boards) <= _DATASETS_IN_A_SENTENCE:
        sentence = " ".join(f"On {board.title}, {outcome(board)}." for board in boards)
        if len(sentence) <= _LETTERS_IN_A_SENTENCE:
            return sentence
    outcomes = Counter(outcome(board, brief=True) for board in boards)
    if len(outcomes) == 1:
        return f"On all {len(boards)} datasets, {next(iter(outcomes))}.{_steadiest(boards)}"
    undecided = [(one, outcomes.pop(one, 0)) for one in (_TIE, _NO_WINNER, _NO_RIVALS)]
    wins = outcomes.most_common()
    if len(wins) > _WINNERS_NAMED + 1:
        rest = sum(count for _, count in wins[_WINNERS_NAMED:])
        wins[_WINNERS_NAMED:] = [("other methods win", rest)]
    tally = listed([f"{one} on {count}" for one, count in wins]) or "none has a clear winner"
    others = "".join(f" On {count}, {one}." for one, count in undecided if count)
    return f"Of {len(boards)} datasets, {tally}.{others}{_steadiest(boards)}"


def _steadiest(boards: Sequence[Leaderboard]) -> str:
    """Where there are ties, wins alone would hide a method that is seldom behind."""
    outcomes = [(board, outcome(board, brief=True)) for board in boards]
    if all(found != _TIE for _, found in outcomes):
        return ""
    decided = [board for board, found in outcomes if found not in (_NO_WINNER, _NO_RIVALS)]
    if len({frozenset(entry.label for entry in board.ranked) for board in decided}) > 1:
        return ""  # the count would favour whichever was run most
    counts = Counter(entry.name for board in decided for entry in board.tied)
    most = max(counts.values())
    names = [name for name, count in counts.items() if count == most]
    if most < 2 or len(names) > _WINNERS_NAMED:
        return ""
    where = f"all {most}" if most == len(boards) else most
    return f" Best or tied for best on {where}: {listed(names)}."


def outcome(board: Leaderboard, brief: bool = False) -> str:
    """The verdict in a clause."""
    if not board.has_winner:
        return _NO_WINNER
    if sum(entry.converged for entry in board.ranked) < 2:
        return _NO_RIVALS
    if len(board.tied) == 1:
        return _lead(board)
    return _TIE if brief else f"{listed([e.name for e in board.tied], most=4)} are tied"


def standing(board: Leaderboard, entry: Entry) -> str:
    """An entry's place in a word or two."""
    if not entry.converged:
        return "not converged"
    if entry is board.baseline:
        if not board.has_winner:
            return "tied" if is_lower(board.ranked[0].error, entry.error) else "best"
        if entry.difference:
            return "worse" if board.beats_baseline else "uncertain"
    members = {
        "best": board.ranked[:1] if board.has_winner else (),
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
    found = list(board.cautions)
    if failed := [entry for entry in board.entries if not entry.converged]:
        names = listed([entry.name for entry in failed])
        found.append(f"Not converged, so unable to win: {names}. {_remedy(failed)}")
    if board.best and not board.baseline:
        found.append("An earlier release stored these runs, with no baseline. Run them again.")
    if erratic := [entry.name for entry in board.uncertain]:
        found.append(
            f"Over twice the best {board.loss_name}, but too erratic for a clear difference: "
            f"{listed(erratic)}."
        )
    if lost := [e.name for e in board.unranked if e.converged and not math.isfinite(e.error)]:
        found.append(f"Not ranked, since a held-out prediction overflowed: {listed(lost)}.")
    if apart := [e.name for e in board.unranked if e.converged and math.isfinite(e.error)]:
        found.append(f"Not ranked, for lack of seeds that the others ran on: {listed(apart)}.")
    if len({run.test for run in board.tested_runs}) > 1:
        file = board.tested_runs[0].params.get("dataset.test")
        which = f" ({file})" if file else ""
        found.append(
            f"The runs have several test sets. Only the last one's scores are shown{which}."
        )
    if board.runs_left_out:
        found.append(
            f"Left out: {counted(board.runs_left_out, 'run')} on seeds that other methods lack."
        )
    return found + list(dict.fromkeys(map(_optimism, board.curves)))


def cautions(boards: Sequence[Leaderboard]) -> list[str]:
    """For where the leaderboards, which show them, are not shown."""
    return list(
        dict.fromkeys(f"{board.title}: {one}" for board in boards for one in board.cautions)
    )


def _remedy(failed: Sequence[Entry]) -> str:
    all_params = [entry.runs[0].params for entry in failed]
    if any("solver.epochs" in params for params in all_params):
        return "Raise solver.epochs, or use solver=auto."
    is_auto = all(params["solver"] == "auto" for params in all_params)
    return "Raise solver.tol." if is_auto else "Use solver=auto."


def _optimism(curve: ValidationCurve) -> str:
    advice = "lambda" if curve.key.startswith("penalty.lambda") else curve.key
    return (
        f"The lowest point along {curve.key} is optimistic, and is not ranked: it was picked on "
        f"the rows that score it. For an honest score, tune over a list: {advice}=[…]."
    )

"""Which model suits one table: its penalty, its features, and whether boosting does better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from regbench.errors import InputError
from regbench.job import Job
from regbench.report.entries import Entry
from regbench.report.figures.canvas import figure_style, image_bytes, panels, plain_ticks
from regbench.report.labels import shortened_apart
from regbench.report.leaderboard import Leaderboard, leaderboards
from regbench.report.palette import INK, MUTED, PALETTE
from regbench.report.runs import FinishedRun
from regbench.report.studies.base import Finding
from regbench.report.text import lead_in_words, listed, p_value
from regbench.report.verdict import verdict

_MOST_NAMED, _MOST_DRAWN = 5, 12


@dataclass(frozen=True)
class BestModel:
    title: str

    shows_leaderboards = True

    def includes(self, job: Job) -> bool:
        """Trees find curves for themselves, and ridge would keep all of their many terms."""
        is_plain = not job.features or job.features.name == "linear"
        return is_plain or not (job.model or job.penalty.name == "ridge")

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        board, *others = leaderboards(runs)
        if others or not board.ranked:
            raise InputError(
                "This study ranks models on one table, with one target and one way of folding it. "
                "Sweep with -m in place of the study."
            )
        if not (board.has_winner and (stored := board.best_stored) and stored.converged):
            sentences = [verdict(board)]
        else:
            sentences = [*_findings(board, stored)]
        with figure_style():
            return Finding(self.title, tuple(sentences), image_bytes(_drawn(board), "png"))


def _findings(board: Leaderboard, stored: Entry) -> Iterator[str]:
    run, best, is_first = stored.runs[0], board.ranked[0], stored is board.ranked[0]
    yield (
        f"The best {'model' if is_first else 'stored model'} is {stored.name}, with "
        f"{stored.mean('n_nonzero'):,.0f} non-zero coefficients. regbench predict uses it "
        f"(run={run.run_id[:8]})."
    )
    plain = next((one for one in board.ranked if one.is_linear and _is_plain(one)), None)
    if plain is stored:
        if not all(map(_is_plain, board.ranked)):
            yield "No recipe that was tried does better than the table's own columns."
    elif plain and is_first:
        yield f"Against the table's own columns, {_against(plain)}."
    elif plain:
        lead = lead_in_words(board.metric, plain.error - stored.error, plain.error)
        yield f"Its {board.metric.label} is {lead} that of {plain.name}, on the plain columns."
    if rival := next((one for one in board.ranked if not one.is_linear), None):
        if is_first:
            yield f"{rival.name.capitalize()} does no better: {_against(rival)}."
        else:
            yield f"{best.name.capitalize()} comes first, but is not stored: {_against(stored)}."
    if names := [name for name, _ in _importances(run)]:
        subject = "It" if is_first else "The stored model"
        yield f"{subject} rests most on {listed(names[:_MOST_NAMED])}."
    if len(board.tied) > 1:
        yield "The lowest of several close scores is a little optimistic. A test set's is not."


def _is_plain(entry: Entry) -> bool:
    return entry.runs[0].params.get("features", "linear") == "linear"


def _against(other: Entry) -> str:
    """The first row against this one."""
    if not (difference := other.difference):
        return f"{other.name} is behind"
    lead = lead_in_words(other.metric, difference.mean, other.error)
    doubt = "" if difference.clear else ", which may be chance"
    return (
        f"the best {other.metric.label} is {lead} that of {other.name}{doubt} "
        f"({p_value(difference.p_value)})"
    )


def _importances(run: FinishedRun) -> list[tuple[str, float]]:
    return [(effect.name, effect.importance) for effect in run.effects()[:_MOST_DRAWN]]


def _drawn(board: Leaderboard) -> Axes:
    stored = board.best_stored
    importances = _importances(stored.runs[0]) if stored and board.has_winner else []
    entries = board.ranked[:_MOST_DRAWN]
    scores, *others = panels(1 + bool(importances), 2, (5.4, 3.9))
    for place, entry in enumerate(entries):
        colour = INK if not entry.is_linear else MUTED if _is_plain(entry) else PALETTE[0]
        scores.errorbar(entry.score, place, xerr=entry.standard_error, fmt="o", color=colour, lw=1)
    scores.set(title=f"Held-out {board.metric.label}", xlabel="± one standard error")
    _name_rows(scores, [entry.name for entry in entries])
    for panel in others:
        names, sizes = zip(*importances, strict=True)
        panel.barh(range(len(sizes)), sizes, 0.7, color=PALETTE[0])
        panel.set(title="The stored model's columns", xlabel="standard deviation of the effect")
        _name_rows(panel, names)
    return scores


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), shortened_apart(names, 36))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False, axis="y")
    axes.locator_params(axis="x", nbins=4)
    plain_ticks(axes.xaxis)

"""The comparison as one self-contained page of HTML, with no script and no outside file."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from regbench import __version__
from regbench.report import verdict
from regbench.report.coefficient_list import FIRST_LISTED, winners_coefficients, winners_effects
from regbench.report.entries import Entry
from regbench.report.leaderboard import Leaderboard
from regbench.report.palette import method_colours
from regbench.report.studies.base import Finding
from regbench.report.tables import explained, tables
from regbench.report.text import counted, printable

SIGNATURE = "<!doctype html><!-- regbench report -->"
MOST_CHARTED = 12  # datasets; each takes about half a second to draw


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    svg: bytes
    width: float  # in pixels, as drawn


def comparison_page(
    boards: Sequence[Leaderboard],
    source: str,
    charts: Callable[[Leaderboard, Mapping[str, str]], Sequence[Chart]] | None = None,
    findings: Sequence[Finding] = (),
    is_study: bool = False,
) -> str:
    """`source` says whose runs these are. If they are one study's, its title is the headline.

    Without `charts` it reads no path or coefficients, needs no matplotlib, and is quick.
    """
    colour = method_colours(boards) if charts else {}
    n_runs = sum(len(entry.runs) for board in boards for entry in board.entries)
    return rendered(
        "report.html",
        signature=SIGNATURE,
        source=source,
        extent=f"{counted(n_runs, 'run')} on {counted(len(boards), 'dataset')}",
        today=date.today(),
        version=__version__,
        findings=findings,
        boards=boards,
        charts=[charts(board, colour) for board in boards[:MOST_CHARTED]] if charts else [],
        is_study=is_study,
        coefficients=winners_coefficients,
        effects=winners_effects,
        tables=tables,
        key=explained([table for board in boards for table in tables(board)]),
        words=verdict,
        interval=_interval,
    )


def rendered(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.globals["first_listed"] = FIRST_LISTED
    return environment.get_template(template).render(values)


def _interval(board: Leaderboard, entry: Entry) -> list[float]:
    """Where zero and an entry's low end, difference and high end lie, in per cent of a bar.

    One very poor method would squeeze the others to a dot, so the scale stops at a third of the
    best error. A difference beyond it is at 100, where it is drawn as an arrow.
    """
    differences = [one.difference for one in board.with_baseline(board.ranked) if one.difference]
    reach = board.ranked[0].error / 3
    left = max(min(0, *(difference.low for difference in differences)), -reach)
    right = min(1.05 * max(0, *(difference.high for difference in differences)), reach)
    own = entry.difference
    places = [0, own.low, own.mean, own.high] if own else [0, 0, 0, 0]
    span = right - left or 1
    return [round(min(max(100 * (place - left) / span, 0), 100), 1) for place in places]

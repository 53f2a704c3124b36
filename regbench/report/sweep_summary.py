"""What the terminal shows of many runs."""

import shutil
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from regbench.report.console import plain, show
from regbench.report.leaderboard import Leaderboard
from regbench.report.studies.base import Finding
from regbench.report.tables import LeaderboardTable, explained, tables
from regbench.report.verdict import MARKS, basis, remarks, verdict

_PLOT_WIDTH = 14
_STYLES = {"best": "bold green", "not converged": "red", "optimistic": "yellow"}


def print_leaderboards(boards: Sequence[Leaderboard]) -> None:
    blocks: list[RenderableType] = []
    shown: list[LeaderboardTable] = []
    for board in boards:
        blocks.append(Text.assemble(plain(board.title, "bold"), plain(f"  {basis(board)}", "dim")))
        for table in tables(board):
            blocks += [_drawn(table), ""]
            shown.append(table)
        if board.ranked:
            blocks.append(plain(verdict(board), "bold"))
        blocks += [*(plain(remark, "yellow") for remark in remarks(board)), ""]
    standings = {row.standing for table in shown for row in table.rows}
    marks = [f"{mark} {word}" for word, mark in MARKS.items() if word in standings]
    show(*blocks, plain(". ".join(filter(None, [", ".join(marks), explained(shown)])), "dim"))


def print_finding(finding: Finding) -> None:
    points = Table.grid(padding=(0, 1))
    for sentence in finding.sentences:
        points.add_row("•", plain(sentence))
    show("", plain(finding.title, "bold"), points, "")


def _drawn(table: LeaderboardTable) -> Table:
    lines = [(f"  {table.headings[0]}", *table.headings[1:])]
    styles = []
    for row in table.rows:
        lines.append((f"{MARKS.get(row.standing, ' ')} {row.name}", *row.cells))
        styles.append(_STYLES.get(row.standing, ""))
    if table.is_curve:
        lines = [(*line, bar) for line, bar in zip(lines, ["", *_plotted(table)], strict=True)]
    width = sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)) - 2
    cramped = width > shutil.get_terminal_size((width, 0)).columns
    drawn = Table(box=None, pad_edge=False, collapse_padding=cramped, header_style="cyan")
    drawn.add_column(plain(lines[0][0]), overflow="fold")
    for heading in lines[0][1:]:
        drawn.add_column(heading, justify="right" if heading else "left", overflow="fold")
    for line, style in zip(lines[1:], styles, strict=True):
        drawn.add_row(*map(plain, line), style=style)
    return drawn


def _plotted(table: LeaderboardTable) -> list[str]:
    """The curve on its side: the further right, the larger the error, on a log scale."""
    errors = np.nan_to_num([row.entry.error for row in table.rows], nan=1e300)
    heights = np.log(errors + 1e-300)
    places = np.interp(heights, [heights.min(), heights.max() + 1e-9], [0, _PLOT_WIDTH - 1])
    return ["─" * round(place) + "●" for place in places]

"""What the terminal shows of many runs."""

import shutil
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from regbench.report.console import plain, show
from regbench.report.finding import Finding
from regbench.report.leaderboard import Leaderboard
from regbench.report.tables import Table, tables
from regbench.report.verdict import KEY, basis, remarks, verdict

# Marks as well as colours, since a log file has none of the latter.
_LOOKS = {
    "best": ("★", "bold green"),
    "tied": ("≈", ""),
    "not converged": ("!", "red"),
    "optimistic": ("↓", "yellow"),
}


def print_leaderboards(boards: Sequence[Leaderboard]) -> None:
    blocks: list[RenderableType] = []
    standings = set()
    for board in boards:
        blocks.append(Text.assemble(plain(board.title, "bold"), plain(f"  {basis(board)}", "dim")))
        for table in tables(board):
            blocks += [_drawn(table), ""]
            standings |= {row.standing for row in table.rows}
        if board.ranked:
            blocks.append(plain(verdict(board), "bold"))
        blocks += [*(plain(remark, "yellow") for remark in remarks(board)), ""]
    marks = [f"{mark} {word}" for word, (mark, _) in _LOOKS.items() if word in standings]
    show(*blocks, plain(". ".join(filter(None, [", ".join(marks), KEY])), "dim"))


def print_finding(finding: Finding) -> None:
    points = RichTable.grid(padding=(0, 1))
    for sentence in finding.sentences:
        points.add_row("•", plain(sentence))
    show("", plain(finding.title, "bold"), points, "")


def _drawn(table: Table) -> RichTable:
    lines = [(f"  {table.headings[0]}", *table.headings[1:])]
    styles = []
    for row in table.rows:
        mark, style = _LOOKS.get(row.standing, (" ", ""))
        lines.append((f"{mark} {row.name}", *row.cells))
        styles.append(style)
    width = sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)) - 2
    cramped = width > shutil.get_terminal_size((width, 0)).columns
    drawn = RichTable(box=None, pad_edge=False, collapse_padding=cramped, header_style="cyan")
    drawn.add_column(plain(lines[0][0]), overflow="fold")
    for heading in table.headings[1:]:
        drawn.add_column(heading, justify="right", overflow="fold")
    for line, style in zip(lines[1:], styles, strict=True):
        drawn.add_row(*map(plain, line), style=style)
    return drawn

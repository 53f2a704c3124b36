"""Everything reaches the terminal through here, so that no text is read as markup."""

import sys
from typing import TextIO

from rich.console import Console, RenderableType
from rich.text import Text

from regbench.report.text import printable

# A file or a pipe has no width, and its reader would rather not have lines broken.
_UNBOUNDED_WIDTH = 400


def say(text: str) -> None:
    _write(text, sys.stdout)


def warn(text: str) -> None:
    _write(text, sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    print(*map(printable, text.split("\n")), sep="\n", file=stream, flush=True)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def show(*blocks: RenderableType) -> None:
    """Print tables and styled text on stdout."""
    width = None if sys.stdout.isatty() else _UNBOUNDED_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as captured:
        for block in blocks:
            console.print(block)
    print(*map(str.rstrip, captured.get().splitlines()), sep="\n", flush=True)

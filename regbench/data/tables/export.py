"""CSV output in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# What a spreadsheet would run. A signed number, such as the class label -1, is harmless.
_FORMULA = re.compile(r"\s*(?![+-][\d.,]*\d([eE][+-]?\d+)?\Z)[=+\-@]")


def csv_text(header: Iterable[str], rows: Iterable[Sequence[object]]) -> str:
    """A table as CSV. Text that looks like a formula gets an apostrophe; NaN is left empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_escaped, header))
    writer.writerows(map(_escaped, row) for row in rows)
    return text.getvalue()


def _escaped(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell if cell == cell else None

"""Runs that are already in the store → leaderboards, and the files that show them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from regbench.config.words import tracking_from
from regbench.errors import InputError
from regbench.execution.listener import Listener
from regbench.report.leaderboard import Leaderboard
from regbench.report.page import SIGNATURE
from regbench.report.studies.base import Finding
from regbench.report.tables import EXPORTED, leaderboard_csv
from regbench.tracking.connection import connect

# How our own files begin. Any other file is the user's, and is never written over.
_OPENINGS = {"report": SIGNATURE, "csv": ",".join(EXPORTED[:6])}
RANKING_KEYS = ("sweep", *_OPENINGS)


class Ranking(NamedTuple):
    boards: list[Leaderboard]
    findings: list[Finding]  # of the studies among the runs
    written: list[Path]


def rank_stored_runs(words: Mapping[str, str], listener: Listener) -> Ranking:
    """`words` may hold `RANKING_KEYS` and the `tracking.*` keys."""
    files = {
        key: _writable(key, words[key]) for key in _OPENINGS if words.get(key, "none") != "none"
    }
    if len({path.resolve() for path in files.values()}) < len(files):
        raise InputError("report and csv name the same file. Give each its own.")
    store = connect(tracking_from(words), listener.notify)

    from regbench.tracking.stored_comparison import read_comparison

    with listener.progress() as progress:
        progress("Reading runs", 0, 0)
        found = read_comparison(store, words.get("sweep"), listener.notify)
        if "csv" in files:
            _write(files["csv"], leaderboard_csv(found.boards))
        if "report" in files:
            progress("Drawing the report", 0, 0)
            _write(files["report"], found.report())
    return Ranking(found.boards, found.findings, list(files.values()))


def _writable(key: str, name: str) -> Path:
    path, opening = Path(name).expanduser(), _OPENINGS[key].encode()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{key}={name} must name a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(opening)) not in (opening, b""):
                raise InputError(
                    f"{name} exists, and is not from regbench compare. Give another {key}=FILE."
                )
    return path


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from None

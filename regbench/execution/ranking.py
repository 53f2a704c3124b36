"""Runs that are already in the store → leaderboards, and the files that show them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from regbench.config.words import tracking_from
from regbench.errors import InputError
from regbench.execution.files import writable, write_file
from regbench.execution.listener import Listener
from regbench.report.leaderboard import Leaderboard
from regbench.report.page import SIGNATURE
from regbench.report.studies.base import Finding
from regbench.report.tables import EXPORTED, leaderboard_csv
from regbench.tracking.connection import connect
lazy from regbench.tracking.stored_comparison import read_comparison

_OPENINGS = {"report": SIGNATURE, "csv": ",".join(EXPORTED[:6])}
RANKING_KEYS = ("sweep", *_OPENINGS)


class Ranking(NamedTuple):
    boards: list[Leaderboard]
    findings: list[Finding]  # of the studies among the runs
    written: list[Path]


def rank_stored_runs(words: Mapping[str, str], listener: Listener) -> Ranking:
    """`words` may hold `RANKING_KEYS` and the `tracking.*` keys."""
    files = {
        key: writable(key, words[key], opening)
        for key, opening in _OPENINGS.items()
        if words.get(key, "none") != "none"
    }
    if len({path.resolve() for path in files.values()}) < len(files):
        raise InputError("report and csv name the same file. Give each its own.")
    store = connect(tracking_from(words), listener.notify)

    with listener.progress() as progress:
        progress("Reading runs", 0, 0)
        found = read_comparison(store, words.get("sweep"), listener.notify)
        if "csv" in files:
            write_file(files["csv"], leaderboard_csv(found.boards))
        if "report" in files:
            progress("Drawing the report", 0, 0)
            write_file(files["report"], found.report())
    return Ranking(found.boards, found.findings, list(files.values()))

"""Usage: regbench compare [key=value ...]

Rank the methods in the store, on each dataset, and write a report in HTML.

  sweep=last|ID             one sweep, in place of the whole experiment
  report=FILE|none          where the report goes (regbench-report.html)
  csv=FILE                  also write the leaderboards there
  output=table|csv          what is printed
  tracking.uri=URI          the store
  tracking.experiment=NAME  the experiment
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from regbench.cli.words import parse_words, store_from
from regbench.errors import InputError, require_choice
from regbench.job import Job
from regbench.report.console import say, warn
from regbench.report.finding import Finding, Study
from regbench.report.leaderboard import Leaderboard, leaderboards
from regbench.report.page import SIGNATURE, comparison_page
from regbench.report.progress import progress_display
from regbench.report.sweep_summary import print_finding, print_leaderboards
from regbench.report.tables import EXPORTED, leaderboard_csv, records
from regbench.report.verdict import cautions
from regbench.tracking import names

if TYPE_CHECKING:
    from pandas import DataFrame

    from regbench.tracking.store import Store

DEFAULT_REPORT = "regbench-report.html"
# How our own files begin. Any other file is the user's, and is never written over.
_OPENINGS = {"report": SIGNATURE, "csv": ",".join(EXPORTED[:6])}
_KEYS = ("sweep", *_OPENINGS)


def main(args: list[str]) -> None:
    if {"-h", "--help"} & set(args):
        return say(__doc__.rstrip())
    words = {"report": DEFAULT_REPORT, "output": "table"} | parse_words(args, [*_KEYS, "output"])
    require_choice("output", words["output"], ("table", "csv"))
    boards, finding, written = _compare(words)
    if words["output"] == "csv":
        sys.stdout.write(leaderboard_csv(boards))
        for caution in cautions(boards):
            warn(caution)
    else:
        print_leaderboards(boards)
        if finding:
            print_finding(finding)
    for path in written:
        (warn if words["output"] == "csv" else say)(f"Wrote {path}")
    return None


def compare(*words: str) -> DataFrame:
    """The leaderboards, with a row for each method on each dataset.

    It takes the words of `regbench compare`, as in `compare("sweep=last")`, and writes a file only
    if `report=` or `csv=` names one.
    """
    from pandas import DataFrame

    boards, *_ = _compare(parse_words(words, _KEYS))
    return DataFrame(records(boards), columns=EXPORTED).astype({"rank": "Int64"})


def _compare(words: Mapping[str, str]) -> tuple[list[Leaderboard], Finding | None, list[Path]]:
    files = {
        key: _writable(key, words[key]) for key in _OPENINGS if words.get(key, "none") != "none"
    }
    if len({path.resolve() for path in files.values()}) < len(files):
        raise InputError("report and csv name the same file. Give each its own.")
    store = store_from(words)

    from regbench.tracking.history import experiment_runs, sweep_runs
    from regbench.tracking.summary import read_summary

    with progress_display() as progress:
        progress("Reading runs", 0, 0)
        if "sweep" in words:
            summary = read_summary(store, words["sweep"])
            source, finding = f"sweep {summary.sweep}", summary.finding
            runs = sweep_runs(store, summary.sweep, summary.members)
        else:
            source, finding = f"experiment {store.experiment_name}", None
            runs = experiment_runs(store)
        if not runs:
            raise InputError(
                f"{store.shown_uri} has no finished runs of {source}. "
                "Run a sweep, as in `regbench -m penalty=ridge,lasso`, and give sweep=last."
            )
        boards = leaderboards(runs)
        if "csv" in files:
            _write(files["csv"], leaderboard_csv(boards))
        if "report" in files:
            from regbench.report.figures.boards import board_charts

            progress("Drawing the report", 0, 0)
            _write(files["report"], comparison_page(boards, source, board_charts, finding))
    return boards, finding, list(files.values())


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


def conclude_sweep(
    store: Store,
    sweep: str,
    finished: Mapping[str, Job],
    study: Study | None = None,
    quiet: bool = False,
) -> list[str]:
    """Print and log the verdict on the jobs that finished, which come by run id.

    Returns the id of a run of each dataset's best method.
    """
    from regbench.tracking.history import sweep_runs
    from regbench.tracking.summary import Summary, figure_location, winning_runs, write_summary

    runs = [run for run in sweep_runs(store, sweep, finished) if run.run_id in finished]
    if not runs:
        return []
    boards = leaderboards(runs)
    if not quiet and study is None:
        print_leaderboards(boards)
    else:
        for caution in cautions(boards):
            warn(caution)
    finding = study.conclude(runs, [finished[run.run_id] for run in runs]) if study else None
    summary = write_summary(store, Summary(sweep, finished, finding), boards)
    if not quiet:
        if finding:
            print_finding(finding)
            say(f"Figure: {figure_location(summary)}")
        say(f"Report: regbench compare sweep={summary.data.tags[names.SWEEP]}{store.words}")
    return winning_runs(boards)

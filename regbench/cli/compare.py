"""Usage: regbench compare [key=value ...]

Rank the methods in the store, on each dataset, and write a report in HTML.

  sweep=last|ID             one sweep, in place of the whole experiment
  report=FILE|none          where the report goes (regbench-report.html)
  csv=FILE                  also write the leaderboards there
  output=table|csv          what is printed
  tracking.uri=URI          the store
  tracking.experiment=NAME  the experiment
"""

import sys

from regbench.config.words import subcommand_values
from regbench.errors import require_choice
from regbench.execution.listener import Listener
from regbench.execution.ranking import RANKING_KEYS, rank_stored_runs
from regbench.report.console import say, warn
from regbench.report.progress import progress_display
from regbench.report.sweep_summary import print_finding, print_leaderboards
from regbench.report.tables import leaderboard_csv
from regbench.report.verdict import cautions

_DEFAULTS = {"report": "regbench-report.html", "output": "table"}


def main(args: list[str]) -> None:
    if {"-h", "--help"} & set(args):
        return say(__doc__.rstrip())
    words = _DEFAULTS | subcommand_values(args, [*RANKING_KEYS, "output"])
    require_choice("output", words["output"], ("table", "csv"))
    boards, findings, written = rank_stored_runs(words, Listener(progress_display, warn))
    if words["output"] == "csv":
        sys.stdout.write(leaderboard_csv(boards))
        for caution in cautions(boards):
            warn(caution)
    else:
        print_leaderboards(boards)
        for finding in findings:
            print_finding(finding)
    for path in written:
        (warn if words["output"] == "csv" else say)(f"Wrote {path}")
    return None

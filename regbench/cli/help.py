"""`regbench --help`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from regbench.config.arguments import BUILT_IN_CONF
from regbench.config.catalog import GROUPS, options

_OPENING = """\
regbench tells which penalty, which λ and which solver suit your data. It cross-validates a
regularized linear model, prints the result and logs it to MLflow.

Start here
  regbench penalty=lasso                   one run, on built-in data
  regbench dataset=file dataset.path=houses.csv dataset.target=price
                                           one run, on your own table
  regbench study=best-model dataset=file dataset.path=houses.csv dataset.target=price
                                           penalties, curves, interactions and boosting on it
  regbench -m penalty=none,ridge,lasso,elastic-net 'seed=range(10)'
                                           a sweep, which ends in a verdict
  regbench study=bias-variance             a ready-made sweep, with a figure

Afterwards (each has its own --help)
  regbench ui                              browse the runs
  regbench compare                         a leaderboard and an HTML report
  regbench predict                         score a new file

Settings are key=value words, in any order. A * marks the default."""

_CLOSING = """\
Other keys
  lambda (or λ)        the penalty's strength: auto*, a number, or a list to tune over, [0.1,1]
  seed                 of synthetic data and of the folds: 0*
  standardize          scale the columns inside each fold: true* or false
  stability            also run stability selection: true or false*
  output               table*, or json for one object a run
  predictions          a CSV file for each row's fold and held-out prediction: none*
  workers              the cores to use: all*
  cluster              a Dask scheduler's address, for a sweep
  tracking.uri         the MLflow store: $MLFLOW_TRACKING_URI, else sqlite:///mlflow.db
  tracking.experiment  $MLFLOW_EXPERIMENT_NAME, else regbench

Flags
  -m, --multirun       run every combination of a,b,c or range(10) or logspace(0.001,10,9)
  --cfg job            print the config that the words make, and stop
  --config-dir FOLDER  look there first for configs of your own
  --config-name NAME   start from NAME.yaml in place of config.yaml
  --version"""


def help_text(folders: Sequence[Path]) -> str:
    return "\n\n".join([_OPENING, *(_group(folders, group) for group in GROUPS), _CLOSING])


def _group(folders: Sequence[Path], group: str) -> str:
    offered = options(folders, group)
    defaults = (BUILT_IN_CONF / "config.yaml").read_text(encoding="utf-8")
    lines = [f"{group}="]
    for option in offered:
        mark = "*" if f"- {group}: {option.name}\n" in defaults else ""
        lines.append(_wrapped(f"  {option.name + mark:<20} ", option.description))
    keys = dict.fromkeys(key.partition(".")[2] for option in offered for key in option.keys)
    if keys:
        lines.append(_wrapped(f"  {group + '.KEY=':<20} ", ", ".join(keys)))
    return "\n".join(lines)


def _wrapped(lead: str, text: str) -> str:
    return textwrap.fill(text or "-", 100, initial_indent=lead, subsequent_indent=" " * len(lead))

"""Score new rows with the model of a finished run.

    regbench predict dataset.path=new.csv                       the latest run; CSV on stdout
    regbench predict dataset.path=new.csv run=3f2a out=scored.csv keep=id

dataset.path   the new rows: any format that dataset=file reads; columns in any order
run            a run's id, or its first characters (default: the latest run, or sweep's winner)
out            a new CSV file to write (default: stdout)
keep           columns to copy beside the predictions, as a comma list
threshold      for two classes: predict the second from this probability on (default: 0.5)
times          for times to an event: add the probability of none by each, as a comma list

If the rows have the target, their error is reported too.
Where the file is ambiguous: dataset.sheet, dataset.encoding, dataset.decimal, dataset.date_order,
dataset.missing, dataset.header and, for svmlight, dataset.index_base (0 or 1).
Another store: tracking.uri, tracking.experiment.
"""

import math
import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from regbench.config.words import subcommand_values, tracking_from
from regbench.data.tables.export import csv_text
from regbench.data.tables.options import ReadOptions
from regbench.errors import InputError, require_choice
from regbench.metrics import chosen_metric
from regbench.tracking.connection import connect
lazy from regbench.data.tables.source import Source
lazy from regbench.prediction.new_rows import NewRows, overshoot_notes, rows_from_file
lazy from regbench.report.console import warn
lazy from regbench.report.predictions import prediction_columns, require_threshold, survival_columns
lazy from regbench.report.scores import new_row_scores
lazy from regbench.tracking import names
lazy from regbench.tracking.model import NOT_CONVERGED, find_fit, read_predictor
lazy from regbench.tracking.summary import latest_fit

_INDEX_BASE = "dataset.index_base"
_OPTIONS = {f"dataset.{option.name}": option.name for option in fields(ReadOptions)}


def main(args: list[str]) -> None:
    if {"-h", "--help"} & set(args):
        print(__doc__)
        return
    # A bare word is the file.
    args = [word if "=" in word else f"dataset.path={word}" for word in args]
    words = subcommand_values(
        args, ["dataset.path", "run", "out", "keep", "threshold", "times", _INDEX_BASE, *_OPTIONS]
    )
    if sum(word.startswith("dataset.path=") for word in args) != 1:
        raise InputError("Give one file to score, as in `regbench predict dataset.path=new.csv`.")
    path, options = words["dataset.path"], _options(words)
    base = _choice(words, _INDEX_BASE, {"0": 0, "1": 1})
    threshold = (
        _number(words["threshold"], "threshold is a probability, such as 0.2")
        if "threshold" in words
        else None
    )
    times = [
        _number(one, "times are numbers, such as 365,730")
        for one in _comma_list(words.get("times", "").strip("[]"))
    ]
    out = Path(words["out"]).expanduser() if words.get("out") else None
    if out and out.exists():
        raise InputError(f"{out} exists, and predict overwrites nothing. Give out a new name.")

    store = connect(tracking_from(words), warn)

    run = find_fit(store, words["run"]) if "run" in words else latest_fit(store, warn)
    predictor = read_predictor(store, run)
    require_threshold(threshold, predictor.classes)
    survival_columns(predictor, np.ones(1), times)  # to refuse wrong times before any work
    event = predictor.target_columns.event
    subject = f"the relative risk of {event}" if event else predictor.target_name
    warn(f"Predicting {subject} with run {run.info.run_id} ({run.info.run_name}).")
    if run.data.tags[names.CONVERGED] != "true":
        warn(NOT_CONVERGED)
    metric = chosen_metric(run.data.params.get("cv.metric", "auto"), predictor.loss.metric)
    own, baseline = (
        run.data.metrics.get(f"{of}_{metric.name}", math.nan) for of in ("cv", "baseline")
    )
    if metric.as_loss(own) >= metric.as_loss(baseline):
        warn("On held-out rows, this model did no better than the baseline, which uses no feature.")
    rows = rows_from_file(predictor, path, options, _comma_list(words.get("keep", "")), base)
    means = rows.means(predictor)
    for note in (
        *rows.notes,
        *overshoot_notes(predictor, means, rows.lines),
        *new_row_scores(predictor, rows, metric, own, threshold),
    ):
        warn(note)
    if rows.y is not None and {"dataset.weight", "dataset.count"} & set(run.data.params):
        warn("Here every row counts the same. The cross-validated score is weighted.")
    if rows.y is not None and Source(path).digest() == run.data.tags.get(names.DATA):
        warn("That is the file that the model was fitted to, so this score flatters it.")
    columns = prediction_columns(means, predictor.classes, threshold)
    text = _predictions_csv(rows, columns | survival_columns(predictor, means, times))
    if out:
        _write(out, text)
        warn(f"Wrote {len(rows.lines):,} predictions to {out}.")
    else:
        sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the locale can show
        sys.stdout.flush()


def _comma_list(text: str) -> tuple[str, ...]:
    return tuple(text.split(",")) if text else ()


def _options(words: Mapping[str, str]) -> ReadOptions:
    given: dict[str, Any] = {name: words[key] for key, name in _OPTIONS.items() if key in words}
    given["missing"] = _comma_list(given.get("missing", ""))
    given["header"] = _choice(words, "dataset.header", {"true": True, "false": False})
    return ReadOptions(**given)


def _choice(words: Mapping[str, str], key: str, meanings: Mapping[str, Any]) -> Any:
    if key not in words:
        return None
    require_choice(key, words[key].lower(), tuple(meanings))
    return meanings[words[key].lower()]


def _number(text: str, rule: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{rule}, and not {text!r}.") from None


def _predictions_csv(rows: NewRows, scores: Mapping[str, Any]) -> str:
    kept = [f"{c.name} (kept)" if c.name in ("line", *scores) else c.name for c in rows.kept]
    columns = [
        rows.lines.tolist(),
        *(column.texts() for column in rows.kept),
        *(values.tolist() for values in scores.values()),
    ]
    return csv_text(["line", *kept, *scores], zip(*columns, strict=True))


def _write(out: Path, text: str) -> None:
    try:
        with out.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Give another out.") from None

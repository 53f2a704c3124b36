"""The command line's jobs and leaderboards, from Python."""

from collections.abc import Sequence

lazy from pandas import DataFrame

from regbench.config.arguments import parse_arguments
from regbench.config.plan import Plan, make_plan
from regbench.config.words import subcommand_values
from regbench.data.frame import Frames
from regbench.errors import InputError
from regbench.execution.listener import Listener
from regbench.execution.ranking import RANKING_KEYS, rank_stored_runs
from regbench.execution.single import run_single
from regbench.interactive import LoggedResult, own_labels
from regbench.report.console import warn
from regbench.report.progress import progress_display
from regbench.report.tables import EXPORTED, records
from regbench.report.verdict import cautions, headline
lazy from regbench.execution.multirun import Sweep
lazy from regbench.report.leaderboard import Leaderboard

__all__ = ["compare", "run", "sweep"]

# Progress and notices go to stderr. Results are returned, and never printed.
_LISTENER = Listener(progress_display, warn)


def run(*words: str, data: DataFrame | None = None, test: DataFrame | None = None) -> LoggedResult:
    """Run one job as the command line would, log it to MLflow, and return what it found.

    Parameters
    ----------
    *words : str
        Each is one word of the command line, such as ``"penalty=lasso"``, with no shell quoting.
        ``regbench --help`` lists the keys.
    data : pandas.DataFrame, optional
        The table, in place of ``dataset``. Text, dates and gaps are taken as from a file, and
        ``dataset.target`` names the column to predict. None of its rows are logged.
    test : pandas.DataFrame, optional
        More rows like those of `data`, which are only scored.

    Returns
    -------
    regbench.interactive.LoggedResult
        It has the logged scores (``metrics``); the DataFrames ``coefficients``, ``importances``
        and ``predictions``; ``predict``; and ``plot_effects``, ``plot_cv`` and ``plot_path``.

    Raises
    ------
    regbench.errors.InputError
        If a word, the data or the store cannot be used, or the words ask for a sweep. The message
        names the cause and the remedy.

    See Also
    --------
    sweep : Run several jobs, and rank them.
    PenalizedRegressor, PenalizedClassifier : The same fits on arrays, with nothing logged.

    Examples
    --------
    >>> result = regbench.run("dataset=diabetes", "penalty=lasso")
    >>> result.model.coef.shape
    (1, 10)
    """
    plan = _plan(words, data, test)
    if plan.is_sweep:
        raise InputError("run() takes one job. For several, use sweep().")
    result, run_id = run_single(plan, _LISTENER)
    tested = data if getattr(result.job.dataset, "test_column", None) else test
    index, test_index = (None if frame is None else frame.index for frame in (data, tested))
    labels = {} if data is None else own_labels(data, result.schema)
    return LoggedResult(
        **vars(result), run_id=run_id, _index=index, _test_index=test_index, _labels=labels
    )


def sweep(*words: str, data: DataFrame | None = None, test: DataFrame | None = None) -> DataFrame:
    """Run every combination of the words' values, log the runs, and rank them.

    Jobs that have finished before, with the same data and code, are not run again.

    Parameters
    ----------
    *words : str
        As after ``regbench -m``, such as ``"penalty=ridge,lasso"`` or ``"study=best-model"``.
    data : pandas.DataFrame, optional
        The table, in place of ``dataset``. Text, dates and gaps are taken as from a file, and
        ``dataset.target`` names the column to predict. None of its rows are logged.
    test : pandas.DataFrame, optional
        More rows like those of `data`, which are only scored.

    Returns
    -------
    pandas.DataFrame
        The leaderboard, as from `compare`. ``attrs["verdict"]`` has it in words.

    Raises
    ------
    regbench.errors.InputError
        If a word, the data or the store cannot be used.
    RuntimeError
        If every job fails. If only some fail or are skipped, they are named on stderr.

    See Also
    --------
    run : Run one job, for its model and figures.

    Examples
    --------
    >>> table = regbench.sweep("dataset=diabetes", "penalty=ridge,lasso")
    >>> sorted(table.method)
    ['baseline', 'lasso', 'ridge']
    """
    jobs = Sweep(_plan((*words, "--multirun"), data, test), _LISTENER, may_spawn=False)
    try:
        conclusion = jobs.run()
    finally:
        for line in jobs.tally.problems():
            warn(line)
    if conclusion is None:
        raise RuntimeError("\n".join(["No job finished.", *jobs.tally.failed]))
    for caution in cautions(conclusion.boards):
        warn(caution)
    return _table(conclusion.boards, conclusion.finding.sentences if conclusion.finding else ())


def compare(*words: str) -> DataFrame:
    """Rank the methods in the store, on each dataset.

    Parameters
    ----------
    *words : str
        Each is one word of ``regbench compare``. No file is written unless a word names one.

        - ``sweep=last`` or ``sweep=ID``: one sweep, in place of the whole experiment.
        - ``report=FILE``: write the HTML report there.
        - ``csv=FILE``: write the leaderboards there.
        - ``tracking.uri=URI``, ``tracking.experiment=NAME``: the store and the experiment.

    Returns
    -------
    pandas.DataFrame
        A row for each ``method`` on each ``dataset``, best first, and one for the intercept-only
        baseline. Metrics are means over the seeds. ``difference`` and ``p_value`` are from the
        paired comparison with the best method. ``rank`` is missing for what is not ranked.

    Raises
    ------
    regbench.errors.InputError
        If a word or the store cannot be used, there is no finished run, or a file that is not
        regbench's own would be overwritten.

    See Also
    --------
    run : Run one job, and log it.

    Examples
    --------
    >>> for penalty in ("ridge", "lasso"):
    ...     result = regbench.run("dataset=diabetes", f"penalty={penalty}")
    >>> sorted(regbench.compare().method)
    ['baseline', 'lasso', 'ridge']
    """
    return _table(rank_stored_runs(subcommand_values(words, RANKING_KEYS), _LISTENER).boards)


def _plan(words: Sequence[str], data: DataFrame | None, test: DataFrame | None) -> Plan:
    for word in words:
        if not isinstance(word, str):
            raise InputError(
                f"Expected words such as 'penalty=lasso', not {type(word).__name__}. "
                "Give a table as data=frame."
            )
    if data is None:
        if test is not None:
            raise InputError("test= goes with data=. For a file, give dataset.test=FILE.")
        return make_plan(parse_arguments(words))
    frames = Frames(_checked("data", data), None if test is None else _checked("test", test))
    return make_plan(parse_arguments(words), frames=frames)


def _checked(name: str, frame: object) -> DataFrame:
    if not isinstance(frame, DataFrame):
        raise InputError(f"{name}= takes a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError(f"{name}= has no rows, or no columns.")
    return frame


def _table(boards: Sequence[Leaderboard], findings: Sequence[str] = ()) -> DataFrame:
    table = DataFrame(records(boards), columns=EXPORTED).astype({"rank": "Int64"})
    table.attrs["verdict"] = " ".join(dict.fromkeys([headline(boards), *findings]))
    return table

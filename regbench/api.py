"""The command line's jobs and leaderboards, from Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regbench.config.arguments import parse_arguments
from regbench.config.plan import make_plan
from regbench.config.words import subcommand_values
from regbench.errors import InputError
from regbench.execution.listener import Listener
from regbench.execution.ranking import RANKING_KEYS, rank_stored_runs
from regbench.execution.single import run_single
from regbench.report.console import warn
from regbench.report.progress import progress_display
from regbench.report.tables import EXPORTED, records

if TYPE_CHECKING:
    from pandas import DataFrame

    from regbench.result import Result

__all__ = ["compare", "run"]

# Progress and notices go to stderr. Results are returned, and never printed.
_LISTENER = Listener(progress_display, warn)


def run(*words: str) -> Result:
    """Run one job as the command line would, log it to MLflow, and return what it found.

    Parameters
    ----------
    *words : str
        Each is one word of the command line, such as ``"penalty=lasso"``, with no shell quoting.
        ``regbench --help`` lists the keys.

    Returns
    -------
    regbench.result.Result
        The model fitted to all rows (``model``), the logged scores (``metrics``), the fits along λ
        (``path``), each fold's held-out loss (``folds``), and whether it ``converged``.

    Raises
    ------
    regbench.errors.InputError
        If a word, the data or the store cannot be used, or the words ask for a sweep. The message
        names the cause and the remedy.

    See Also
    --------
    compare : Rank the runs that have been logged.
    PenalizedRegressor, PenalizedClassifier : The same fits on arrays, with nothing logged.

    Examples
    --------
    >>> result = regbench.run("dataset=diabetes", "penalty=lasso")
    >>> result.model.coef.shape
    (1, 10)
    """
    plan = make_plan(parse_arguments(words))
    if plan.is_sweep:
        raise InputError("run() takes one job. Call it in a loop, then compare() the runs.")
    return run_single(plan, _LISTENER)[0]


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
    from pandas import DataFrame

    ranking = rank_stored_runs(subcommand_values(words, RANKING_KEYS), _LISTENER)
    return DataFrame(records(ranking.boards), columns=EXPORTED).astype({"rank": "Int64"})

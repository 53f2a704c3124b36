"""When a store fails: retrying transient faults, and reporting the rest without credentials."""

import logging
import sqlite3
import textwrap
import time
from collections.abc import Callable
from typing import Any, cast

from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from regbench.tracking.address import without_credentials

# What a store raises when it is unreachable, full, read-only or damaged.
STORE_FAULTS = (MlflowException, SQLAlchemyError, sqlite3.Error, OSError)
LONGEST_OUTAGE_SECONDS = 120  # longer survives a slower restart, but reports a dead store later
_TRANSIENT_ERRORS = ("INTERNAL_ERROR", "TEMPORARILY_UNAVAILABLE")


def with_retries[Step: Callable[..., Any]](step: Step) -> Step:
    """The step, tried again while the store is unavailable.

    MLflow retries a refused connection, but neither one that breaks as a run is created nor a
    lost database.
    """

    def retried_step(*args: Any, **kwargs: Any) -> Any:
        deadline = time.monotonic() + LONGEST_OUTAGE_SECONDS
        while True:
            try:
                return step(*args, **kwargs)
            except MlflowException as error:
                if error.error_code not in _TRANSIENT_ERRORS or time.monotonic() > deadline:
                    raise
            time.sleep(1)

    return cast(Step, retried_step)


def describe_fault(error: Exception) -> str:
    return textwrap.shorten(
        without_credentials(str(error)).partition("\n")[0], 240, placeholder=" …"
    )


def _filter_log_record(record: logging.LogRecord) -> bool:
    """MLflow logs a traceback for a fault that it goes on to raise, and may quote the URI.

    It also warns at each logged model if the environment has no pip, as uv's have not.
    """
    record.msg, record.args = without_credentials(record.getMessage()), None
    return not (record.exc_info or "resolve installed pip version" in record.msg)


for _handler in logging.getLogger("mlflow").handlers:
    _handler.addFilter(_filter_log_record)

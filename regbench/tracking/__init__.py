"""The only part of regbench that knows MLflow."""

import os

# MLflow reads some of these as it is imported, so they are set first. The user's own values win.
_QUIET_MLFLOW = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # Its seven retries of a lost request then span two minutes, and start sooner.
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
}
for _name, _value in _QUIET_MLFLOW.items():
    os.environ.setdefault(_name, _value)

"""Time whole commands, as a user meets them."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with its workers'
    peak_megabytes: float  # of its largest process
    output: str


def python_cost(*words: str, folder: str, **variables: str) -> Cost:
    """Run `python WORDS` in the folder, away from the user's own MLflow store."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW_")}
    environment |= {"PYTHONPATH": str(CHECKOUT), "MLFLOW_DISABLE_TELEMETRY": "true", **variables}
    with TemporaryFile("w+", encoding="utf-8") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *words], cwd=folder, env=environment, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"python {' '.join(words)} failed:\n{output}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, output)

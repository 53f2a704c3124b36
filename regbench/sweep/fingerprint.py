"""What makes two jobs the same: their config, the content of their data, and the code."""

import hashlib
import inspect
from functools import cache
from importlib.metadata import version
from pathlib import Path

import regbench
from regbench.job import Job

# These draw the random numbers and do the sums.
_LIBRARIES = ("numpy", "scipy", "scikit-learn")


def fingerprint(config: str, job: Job, data_digest: str | None) -> str:
    # A user's own kind of dataset has its code outside the package.
    return _digest(config, data_digest or "", code_digest(), _source_digest(type(job.dataset)))


@cache
def code_digest() -> str:
    files = sorted(Path(regbench.__file__).parent.rglob("*.py"), key=Path.as_posix)
    sources = (file.read_text(encoding="utf-8") for file in files)
    return _digest(*sources, *map(version, _LIBRARIES))


@cache
def _source_digest(kind: type) -> str:
    try:
        return _digest(inspect.getsource(inspect.getmodule(kind) or kind))
    except (OSError, TypeError):  # it was defined at a prompt
        return ""


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]

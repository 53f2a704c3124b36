"""What makes two jobs the same: their config, the content of their data, and the code."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

import regbench
from regbench.data.dataset import Schema
from regbench.data.file import File
from regbench.data.loading import is_fixed, load_dataset
from regbench.job import Job
from regbench.plugins import source_digest

# Their versions can change random draws and numerical results.
_LIBRARIES = ("numpy", "scipy", "scikit-learn")


def fingerprint(config: str, job: Job, schema: Schema | None) -> str:
    """A draw is left out: it is known only to the worker that makes it."""
    if isinstance(job.dataset, File):  # t.csv and ./t.csv are one file
        node = json.loads(config)
        node["dataset"]["path"] = str(Path(str(job.dataset.path)).expanduser().resolve())
        config = json.dumps(node)
    data = (
        f"{schema.digest} {schema.content} {schema.test_content}"
        if schema and is_fixed(job.dataset)
        else ""
    )
    own = (part.source_digest for part in job.plugins)
    return _digest(config, data, code_digest(), generator_digest(job) or "", *own)


@cache
def code_digest() -> str:
    files = sorted(Path(regbench.__file__).parent.rglob("*.py"), key=Path.as_posix)
    sources = (file.read_text(encoding="utf-8") for file in files)
    return _digest(*sources, *map(version, _LIBRARIES))


def generator_digest(job: Job) -> str | None:
    """Of the module of a user's own kind of dataset. None for regbench's own."""
    kind: type = type(job.dataset)
    return None if kind.__module__.startswith("regbench.") else source_digest(kind)


def current_draw(job: Job) -> str | None:
    """The digest of what the job's generator draws today, or None if it fails."""
    try:
        return load_dataset(job.dataset, job.seed, job.cv.column).schema.content
    except Exception, SystemExit:  # the job will meet the fault again, and report it
        return None


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]

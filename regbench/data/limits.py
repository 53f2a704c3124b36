"""How large data may be. Past a limit, the refusal comes before the work."""

from contextlib import suppress
from pathlib import Path

lazy import psutil

from regbench.errors import InputError

MAX_ROWS = 100_000_000
MAX_FEATURES = 10_000_000
MAX_CLASSES = 1_000
MAX_LEVELS = 100_000  # of one text column

# The matrix itself, and the copy that a fit may need.
BYTES_PER_DENSE_CELL = 16
BYTES_PER_SPARSE_ENTRY = 48

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_memory() -> int:
    available = int(psutil.virtual_memory().available)
    # psutil sees the host, not the container. The file is absent, or says "max", without a limit.
    with suppress(OSError, ValueError):
        available = min(available, int(_CONTAINER_LIMIT.read_text()))
    return available


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    if n_bytes > (available := available_memory()):
        raise InputError(
            f"{what} needs about {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB are free. {remedy}"
        )


def require_shape(n_rows: int, n_features: int, remedy: str) -> None:
    for count, limit, unit in (n_rows, MAX_ROWS, "rows"), (n_features, MAX_FEATURES, "features"):
        if count > limit:
            raise InputError(f"{count:,} {unit} are past the limit of {limit:,}. {remedy}")

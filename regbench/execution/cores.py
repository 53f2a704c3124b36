"""How many cores to compute on."""

lazy from joblib import cpu_count

from regbench.errors import InputError

# Some oversubscription can be meant. Far more is a slip that would exhaust the memory.
_MOST_WORKERS_A_CORE = 4


def cores_to_use(workers: int | None) -> int:
    """By default, all that the affinity mask and a container's quota allow."""
    cores = int(cpu_count())
    if workers is not None and workers > _MOST_WORKERS_A_CORE * cores:
        raise InputError(f"workers={workers} is far more than the {cores} cores here. Give fewer.")
    return workers or cores

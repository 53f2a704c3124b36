"""Levels of a text column that too few rows have for their coefficients to mean anything."""

from collections.abc import Iterator, Mapping

import numpy as np

from regbench.arrays import Floats
from regbench.data.tables.words import counted, quoted
from regbench.result import Result

LARGEST_SHOWN = 8  # coefficients, in a run's summary
_FEW_ROWS = 5


def rests_on_few_rows(details: Mapping[str, Floats], n_rows: int) -> np.ndarray:
    """For each feature. Where one stands for two levels, either may be the rare one."""
    counts = details.get("rows", np.full_like(details["standardized"], np.nan))[0]
    return np.minimum(counts, n_rows - counts) < min(_FEW_ROWS, n_rows / 20)


def rare_levels(result: Result) -> Iterator[str]:
    """Those that would otherwise be shown among the largest coefficients."""
    schema, details = result.schema, result.coefficient_details
    if "rows" not in details:
        return
    sizes = np.abs(details["standardized"]).max(axis=0)
    is_rare = rests_on_few_rows(details, schema.n_samples) & (sizes > 0)
    shown = []
    for j in filter(is_rare.__getitem__, np.argsort(-sizes)[:LARGEST_SHOWN]):
        count, name = int(details["rows"][0, j]), quoted(schema.feature_names[j])
        rest = schema.n_samples - count
        shown.append(f"{name} ({counted(count, 'row') if count < rest else f'all but {rest}'})")
    if shown:
        yield (
            f"Too few rows to show an effect, whatever the coefficient: {', '.join(shown)}. "
            "Merge rare levels in the file, or get more such rows."
        )

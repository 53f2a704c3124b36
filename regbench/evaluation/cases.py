"""Rows that stand for several cases (`dataset.count`). Cases, and not rows, are dealt into folds.

Few cases are simply written out. Many are dealt into cells, and the cases of one row in one cell
become one weighted row. A fold takes whole cells, so time and memory do not grow with the counts.
"""

from dataclasses import replace

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.data.dataset import Dataset, Time
from regbench.errors import InputError
from regbench.job import FoldSpec

_MOST_CASES, _MOST_ENTRIES = 100_000, 5_000_000  # to write out
_MOST_TIMED_ENTRIES, _FEWEST_COLUMNS = 50_000_000, 50  # a row's risks take as much as so many
_CELLS_A_FOLD = 5  # where they have to be dealt more than once
_STREAM = 0xCA5E


def with_cases(dataset: Dataset, cv: FoldSpec, seed: int) -> Dataset:
    if (counts := dataset.counts) is None:
        return dataset
    if (total := int(counts.sum())) < 2:
        raise InputError(f"dataset.count gives {total} cases in all. It takes at least two.")
    width, cells = dataset.X.size / len(counts), None
    is_few = counts.max() <= 1 or (total <= _MOST_CASES and total * width <= _MOST_ENTRIES)
    is_timed = dataset.schema.target_columns.event  # Efron's rule counts tied cases one by one
    if is_timed and not is_few and total * max(width, _FEWEST_COLUMNS) > _MOST_TIMED_ENTRIES:
        raise InputError(
            f"Cox's model takes its cases one by one, and {total:,} are too many. Divide the "
            "counts by a common factor, and round them."
        )
    if is_few or is_timed:
        rows, sizes = np.arange(len(counts)).repeat(counts.astype(np.intp)), np.ones(total)
    elif cv.name == "loo":
        raise InputError(f"cv=loo would take {total:,} fits, one for each case. Use cv=kfold.")
    elif cv.name == "kfold":
        n_cells = cv.folds * (1 if cv.folds > 2 and cv.repeats == 1 else _CELLS_A_FOLD)
        rng = np.random.default_rng([seed, _STREAM])
        dealt = rng.multinomial(counts.astype(np.int64), np.full(n_cells, 1 / n_cells))
        rows, cells = dealt.nonzero()
        sizes = dealt[rows, cells].astype(float)
    else:  # a row's cases share their group or time
        rows = np.flatnonzero(counts)
        sizes = counts[rows]
    return replace(
        _taken(dataset, rows, sizes), schema=replace(dataset.schema, n_samples=total), cells=cells
    )


def _taken(dataset: Dataset, rows: Indices, sizes: Floats) -> Dataset:
    names = "X", "y", "offsets", "fold_labels", "lines"
    arrays = {
        name: values[rows] for name in names if (values := getattr(dataset, name)) is not None
    }
    return replace(
        dataset,
        **arrays,
        weights=sizes if dataset.weights is None else sizes * dataset.weights[rows],
        counts=sizes,
        times={name: Time(one.values[rows], one.is_date) for name, one in dataset.times.items()},
        dropped=None,
    )

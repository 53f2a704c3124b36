"""Load a job's data, and digest it, so that a source need not say whether it has changed."""

import hashlib
from dataclasses import replace

import numpy as np
from scipy import sparse

from regbench.data.bundled import BreastCancer, Digits
from regbench.data.columns.options import TableOptions
from regbench.data.dataset import Dataset
from regbench.data.frame import Frame, Frames
from regbench.data.positive import with_positive
from regbench.features.rounding import column_ranges, rounded_outwards
from regbench.job import DatasetSpec

_CHUNK_ELEMENTS = 2**20  # hashed at a time: larger chunks take more memory, and smaller more calls


def is_fixed(spec: DatasetSpec) -> bool:
    return getattr(spec, "is_fixed", False)


def load_dataset(
    spec: DatasetSpec, seed: int, fold_column: str | None, frames: Frames | None = None
) -> Dataset:
    if frames and isinstance(spec, Frame):
        dataset = spec.read(frames, fold_column)
    else:
        dataset = spec.load(seed, fold_column)
    has_classes = not dataset.schema.target_columns.event
    if (
        isinstance(spec, TableOptions | BreastCancer | Digits)
        and spec.positive is not None
        and has_classes
    ):
        dataset = with_positive(dataset, spec.positive)
    schema, test = dataset.schema, dataset.test
    # The last bits of a draw depend on the processor, and workers may have different ones.
    content = _digest(dataset, np.float64 if is_fixed(spec) else np.float32)
    has_ranges = is_fixed(spec) and not schema.is_sparse
    schema = replace(
        schema,
        content=content,
        digest=(schema.digest or content) if is_fixed(spec) else schema.digest,
        ranges=rounded_outwards(*column_ranges(dataset.X)) if has_ranges else None,
        test_content=test
        and _digest(
            Dataset(schema, test.X, test.y, test.weights, offsets=test.offsets), np.float64
        ),
        test_targets=test and hashlib.sha256(test.y.tobytes() + test.weights.tobytes()).hexdigest(),
    )
    return replace(dataset, schema=schema)


@np.errstate(over="ignore")
def _digest(dataset: Dataset, precision: type) -> str:
    """SHA-256 of all that a score depends on."""
    schema, X = dataset.schema, dataset.X
    names = [schema.target_name, *schema.feature_names], list(schema.classes or ())
    digest = hashlib.sha256(repr((names, np.shape(X), list(dataset.times))).encode())
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        digest.update(np.concatenate([X.indptr, X.indices], dtype=np.int64).tobytes())
        X = X.data
    times = (time.values for time in dataset.times.values())
    more = {key: one for key in ("offsets", "counts") if (one := getattr(dataset, key)) is not None}
    digest.update("".join(more).encode() + b"exposure" * bool(schema.target_columns.exposure))
    for array in X, dataset.y, dataset.weights, dataset.fold_labels, *times, *more.values():
        values = np.ravel([] if array is None else array)
        digest.update(len(values).to_bytes(8))
        for start in range(0, len(values), _CHUNK_ELEMENTS):
            digest.update(
                values[start : start + _CHUNK_ELEMENTS].astype(precision, copy=False).data
            )
    return digest.hexdigest()

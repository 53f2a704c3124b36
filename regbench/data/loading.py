"""Load a job's data, and digest it, so that a source need not say whether it has changed."""

import hashlib
from dataclasses import replace

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Matrix
from regbench.data.dataset import Dataset
from regbench.job import DatasetSpec

_CHUNK_ELEMENTS = 2**20  # hashed at a time: larger chunks take more memory, and smaller more calls


def is_fixed(spec: DatasetSpec) -> bool:
    return getattr(spec, "is_fixed", False)


def load_dataset(spec: DatasetSpec, seed: int, fold_column: str | None) -> Dataset:
    dataset: Dataset = spec.load(seed, fold_column)
    schema = dataset.schema
    # The last bits of a draw depend on the processor, and workers may have different ones.
    content = _digest(dataset, np.float64 if is_fixed(spec) else np.float32)
    schema = replace(
        schema,
        content=content,
        digest=(schema.digest or content) if is_fixed(spec) else schema.digest,
        ranges=_ranges(dataset.X) if is_fixed(spec) and not schema.is_sparse else None,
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
    for array in X, dataset.y, dataset.weights, dataset.fold_labels, *times:
        values = np.ravel([] if array is None else array)
        digest.update(len(values).to_bytes(8))
        for start in range(0, len(values), _CHUNK_ELEMENTS):
            digest.update(
                values[start : start + _CHUNK_ELEMENTS].astype(precision, copy=False).data
            )
    return digest.hexdigest()


@np.errstate(all="ignore")
def _ranges(X: Matrix) -> Floats:
    """Each feature's least and greatest value, rounded outwards so as to keep no row's own."""
    if sparse.issparse(X):
        columns = sparse.csc_array(X)
        low, high = columns.nanmin(axis=0).toarray(), columns.nanmax(axis=0).toarray()
    else:
        values = np.asarray(X, float)
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    step = 10 ** np.floor(np.log10(high - low) - 1)
    return np.nan_to_num([np.floor(low / step) * step, np.ceil(high / step) * step])

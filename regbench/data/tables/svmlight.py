"""The svmlight format: a label, then index:value pairs. It stays sparse."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
lazy from sklearn.datasets import load_svmlight_file

from regbench.arrays import Floats
from regbench.data.limits import BYTES_PER_SPARSE_ENTRY, require_memory, require_shape
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.source import Source
from regbench.errors import InputError

_BYTES_PER_PAIR = 10  # in the file. A lower guess refuses more files for want of memory


@dataclass(frozen=True)
class Pairs:
    X: sparse.csr_array  # column j holds index j
    labels: Floats
    queries: Floats  # the qid of each row, or empty


def feature_name(index: int) -> str:
    return f"x{index}"


def read_svmlight(source: Source) -> Pairs:
    name = source.path.name
    pairs = source.path.stat().st_size / _BYTES_PER_PAIR
    require_memory(BYTES_PER_SPARSE_ENTRY * pairs, name, TOO_LARGE)
    with source.open() as stream:
        try:
            X, labels, queries = load_svmlight_file(stream, zero_based=True, query_id=True)
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"{name} is not valid svmlight ({error}). Each line needs one number as its "
                "label, then index:value pairs with rising indices."
            ) from None
    require_shape(len(labels), X.shape[1], "Number the features from 1 without gaps.")
    if np.isinf(X.data).any():
        row = np.searchsorted(X.indptr, np.isinf(X.data).argmax(), side="right")
        raise InputError(f"Row {row} of {name} holds infinity. Mend it.")
    return Pairs(sparse.csr_array(X), labels, queries)

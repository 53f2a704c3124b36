"""numba's disk cache, keyed on all the engine's source, and with a checksum on every file.

numba checks only a kernel's own file, though the routines that it calls are compiled into it. After
an upgrade it would go on running the old ones.
"""

import hashlib
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

_FOLDERS = ("linalg", "losses", "penalties", "objective", "training", "solvers")
_ENGINE = ("arrays.py", "compiled.py", *(f"{folder}/**/*.py" for folder in _FOLDERS))


@cache
def engine_digest() -> str:
    package = Path(__file__).parent
    files = sorted(file for pattern in _ENGINE for file in package.glob(pattern))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), engine_digest()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    @property
    def is_filled(self) -> bool:
        return bool(self._cache_file._load_index())

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """numba's own key pickles a closure's contents, which differ in every process."""
        return signature, codegen.magic_tuple()


class _CheckedFiles(IndexDataCacheFile):
    """A file that is damaged or out of date counts as absent, so the kernel is compiled again."""

    def save(self, key: Any, data: Any) -> None:
        # numba writes the index before the code, and reuses file names, so the code is labelled.
        with suppress(OSError):  # a full disk costs only the next process its time
            super().save(key, zlib.compress(dumps((self._source_stamp, key, data)), level=1))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            *label, data = pickle.loads(zlib.decompress(super().load(key)))
            if label == [self._source_stamp, key]:
                return data
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return super()._load_index()
        return {}

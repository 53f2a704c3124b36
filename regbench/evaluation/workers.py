"""Fits side by side, one a thread, with BLAS held to one thread each."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.pool import ThreadPool

from threadpoolctl import ThreadpoolController

Progress = Callable[[str, int, int], None]  # what is under way, steps done, steps in all

_blas = cache(ThreadpoolController)  # finding the libraries takes milliseconds
_openmp = cache(ThreadpoolController)


@dataclass(frozen=True)
class Workers:
    pool: ThreadPool | None = None
    progress: Progress | None = None

    def map[Item, Output](
        self, what: str, work: Callable[[Item], Output], items: Sequence[Item]
    ) -> list[Output]:
        report = self.progress or (lambda *_: None)
        report(what, 0, len(items))
        outputs = []
        for output in self.pool.imap(work, items) if self.pool else map(work, items):
            outputs.append(output)
            report(what, len(outputs), len(items))
        return outputs


def one_openmp_thread() -> AbstractContextManager[object]:
    """For the calling thread, since the folds already take the cores. Import the library first."""
    return _openmp().limit(limits=1, user_api="openmp")


@contextmanager
def working(threads: int, progress: Progress | None = None) -> Iterator[Workers]:
    with ExitStack() as stack:
        stack.enter_context(_blas().limit(limits=1, user_api="blas"))
        # Solvers may filter warnings, and only the calling thread can safely undo that.
        stack.enter_context(warnings.catch_warnings())
        # Unlike an executor's, this pool's threads do not hold up Ctrl-C.
        pool = stack.enter_context(ThreadPool(threads)) if threads > 1 else None
        yield Workers(pool, progress)

"""Runs tasks on threads, so that errors and Ctrl-C reach the caller promptly."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

lazy from joblib import cpu_count

from sawe.support.arrays import Bytes


def usable_cores() -> int:
    """The cores that this process may use, within any container quota."""
    return int(cpu_count())


@contextmanager
def in_threads[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], n_threads: int, stop: Bytes | None = None
) -> Iterator[Iterator[Result]]:
    """The results, in order. Leaving the block sets `stop[0]`, for work that watches it, and waits.

    With no threads the caller does the work, as suits work that starts threads itself.
    """
    if not n_threads:
        yield map(work, tasks)
        return
    # Work waits until every thread has started, since Ctrl-C during a start leaves that thread unjoined.
    started = Event()
    pool = ThreadPoolExecutor(n_threads, "sawe", initializer=started.wait)
    try:
        results = pool.map(work, tasks, buffersize=8 * n_threads)
        started.set()
        yield results
    finally:
        if stop is not None:
            stop[0] = 1
        started.set()
        pool.shutdown(cancel_futures=True)


def run_all[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], n_threads: int
) -> list[Result]:
    """All the results of `in_threads`."""
    with in_threads(work, tasks, n_threads) as results:
        return list(results)

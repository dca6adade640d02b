"""Runs tasks on threads, so that errors and Ctrl-C reach the caller promptly."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from sawe.arrays import Bytes

Task = TypeVar("Task")
Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may use, within any container quota."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def in_threads[Task, Result](
    work: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int, stop: Bytes | None = None
) -> Iterator[Iterator[tuple[Task, Result]]]:
    """Give `(task, work(task))` in the order of `tasks`. No thread outlives the block.

    `stop[0]` is set on leaving the block, for kernels that watch it.
    """
    stop = np.zeros(1, np.uint8) if stop is None else stop
    stop[0] = 0
    waiting, turn = iter(range(len(tasks))), threading.Lock()
    finished: queue.SimpleQueue[tuple[int, Result] | BaseException] = queue.SimpleQueue()

    def serve() -> None:
        try:
            while not stop[0]:
                with turn:
                    index = next(waiting, None)
                if index is None:
                    return
                finished.put((index, work(tasks[index])))
        except BaseException as error:
            finished.put(error)

    def results() -> Iterator[tuple[Task, Result]]:
        early: dict[int, Result] = {}
        for index, task in enumerate(tasks):
            while index not in early:
                try:
                    result = finished.get(timeout=0.2)  # Windows cannot interrupt an endless wait
                except queue.Empty:
                    continue
                if isinstance(result, BaseException):
                    raise result
                early.update([result])
            yield task, early.pop(index)

    threads = [threading.Thread(target=serve, name="sawe") for _ in range(min(n_threads, len(tasks)))]
    try:
        with turn:  # none works until all have started, or starting the last would wait on the first
            for thread in threads:
                thread.start()
        yield results()
    finally:
        stop[0] = 1
        for thread in threads:
            if thread.ident is not None:
                thread.join()

"""Progress: a bar on a terminal or in a notebook, and INFO lines for whoever asks `logging` for them."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator

lazy from rich import progress as bars
lazy from rich.console import Console

logger = logging.getLogger("sawe")

_QUIET_SECONDS = 0.2


class Progress:
    """Counts the work of one phase. Use it as a context manager, from one thread."""

    def __init__(
        self, phase: str, total: int | None, unit: str = "words", log_every: float = 1.0, least_step: int = 1
    ) -> None:
        self.phase, self.total, self.unit = phase, total, unit
        self.log_every, self.least_step = log_every, least_step  # seconds and units between log lines
        self.done = self._done_at_log = 0
        self._started = self._logged = time.monotonic()
        self._bar: bars.Progress | None = None
        self._is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
        if failure is None:
            self._log()

    def advance(self, amount: int) -> None:
        """Count `amount` more units as done."""
        self.done += amount
        if self._is_watched and time.monotonic() - self._started > _QUIET_SECONDS:
            self._draw()
        if (
            time.monotonic() - self._logged >= self.log_every
            and self.done - self._done_at_log >= self.least_step
        ):
            self._log()

    def counting[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        """Count each as one unit."""
        for item in items:
            yield item
            self.advance(1)

    def _draw(self) -> None:
        if self._bar is None:
            console = Console(stderr=True, force_terminal=True, force_jupyter=False)
            self._bar = bars.Progress(console=console, transient=True, redirect_stdout=False)
            self._bar.add_task(self.phase, total=self.total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self.done)

    def _log(self) -> None:
        self._logged, self._done_at_log = time.monotonic(), self.done
        rate = self.done / max(self._logged - self._started, 1e-9)
        share = f" ({self.done / self.total:.0%})" if self.total else ""
        left = (
            f", {(self.total - self.done) / rate:.0f} s left"
            if 0 < self.done < (self.total or 0) and self.total
            else ""
        )
        logger.info(
            "%s: %d %s%s, %.0f %s/s%s", self.phase, self.done, self.unit, share, rate, self.unit, left
        )

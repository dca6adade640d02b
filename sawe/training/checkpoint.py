"""Lets a training run go on from where it was stopped."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.files.archive import Archive, State, read_archive, write_archive
from sawe.files.atomic import StrPath, check_writable
from sawe.support.checks import whole_number
from sawe.support.messages import Message, Option
from sawe.support.progress import logger

KIND = "checkpoint"


class Checkpoint:
    """A run is a fixed series of steps. The file holds how many are done and the state they led to.

    With no `path`, every step is due and nothing is written.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        job: Callable[[], Mapping[str, Any]] = dict,
        state: Callable[[], State] = lambda: ({}, {}),
    ) -> None:
        self.path, self._state = path, state
        self.saved: Archive | None = None
        self._n_steps = self._n_steps_saved = 0
        self._working: dict[str, NDArray[Any]] = {}
        if path is None:
            return
        self._job = json.loads(json.dumps(job()))
        check_writable(path)
        if os.path.exists(local := os.path.expanduser(path)) and os.path.getsize(local):
            self.saved = read_archive(path)
            self._refuse_another_job(path, self.saved)
            with self.saved.reading():
                self._n_steps_saved = whole_number("n_steps", self.saved.meta["n_steps"], 0, 2**62)
            logger.info("resuming from %s, after %d steps", path, self._n_steps_saved)

    def _refuse_another_job(self, path: StrPath, saved: Archive) -> None:
        if saved.kind != KIND:
            raise ValueError(f"{path} holds a {saved.kind}, not a checkpoint; choose another path")
        with saved.reading():
            before = dict(saved.meta["job"])
        for name in {**self._job, **before}:
            if (then := before.get(name)) != (now := self._job.get(name)):
                problem = t"{path} is the checkpoint of another run: {Option(name)} was {then!r}, now {now!r}"
                raise ValueError(Message(problem, "restore that", "delete the checkpoint to start again"))

    def is_due(self) -> bool:
        """Move to the next step, and tell whether it has yet to be done."""
        self._n_steps += 1
        return self._n_steps > self._n_steps_saved

    def keep(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Save these working arrays with each later step. When resuming, fill them from the file.

        If the file lacks them, all later steps are due.
        """
        for name, array in arrays.items():
            self._working[key := f"working.{name}"] = array
            if self.saved is not None and key in self.saved.arrays:
                np.copyto(array, self.saved.array(key, array.dtype, array.shape))
            else:
                self._n_steps_saved = min(self._n_steps_saved, self._n_steps)

    def save(self) -> None:
        """Record that the current step is done."""
        self.saved = None  # a step has run, so all that the file held has been taken up
        if self.path is not None:
            meta, arrays = self._state()
            meta = {**meta, "job": self._job, "n_steps": self._n_steps}
            write_archive(self.path, KIND, meta, {**arrays, **self._working})

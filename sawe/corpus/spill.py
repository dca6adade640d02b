"""Append-only bytes that move from memory to a nameless temporary file once they are large."""

import os
import tempfile
import threading
import weakref
from typing import IO

MEMORY_LIMIT = 1 << 24
_SEEKING = threading.Lock()


class Spill:
    """Write everything first; then read from any number of threads."""

    def __init__(self) -> None:
        self.size = 0
        self._memory = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, data: bytes) -> None:
        """Add `data` at the end."""
        self.size += len(data)
        self._memory += data
        if self.size > MEMORY_LIMIT:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                while self._memory:
                    del self._memory[: self._file.write(self._memory)]
            except OSError as error:
                advice = "set TMPDIR to a folder with more room for the numbered corpus"
                raise OSError(error.errno, f"{error.strerror}; {advice}") from error

    def read(self, start: int, stop: int) -> bytes:
        """A copy of the bytes from `start` to `stop`."""
        stop = min(stop, self.size)
        if self._file is None or start >= stop:
            return bytes(memoryview(self._memory)[start:stop])
        # Not mapped, so that the corpus never counts towards the process's memory.
        if (
            hasattr(os, "pread")
            and len(data := os.pread(self._file.fileno(), stop - start, start)) == stop - start
        ):
            return data
        with _SEEKING:
            self._file.seek(start)
            return self._file.read(stop - start)

"""Checks of arguments, with errors that name the value and what is allowed."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import fields
from numbers import Integral, Real
from pathlib import Path
from string.templatelib import Template
from typing import Any

import numpy as np
lazy import psutil

from sawe.support.messages import Message, Option

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`."""
    if not isinstance(value, Integral):
        raise TypeError(_must_be(name, "a whole number", value))
    if not low <= int(value) <= high:
        raise ValueError(_must_be(name, f"from {low:,} to {high:,}", value))
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a finite float from `low` to `high`."""
    if not isinstance(value, Real):
        raise TypeError(_must_be(name, "a number", value))
    if not (math.isfinite(value) and low <= float(value) <= high):
        raise ValueError(_must_be(name, f"from {low:g} to {high:g}", value))
    return float(value)


def check_topn(topn: int | None) -> int | None:
    """How many results to give, as the end of a slice; None is all."""
    return None if topn is None else whole_number("topn", topn, 0, 2**62)


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a `value` that is not among `choices`."""
    if not any(value == choice for choice in choices):
        raise ValueError(_must_be(name, f"one of {', '.join(map(repr, choices))}", value))


def make_options_plain(options: Any) -> None:
    """Put Python's scalars in place of numpy's in a dataclass, and refuse True or False for a number."""
    for option in fields(options):
        if isinstance(value := getattr(options, option.name), np.generic):
            value = vars(options)[option.name] = value.item()
        if isinstance(value, bool) and "bool" not in str(option.type):
            raise TypeError(f"{option.name} is not a switch, so it cannot be {value}")


def require_memory(n_bytes: int, job: str, *remedies: str | Template) -> None:
    """Refuse a job that cannot fit in memory, before it starts."""
    if n_bytes >= 1 << 26 and n_bytes > (free := _available_memory()):
        problem = f"{job} needs about {n_bytes / 1e9:.1f} GB and {free / 1e9:.1f} GB is free"
        raise MemoryError(Message(problem, *remedies))


def _available_memory() -> int:
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    with suppress(OSError, RuntimeError):  # Windows without its performance counters
        room[0] += psutil.swap_memory().free
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(limit - used.vms)
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # not in a container, or in one without a limit
            room.append(int(Path(path).read_text()) - used.rss)
    return int(min(room))


def _must_be(name: str, expected: str, value: object) -> Message:
    return Message(t"{Option(name)} must be {expected}, not {value!r}")

"""Checks of arguments, with errors that name the value and what is allowed."""

import math
from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`."""
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, not {value!r}")
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a finite float from `low` to `high`."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (math.isfinite(value) and low <= float(value) <= high):
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value!r}")
    return float(value)


def check_topn(topn: int | None) -> int | None:
    """How many results to give, as the end of a slice; None is all."""
    return None if topn is None else whole_number("topn", topn, 0, 2**62)


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a `value` that is not among `choices`."""
    if not any(value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def make_options_plain(options: Any) -> None:
    """Put Python's scalars in place of numpy's in a dataclass, and refuse True or False for a number."""
    for option in fields(options):
        if isinstance(value := getattr(options, option.name), np.generic):
            value = vars(options)[option.name] = value.item()
        if isinstance(value, bool) and "bool" not in str(option.type):
            raise TypeError(f"{option.name} is not a switch, so it cannot be {value}")


def require_memory(n_bytes: int, job: str, remedy: str) -> None:
    """Refuse a job that cannot fit in memory, before it starts."""
    if n_bytes < 1 << 26:  # not worth asking the system
        return
    available = _available_memory()
    if n_bytes > available:
        raise MemoryError(
            f"{job} needs about {n_bytes / 1e9:.1f} GB and {available / 1e9:.1f} GB is free; {remedy}"
        )


def _available_memory() -> int:
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(limit - used.vms)
    try:
        with open("/sys/fs/cgroup/memory.max") as container_limit:
            room.append(int(container_limit.read()) - used.rss)
    except OSError, ValueError:  # not in a container, or in one without a limit
        pass
    return int(min(room))

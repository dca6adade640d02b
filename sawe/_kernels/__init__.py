"""Chooses, at import, which build of the kernels runs. `SAWE_SIMD` overrides the choice."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from sawe import _core
from sawe.support.arrays import Floats

WIDEST_LANES = 16


def _module_name(level: str, name: str) -> str:
    return f"sawe.{name}" if level == "baseline" else f"sawe._kernels.{level}.{name}"


def load(level: str, name: str) -> ModuleType:
    """The extension `name` as built for `level`."""
    return import_module(_module_name(level, name))


LEVELS = [level for level in _core.levels_of_processor() if find_spec(_module_name(level, "_core"))]
LEVEL = os.environ.get("SAWE_SIMD") or LEVELS[0]
if LEVEL not in LEVELS:
    raise ImportError(f"SAWE_SIMD={LEVEL!r} cannot run here; unset it or choose from {', '.join(LEVELS)}")

if TYPE_CHECKING:
    from sawe import _cluster as cluster
    from sawe import _core as core
else:
    core, cluster = load(LEVEL, "_core"), load(LEVEL, "_cluster")

__all__ = ["LEVEL", "LEVELS", "WIDEST_LANES", "cluster", "core", "load", "padded", "padded_width"]


def padded_width(width: int, lanes: int = WIDEST_LANES) -> int:
    """`width` rounded up to whole registers."""
    return -(-width // lanes) * lanes


def padded(matrix: Floats, lanes: int = WIDEST_LANES) -> Floats:
    """An aligned copy, with zero columns up to whole registers; by default, those of any level."""
    copy = core.aligned_zeros(len(matrix), padded_width(np.shape(matrix)[1], lanes))
    copy[:, : matrix.shape[1]] = matrix
    return copy

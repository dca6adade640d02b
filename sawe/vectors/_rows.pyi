from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.support.arrays import Floats

def parse_numbers(text: bytes, row: NDArray[np.floating[Any]]) -> int: ...
def format_rows(keys: list[bytes], vectors: Floats, binary: bool) -> bytes: ...
def split_binary_rows(data: bytes, vectors: Floats) -> tuple[list[bytes], int]: ...

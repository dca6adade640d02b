"""The sketch's ceilings against the true products."""

import numpy as np
import pytest

from sawe import _kernels as simd


@pytest.mark.parametrize("width", [1, 7, 200, 1024])
def test_ceilings_lie_just_above_the_products(level, width):
    random = np.random.default_rng(width)
    rows = random.standard_normal((300, width), np.float32) * np.logspace(-9, 9, 300, dtype="f4")[:, None]
    rows[:4] = np.ones(width), -np.ones(width), np.zeros(width), np.eye(width)[-1]
    sketch = simd.load(level, "_cluster").Sketch(rows)
    for query in (*rows[:4], rows[150], -np.abs(rows[151])):
        excess = sketch.ceilings(query)[: len(rows)] - rows.astype(float) @ query
        assert (excess >= 0).all()
        assert (
            excess <= np.abs(rows).max(axis=1) * np.abs(query).sum() * (0.01 + width / 5000) + 1e-20
        ).all()

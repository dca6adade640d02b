import pytest

from sawe import _kernels as simd


@pytest.fixture(params=simd.LEVELS)
def level(request):
    """Each instruction set that this processor runs."""
    return request.param


@pytest.fixture
def core(level):
    return simd.load(level, "_core")

import copy

import pytest
from planted import fit, planted_lines


@pytest.fixture(scope="session")
def lines():
    return planted_lines()


@pytest.fixture(scope="session")
def trained(lines):
    """Shared by all tests, so none may change it."""
    return fit(lines)


@pytest.fixture
def model(trained):
    return copy.deepcopy(trained)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.sawe"

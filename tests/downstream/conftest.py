import pytest
from planted import fit, planted_lines

from sawe import Texts


@pytest.fixture(scope="session")
def model():
    """Shared by all tests, so none may change it."""
    return fit(Texts(map(" ".join, planted_lines())))


@pytest.fixture(scope="session")
def model_path(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("downstream") / "model.sawe")
    return path

"""Models that earlier versions saved; see tests/fixtures/make_fixture.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import answers

from sawe import SenseWord2Vec
from sawe.files.archive import FORMAT_VERSION


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_each_format_gives_the_answers_that_it_gave(version, mmap):
    path = Path(__file__).parents[1] / "fixtures" / f"format-{version}.sawe"
    expected = json.loads(path.with_suffix(".json").read_text())
    found = answers(SenseWord2Vec.load(path, mmap))
    for part in ("chances", "similarities"):  # their last bits depend on the processor
        assert_allclose(np.hstack(found.pop(part)), np.hstack(expected.pop(part)), atol=1e-4)
    for sense in (*found["senses"], *expected["senses"]):
        sense[-1] = sense[-1][0]  # so does the order of neighbours that nearly tie
    assert found == expected

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from planted import SETTINGS, about, planted_lines
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sawe import SenseVectorizer

LINES = planted_lines(400, seed=4, topics=("river", "money"))
TEXTS = [" ".join(line) for line in LINES]
LABELS = ["river" in text for text in TEXTS]


@pytest.mark.parametrize("kind", ["soft", "hard", "words"])
def test_a_document_is_the_mean_of_its_known_tokens(model, kind):
    line = ["river1", "bank", "money1", "the", "the"]
    tokens = model.wv[line] if kind == "words" else model.token_vectors(line, soft=kind == "soft")
    vectorizer = SenseVectorizer(model, vectors=kind, smoothing=None, normalize=False)
    rows = vectorizer.fit_transform(iter(["", [*line, "unknown"], "unknown", " ".join(line)]))
    np.testing.assert_allclose(rows, np.outer([0, 1, 0, 1], tokens.mean(axis=0)), atol=1e-5)
    assert rows.dtype == np.float32
    assert vectorizer.transform([]).shape == (0, model.vector_size)


def test_common_words_weigh_less_and_rows_have_length_one(model):
    both, rare, common, empty = SenseVectorizer(model).fit_transform(["seldom the", "seldom", "the", ""])
    assert both @ rare > both @ common
    assert (np.linalg.norm(both), empty.any()) == (pytest.approx(1), False)


def test_a_clone_shares_the_model_and_is_not_fitted(model):
    twin = clone(make_pipeline(SenseVectorizer(model, vectors="hard").fit([])))[0]
    assert (twin.model is model, twin.vectors) == (True, "hard")
    with pytest.raises(NotFittedError):
        twin.transform(TEXTS)


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_grid_search(model, model_path, n_jobs):
    for source in (model, model_path):
        pipeline = make_pipeline(SenseVectorizer(source), LogisticRegression())
        grid = {"sensevectorizer__vectors": ["soft", "words"]}
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=n_jobs, error_score="raise").fit(TEXTS, LABELS)
        assert search.best_score_ > 0.95
        restored = pickle.loads(pickle.dumps(search))
        assert restored.predict([about("river", "bank"), about("money", "bank")]).tolist() == [True, False]


def test_fit_trains_a_model_on_strings_or_tokens():
    from_text = SenseVectorizer(settings=SETTINGS).fit_transform(iter(TEXTS))
    assert np.array_equal(from_text, SenseVectorizer(settings=SETTINGS).fit(LINES).transform(LINES))
    assert LogisticRegression().fit(from_text, LABELS).score(from_text, LABELS) > 0.95


def test_a_column_of_a_frame(model):
    columns = ColumnTransformer([("senses", SenseVectorizer(model), "text")]).set_output(transform="pandas")
    frame = columns.fit_transform(pd.DataFrame({"text": TEXTS}))
    assert frame.shape == (len(TEXTS), model.vector_size)


def test_bad_use(model):
    for options, documents, message in (
        ({}, "one string", "list or one column"),
        ({}, pd.DataFrame({"text": TEXTS}), "list or one column"),
        ({}, ["bank", float("nan")], "not nan"),
        ({"vectors": "senses"}, TEXTS, "'soft'"),
        ({"settings": {"window": 2}}, TEXTS, "either"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            SenseVectorizer(model, **options).fit_transform(documents)


def test_rearranged_word_vectors_are_not_taken_for_other_words(model):
    (own := copy.deepcopy(model)).wv.sort_by_descending_frequency()
    with pytest.raises(ValueError, match="rearranged"):
        SenseVectorizer(own, vectors="words").fit_transform(TEXTS)

import copy
import io
import pickle
import random

import pytest
from peer import datapath

from sawe import LineSentence, ModelFileError, Word2Vec, utils
from sawe.corpus import numbered
from sawe.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases

TEXT = [["new", "york", "is", "big"], ["the", "bank", "of", "américa", "in", "new", "york"], []] * 3
SENTENCE = ["of", "new", "york", "bank", "of", "américa", "of"]
JOINED = ["of", "new_york", "bank_of_américa", "of"]


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count


@pytest.fixture
def phrases():
    return Phrases(TEXT, min_count=1, threshold=1, connector_words=ENGLISH_CONNECTOR_WORDS)


def test_counts_and_scores(phrases):
    assert list(phrases.vocab.items())[:4] == [("new", 6), ("york", 6), ("new_york", 6), ("is", 3)]
    assert (len(phrases.vocab), phrases.corpus_word_count) == (11, 33)
    assert "of" not in phrases.vocab
    assert phrases.export_phrases()["new_york"] == (6 - 1) / (6 * 6) * 11
    assert phrases.find_phrases([SENTENCE]) == {"new_york": 5 / 36 * 11, "bank_of_américa": 2 / 9 * 11}
    assert [score is None for _, score in phrases.analyze_sentence(SENTENCE)] == [True, False, False, True]


def test_sentences_and_corpora_of_every_kind(phrases):
    for model in (phrases, phrases.freeze()):
        assert model[SENTENCE] == model[iter(SENTENCE)] == model[tuple(SENTENCE)] == JOINED
        assert model[[]] == []
        corpus = model[[SENTENCE, []]]
        assert list(corpus) == list(corpus) == list(model[iter([iter(SENTENCE), []])]) == [JOINED, []]
        assert (len(corpus), corpus[0]) == (2, JOINED)
        assert "new_york" in Word2Vec(model[TEXT], min_count=1, vector_size=4).wv


def test_files_and_sentences_that_span_blocks(phrases, tmp_path, monkeypatch):
    monkeypatch.setattr(numbered, "_TOKENS_IN_BATCH", 3)
    (path := tmp_path / "text").write_text("\n".join(map(" ".join, TEXT)), encoding="utf-8")
    for source in (path, LineSentence(path), iter(TEXT)):
        assert Phrases(source, connector_words=ENGLISH_CONNECTOR_WORDS).vocab == phrases.vocab


def test_a_very_frequent_word():
    assert dict(Phrases([["a"] * 70_000]).vocab) == {"a": 70_000, "a_a": 69_999}


def test_edits_take_effect(phrases):
    frozen = phrases.freeze()
    assert frozen[SENTENCE] == JOINED
    del frozen.phrasegrams["new_york"]
    frozen.phrasegrams["york_bank"] = float("inf")
    assert frozen[SENTENCE] == ["of", "new", "york_bank", "of", "américa", "of"]
    frozen.phrasegrams = {}
    assert frozen[SENTENCE] == SENTENCE

    del phrases.vocab["bank_of_américa"]
    assert phrases[SENTENCE] == ["of", "new_york", *SENTENCE[3:]]
    phrases.threshold = 100
    assert phrases[SENTENCE] == SENTENCE
    phrases.add_vocab(TEXT)
    assert (phrases.vocab["new"], phrases.vocab["bank_of_américa"], len(phrases.vocab)) == (12, 3, 11)


def test_saving_and_copying(phrases, tmp_path):
    for model in (phrases, phrases.freeze()):
        model.save(tmp_path / "model")
        copies = Phrases.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)
        for found in copies:
            assert repr(found) == repr(model)
            assert list(found.analyze_sentence(SENTENCE)) == list(model.analyze_sentence(SENTENCE))
    Word2Vec(TEXT, min_count=1, vector_size=4).save(tmp_path / "model")
    with pytest.raises(ModelFileError, match="holds a Word2Vec"):
        Phrases.load(tmp_path / "model")


def test_a_scoring_function_is_used_and_never_saved():
    phrases, file = Phrases(TEXT, threshold=5, scoring=by_count), io.BytesIO()
    assert phrases.export_phrases() == {"new_york": 6}
    with pytest.raises(ValueError, match="save freeze"):
        phrases.save(file)
    phrases.freeze().save(file)
    file.seek(0)
    assert Phraser.load(file).phrasegrams == {"new_york": 6}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Phrases(min_count=0), "min_count"),
        (lambda: Phrases(threshold=0), "threshold"),
        (lambda: Phrases(scoring="npmi"), "threshold must be from -1 to 1"),
        (lambda: Phrases(scoring="pmi"), "scoring must be one of"),
        (lambda: Phrases(scoring=len), "worda_count"),
        (lambda: Phrases(delimiter=b"_"), "delimiter must be a string"),
        (lambda: Phrases(["new york"]), "list of tokens"),
        (lambda: Phrases([[1, 2]]), "convert the tokens"),
        (lambda: Phrases(TEXT)["new york"], "split it first"),
        (lambda: Phrases(TEXT)[["new", None]], "made of strings"),
        (lambda: Phrases(TEXT, delimiter="").freeze(), "without a delimiter"),
        (lambda: utils.simple_preprocess(float("nan")), "drop missing values"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_the_tokenizers():
    text = "Šéf's 2nd _café, I naïvely_said incomprehensibilities"
    assert utils.simple_preprocess(text) == ["šéf", "nd", "naïvely_said"]
    assert utils.simple_preprocess(text.encode() + b"\xff", True, 1, 3) == ["sef", "s", "nd", "i"]
    assert list(utils.tokenize(text, deacc=True))[:4] == ["Sef", "s", "nd", "_cafe"]


@pytest.mark.slow
def test_the_tokenizers_equal_gensims(gensim):
    # The two Pythons have different editions of Unicode, which agree on these blocks.
    characters = [*map(chr, [*range(0x800), *range(0x1E00, 0x2400)]), *" _" * 200]
    text = "".join(random.Random(0).choices(characters, k=50_000))
    assert utils.deaccent(text) == gensim.utils.deaccent(text)
    for deacc in (False, True):
        assert utils.simple_preprocess(text, deacc, 1) == gensim.utils.simple_preprocess(text, deacc, 1)


def two_rounds(module, sentences, settings):
    """All that two stacked models show. In the second, a joined token and a pair can be spelled alike."""
    from importlib import import_module

    shown = []
    for _ in range(2):
        model = import_module(module).Phrases(sentences, **settings)
        frozen = model.freeze()
        shown += [list(model.vocab.items()), list(frozen.phrasegrams.items()), list(frozen[sentences])]
        shown += [model.find_phrases(sentences), model.corpus_word_count, str(model), str(frozen)]
        shown.append(sentences := list(model[sentences]))
    return shown


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"min_count": 1, "threshold": 0.5, "delimiter": "aa"},
        {"min_count": 2, "threshold": 1, "connector_words": ENGLISH_CONNECTOR_WORDS, "delimiter": " "},
        {"scoring": "npmi", "threshold": 0.1, "connector_words": ENGLISH_CONNECTOR_WORDS},
        {"max_vocab_size": 9000, "min_count": 2},
    ],
)
def test_phrases_equal_gensims(peer, gensim, settings):
    odd = ["a", "b", "a_b", "_", "", "of", "é", "\ud800", "b_", "\0"]
    rng = random.Random(0)
    sentences = gensim.test.utils.lee_corpus_list + [rng.choices(odd, k=n % 9) for n in range(300)]
    theirs = peer.run(two_rounds, "gensim.models.phrases", sentences, settings)
    assert theirs[1], "no phrase was found"
    for ours, expected in zip(two_rounds("sawe.models.phrases", sentences, settings), theirs, strict=True):
        assert ours == expected


@pytest.mark.slow
def test_gensims_files(gensim, phrases, tmp_path):
    theirs = gensim.models.Phrases(TEXT, 1, 0.1, scoring="npmi", connector_words=ENGLISH_CONNECTOR_WORDS)
    assert ENGLISH_CONNECTOR_WORDS == gensim.models.phrases.ENGLISH_CONNECTOR_WORDS
    for model, kind in ((theirs, Phrases), (theirs.freeze(), FrozenPhrases)):
        model.save(str(tmp_path / "model"))
        assert type(found := kind.load(tmp_path / "model")) is kind
        assert found.find_phrases(TEXT) == model.find_phrases(TEXT) != {}
    sentences = gensim.test.utils.common_texts
    for kind in ("phrases", "phraser"):
        for name in ("3.6.0.model", "no-common-terms.pkl", "no-scoring.pkl", "scoring-str.pkl"):
            path = datapath(f"{kind}-{name}")
            assert Phrases.load(path).find_phrases(sentences) == gensim.models.Phrases.load(
                path
            ).find_phrases(sentences)

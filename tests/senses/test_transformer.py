"""A real masked language model, and a tiny one with random weights for what needs no knowledge."""

import copy
import json
import os
import pickle
import shutil
import signal
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import SETTINGS, about, fit, key_in, planted_lines

from sawe import Biscuit, SenseWord2Vec, Texts, Transformer
from sawe.corpus.quoting import Excerpt

NOT_OURS = "type builtins"  # a warning from a dependency of transformers
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings(f"ignore:{NOT_OURS}")]

REAL = "distilbert/distilbert-base-uncased"
RIVER = [
    "{} moored the boat on the muddy bank of the river.",
    "Reeds grew on the steep bank where {} went fishing.",
    "{} swam across the stream to the far bank.",
    "The flood washed away the grassy bank as {} watched.",
]
MONEY = [
    "{} asked the bank for a loan.",
    "The bank raised its interest rates, {} said.",
    "{} opened a savings account at the bank.",
    "The central bank paid {} a salary.",
]
PEOPLE = ["Anna", "The doctor", "My uncle", "A student", "Our neighbour", "Peter", "The mayor", "Her son"]


def tiny_model(folder, seed):
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "bank", "bass", "river", "money", "music", "fish"]
    words += [
        *"abcdefghijklmnopqrstuvwxyz.,",
        *(f"##{each}" for each in "abcdefghijklmnopqrstuvwxyz0123456789"),
    ]
    torch.manual_seed(seed)
    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(vocab_size=len(words), max_position_embeddings=98, **sizes)).save_pretrained(
        folder
    )
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("tiny"), 0)


@pytest.fixture(scope="module")
def shared(trained, lines, tiny):
    model = copy.deepcopy(trained)
    model.examine("bank", lines, encoder=tiny, n_senses=2)
    return model


@pytest.fixture
def read(shared):
    return copy.deepcopy(shared)


@pytest.fixture
def inputs(tiny, monkeypatch):
    """The rows that the tiny model is given from now on, as text."""
    network, seen = Transformer.of(tiny).fetched()[1], []
    forward = network._forward
    network._remembered.clear()

    def noting(rows):
        seen.extend(network._tokenizer.decode(row.ids, skip_special_tokens=True) for row in rows)
        return forward(rows)

    monkeypatch.setattr(network, "_forward", noting)
    return seen


def test_a_real_model_knows_words_that_the_corpus_never_had(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n\n".join(line.format(who) for who in PEOPLE for line in RIVER + MONEY))
    model = SenseWord2Vec(corpus, min_count=1, epochs=5, workers=1).train()
    model.examine("bank", encoder=REAL, n_senses=2)
    new = ["Ducks nested along a sandy bank of the Thames.", "Robbers stole cash from a bank in Paris."]
    river, money = (model.disambiguate(line, "bank").argmax() for line in new)
    assert river != money
    for lines, sense in ((RIVER, river), (MONEY, money)):
        assert {model.disambiguate(line.format("She"), "bank").argmax() for line in lines} == {sense}
    identity = model.inventory.transformers[0].identity()
    assert (identity["name"], len(identity["revision"])) == (REAL, 40)


def test_states_are_those_of_a_plain_call(tiny):
    import torch
    from transformers import AutoModel, AutoTokenizer

    text, network = "Fish, river7 bank.", Transformer.of(tiny).fetched()[1]
    with torch.no_grad():
        hidden = AutoModel.from_pretrained(tiny)(
            **AutoTokenizer.from_pretrained(tiny)(text, return_tensors="pt")
        )
    expected = [hidden.last_hidden_state[0, own].mean(0).numpy() for own in ([3, 4], [5], [3, 4, 5])]
    excerpts = [Excerpt(text, 6, 12), Excerpt(text, 13, 17), Excerpt(text, 6, 17), Excerpt("a b " * 20, 0, 1)]
    assert_allclose(network.states(excerpts)[:3], expected, atol=0.05)


def test_a_word_past_the_window_of_the_model_is_read_with_its_neighbours(tiny, inputs):
    text = f"{'q' * 90} {'z' * 90} river bank money {'z' * 90}"
    assert Transformer.of(tiny).fetched()[1].states([Excerpt(text, 188, 192)]).any()
    [row] = inputs
    assert "river bank money" in row


def test_only_the_chosen_word_changes(read, trained, tiny):
    assert [sense.encoder for sense in read.senses("bank")] == [str(tiny)] * 2
    assert read.senses("bass") == trained.senses("bass")
    assert sum(sense.count for sense in read.senses("bank")) == trained.wv.get_vecattr("bank", "count")
    for topic in ("river", "money"):
        [sense] = [each for each in read.senses("bank") if each.key == key_in(read, topic, "bank")]
        assert sense.key == key_in(trained, topic, "bank")
        assert sense.keywords[0].startswith(topic) and sense.neighbors[0].startswith(topic)
        assert topic in str(sense.examples[0]) and sense.key in read.sv


def test_a_passage_is_read_once_as_written_and_only_for_its_targets(read, inputs):
    list(read.tag(["river1 bass river2", "River1, bank money2. bank bass", ["fish1", "the"]]))
    assert [row.replace(" ", "") for row in inputs] == ["river1,bankmoney2.bankbass"]


def test_every_door_gives_the_same_answer(read, tmp_path):
    random = np.random.default_rng(0)
    words = ["river1", "money2,", "bank", "bass", "the", "fish3."]
    text = [" ".join(random.choice(words, size)) for size in (12, 40, 150)]
    (path := tmp_path / "new.txt").write_text("\n\n".join(text))
    found = [
        (line, place, token)
        for line, tokens in zip(text, read.annotate(text), strict=True)
        for place, token in enumerate(tokens)
        if token.text == "bank"
    ]
    chances = [token.probability for *_, token in found]
    assert_allclose([read.disambiguate(line, place).max() for line, place, _ in found], chances, atol=1e-3)
    assert_allclose([line.probability for line in read.concordance("bank", path)], chances, atol=1e-3)
    table = read.shares_by_group(text, ["a", "a", "b"]).table("bank")
    assert np.sum(table.counts) == len(found)


def test_explaining_hides_each_word_from_the_text(read, inputs):
    assert {word for word, _ in read.explain("river1 the bank the", "bank")} == {"river1", "the"}
    assert sorted(inputs) == ["river1 bank", "river1 the bank the", "the bank the"]


def test_text_as_people_save_it_is_read_alike(read, inputs):
    plain = "river1 café bank river2 \ud800"
    for text in (plain, unicodedata.normalize("NFD", plain), plain.replace(" ", "  ")):
        read.disambiguate(text, "bank")
    assert len(inputs) == 1


def test_terms_and_lemmas_are_read_in_their_own_forms(tiny, inputs):
    lines = [" ".join(line).replace("bank", "Fish banks") for line in planted_lines(600)]
    model = fit(Texts(lines), terms=["fish bank"], lemmas="en")
    model.examine("fish bank", encoder=tiny, n_senses=2)
    inputs.clear()
    [tokens] = model.annotate(["river1 fish  banks"])
    assert tokens[1].key.startswith("fish bank#") and inputs == ["river1 fish banks"]


def test_corrections_keep_the_encoder_and_undo_gives_it_back(read, trained, lines, tiny):
    read.teach("bank", {topic: [(about(topic, "bank"), 4)] for topic in ("river", "money")}, lines)
    line = next(each for each in read.concordance("bank#river", lines))
    read.move_uses("bank#money", [line], lines)
    assert str(line) in map(str, read.concordance("bank#money", lines))
    read.examine("bank#river", lines, n_senses=2)
    assert [sense.encoder for sense in read.senses("bank")] == [str(tiny)] * 3
    read.examine("bank", lines, encoder="ice")
    assert read.senses("bank")[0].encoder == "ice"
    while read.history:
        read.undo()
    assert read.senses("bank") == trained.senses("bank") and read.senses("bank")[0].encoder == "ice"


def test_keeping_and_updating(read, tiny):
    read.name_sense(key_in(read, "river", "bank"), "shore")
    new = fit(more := planted_lines(seed=1), keep=read, seed=2)
    assert new.senses("bank")[0].encoder == str(tiny)
    assert next(new.tag([about("river", "bank")], names=True))[4] == "bank#shore"
    more = [line for line in more if "river1" in line]
    before = {sense.name: sense.count for sense in read.senses("bank")}
    read.build_vocab(more, update=True)
    read.train(more, total_examples=len(more), epochs=1)
    after = {sense.name: sense.count for sense in read.senses("bank")}
    assert after == {None: before[None], "shore": before["shore"] + sum("bank" in line for line in more)}


@pytest.mark.parametrize("sense_epochs", [0, 1])
def test_a_model_may_give_it_every_word(lines, tiny, path, sense_epochs):
    settings = {"clusterer": Biscuit(words=["bank", "bass"], n_senses=2), "sense_epochs": sense_epochs}
    fit(lines, encoder=Transformer(tiny, max_uses=100), **settings).save(path)
    model = SenseWord2Vec.load(path)
    assert [model.senses(word)[0].encoder for word in ("bank", "bass", "the")] == [
        str(tiny),
        str(tiny),
        "ice",
    ]
    assert key_in(model, "river", "bank") != key_in(model, "money", "bank")
    model.examine("seldom", lines)
    assert model.senses("seldom")[0].encoder == str(tiny)
    assert SenseWord2Vec.load(path, encoder=tiny).encoder == Transformer(tiny, max_uses=100)


def test_an_update_never_fetches_the_name_in_a_model_file(lines, tiny, path, monkeypatch):
    monkeypatch.chdir(tiny.parent)
    fit(lines, encoder=tiny.name, clusterer=Biscuit(words=["bank"], n_senses=2)).save(path)
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr(Transformer, "fetched", None)
    (model := SenseWord2Vec.load(path)).train(lines[:200], total_examples=200, epochs=1)
    assert model.senses("bank")[0].encoder == str(tiny)


def test_a_token_that_a_function_rewrites_leaves_the_others_their_text(tiny, inputs):
    def tokenizer(line):
        return line.replace("shore", "bank").replace(",", "").split()

    model = fit(Texts(map(" ".join, planted_lines(600))), tokenizer=tokenizer, lines="separate")
    model.examine("bank", Texts(map(" ".join, planted_lines(600))), encoder=tiny, n_senses=2)
    inputs.clear()
    list(model.tag(["river1", "river1, bank", "river2, shore"]))
    assert sorted(inputs) == ["river1, bank", "river2 bank"]


def test_teaching_tells_apart_lines_of_unknown_words(read, lines):
    read.teach("bank", {"river": ["the muddy bank eroded"], "money": ["the central bank lends"]}, lines)
    assert next(read.tag(["the central bank lends"], names=True))[2] == "bank#money"


def test_a_saved_model_needs_pytorch_only_to_tag_its_word(read, path, python):
    read.save(path, examples=True)
    code = """
        import sys
        sys.modules["torch"] = sys.modules["transformers"] = None
        import sawe
        model = sawe.SenseWord2Vec.load("model.sawe")
        sawe.report.write_report(model, "report.html")
        print(model.senses("bank")[0].examples[0], next(model.tag(["fish1 bass"])))
        model.disambiguate("river1 bank", "bank")
    """
    result = python(code)
    assert "bank" in result.stdout and "bass#" in result.stdout
    assert "ImportError" in result.stderr and "[transformers]" in result.stderr
    assert key_in(pickle.loads(pickle.dumps(read)), "river", "bank") == key_in(read, "river", "bank")


def test_missing_or_other_weights_are_an_error(model, lines, tiny, path, tmp_path):
    model.examine("bank", lines, encoder=(folder := shutil.copytree(tiny, tmp_path / "here")), n_senses=2)
    model.save(path)
    folder.rename(moved := tmp_path / "there")
    with pytest.raises(OSError, match="cannot be opened.*put it back"):
        key_in(SenseWord2Vec.load(path), "river", "bank")
    assert key_in(SenseWord2Vec.load(path, encoder=moved), "river", "bank") == key_in(model, "river", "bank")
    config = shutil.copytree(tiny, folder) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_attention_heads": 4}))
    for _ in ("other settings", "other weights"):
        with pytest.raises(ValueError, match="other weights"):
            key_in(SenseWord2Vec.load(path), "river", "bank")
        tiny_model(folder, 1)
    with pytest.raises(ValueError, match="other weights"):
        SenseWord2Vec.load(path, encoder=folder)


def test_tagging_downloads_nothing():
    with pytest.raises(OSError, match="hf download .* no/such-model"):
        Transformer("no/such-model", "0" * 40).expecting("")


def test_a_bad_encoder_is_refused_before_any_work(model, lines, tiny, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ValueError, match="not a masked language model"):
        model.examine("bank", lines, encoder=tmp_path)
    with pytest.raises(ValueError, match="share one encoder"):
        model.examine("bank#0", lines, encoder=tiny)
    with pytest.raises(ValueError, match="works with the clusterer 'biscuit'"):
        SenseWord2Vec(lines, clusterer="mssg", encoder=tiny, **SETTINGS)
    assert not model.history


def test_ctrl_c_changes_nothing_and_the_next_call_resumes(
    model, trained, lines, tiny, inputs, ctrl_c, monkeypatch
):
    network = Transformer.of(tiny).fetched()[1]
    forward, is_due = network._forward, [True]

    def interrupted(rows):
        if len(inputs) > 400 and is_due and is_due.pop():
            os.kill(os.getpid(), signal.SIGINT)
        return forward(rows)

    monkeypatch.setattr(network, "_forward", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.examine("bank", lines, encoder=tiny)
    assert not model.history and model.senses("bank") == trained.senses("bank")
    counts = []
    for _ in ("resumed", "afresh"):
        inputs.clear()
        copy.deepcopy(model).examine("bank", lines, encoder=tiny)
        counts.append(len(inputs))
        network._remembered.clear()
    assert counts[0] < counts[1] - 100


def test_the_command(tiny, lines, tmp_path, python):
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, lines)))
    fit(tmp_path / "corpus.txt").save(tmp_path / "m.sawe")
    code = f"""
        import sys, warnings
        warnings.filterwarnings("ignore", {NOT_OURS!r})
        from sawe.cli import main
        sys.argv = ["sawe", *"examine m.sawe bank --corpus corpus.txt --encoder".split(), {str(tiny)!r}]
        main()
    """
    result = python(code)
    assert (result.returncode, result.stderr) == (0, "") and "bank#" in result.stdout
    assert SenseWord2Vec.load(tmp_path / "m.sawe").senses("bank")[0].encoder == str(tiny)

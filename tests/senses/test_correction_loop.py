"""Splitting, teaching, moving, undoing and keeping."""

import copy
import pickle

import pytest
from planted import HOMONYMS, TOPICS, about, answers, fit, key_in, planted_lines, saved_bytes

from sawe import ModelFileError, SenseWord2Vec
from sawe.files.archive import read_archive, write_archive


def name_in(model, topic, word):
    return next(model.annotate([about(topic, word)]))[4].name


def topic_of(line):
    return next(topic for topic in TOPICS if f" {topic}" in " " + " ".join(line))


def lessons(lines, word, n=5, **topics):
    uses = [line for line in lines if word in line]
    return {
        name: [(line, line.index(word)) for line in uses if topic_of(line) in own.split()][:n]
        for name, own in topics.items()
    }


def test_a_sense_splits_and_its_sibling_stays(model, lines):
    fish, music, stone = (key_in(model, topic, "bass") for topic in ("fish", "music", "stone"))
    model.name_sense(fish, "fish")
    model.merge_senses(music, stone)
    count = model.sv.get_vecattr(fish, "count")
    model.examine(music, lines)
    parts = {key_in(model, topic, "bass") for topic in ("music", "stone")}
    assert len(parts) == 2 and parts.isdisjoint({fish, music, stone})
    assert (key_in(model, "fish", "bass"), name_in(model, "fish", "bass")) == (fish, "fish")
    assert model.sv.get_vecattr(fish, "count") == count


def test_senses_that_survive_a_new_division_keep_keys_and_names(model, lines, caplog):
    fish, music, stone = (key_in(model, topic, "bass") for topic in ("fish", "music", "stone"))
    model.name_sense(fish, "fish")
    model.name_sense(model.merge_senses(music, stone), "mixed")
    model.examine("bass", lines)
    assert "has its senses already; divide it afresh with n_senses" in caplog.text
    model.examine("bass", lines, n_senses=3)
    assert (key_in(model, "fish", "bass"), name_in(model, "fish", "bass")) == (fish, "fish")
    assert len(model.senses("bass")) == 3 and music not in model.sv and stone not in model.sv
    assert "no sense of 'bass' is 'mixed' any more" in caplog.text
    model.examine("bass#fish", lines, n_senses=2)
    assert len(model.senses("bass")) == 4


def test_teaching_gives_exactly_the_named_senses(model, lines):
    fish = key_in(model, "fish", "bass")
    senses = lessons(lines, "bass", 8, animal="fish", other="music stone")
    senses["animal"].append(" ".join(about("fish", "bass")))
    lesson = model.teach("bass", senses, lines)
    assert [name_in(model, topic, "bass") for topic in HOMONYMS["bass"]] == ["other", "animal", "other"]
    assert key_in(model, "fish", "bass") == fish
    assert sum(s.count for s in model.senses("bass")) == model.wv.get_vecattr("bass", "count")
    assert (lesson.n_uses, lesson.accuracy, len(model.senses("bass"))) == (17, 1, 2)
    doubts = [line.probability for line in lesson.doubtful]
    assert (
        doubts == sorted(doubts)
        and doubts[0] == model.concordance("bass", lines, sort="doubt")[0].probability
    )

    keys = [sense.key for sense in model.senses("bass")]
    again = model.teach("bass", {"other": senses["other"], fish: model.concordance(fish, lines)[:3]}, lines)
    assert [sense.key for sense in model.senses("bass")] == keys and again.n_uses == 11
    assert name_in(model, "fish", "bass") == "animal"


def test_labels_without_a_pattern_hold_but_score_low(model, lines):
    uses = lessons(lines, "bank", 20, river="river")["river"]
    lesson = model.teach("bank", {"odd": uses[::2], "even": uses[1::2]}, lines)
    assert lesson.accuracy < 0.8
    assert [next(model.annotate([line]))[at].name for line, at in uses] == ["odd", "even"] * 10


def test_a_moved_line_goes_alone(model, lines):
    river, money = key_in(model, "river", "bank"), key_in(model, "money", "bank")
    text = [*lines, ["river1", "river2", "money3", "bank", "river4", "money5", "river6"]]
    before = model.concordance("bank", text)
    assert before[-1].key == river
    model.move_uses(money, before[-1], text)
    assert [line.key for line in model.concordance("bank", text)] == [line.key for line in before[:-1]] + [
        money
    ]
    assert fit(text, seed=3, keep=model).concordance("bank", text)[-1].key == money


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"]}, c), "2 to 64 senses"),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": []}, c), "'b' has no use"),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "7": ["money1 bank"]}, c), "not a number"),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": ["river1 bank"]}, c), "both 'a' and 'b'"),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": ["money1"]}, c), "in 'money1'"),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": ["bank bank"]}, c), "positions"),
        (
            lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": [("money1 bank", 0)]}, c),
            "not stand at 0",
        ),
        (lambda m, c: m.teach("bank", {"a": ["river1 bank"], "b": ["zz bank"]}, c), "no use of 'b' has"),
        (lambda m, c: m.move_uses("bank#0", ["river1 bank"], c), "is not in this corpus"),
        (lambda m, c: m.examine("bank", c, n_senses=2, granularity=1), "either"),
        (lambda m, c: m.examine("bank", c, n_senses=1), "from 2"),
        (lambda m, c: m.examine(["bank", "bank#0"], c, granularity=1), "one at a time"),
        (lambda m, c: m.undo(), "no correction"),
    ],
)
def test_a_mistake_changes_nothing(model, lines, edit, message):
    before = model.inventory
    with pytest.raises(ValueError, match=message):
        edit(model, lines[:300])
    assert model.inventory is before and model.history == []


def test_every_correction_is_undone_exactly_after_saving(model, lines, path):
    states = [answers(model)]
    for edit in (
        lambda: model.name_sense("bank#0", "first"),
        lambda: model.merge_senses("bass#2", "bass#0"),
        lambda: model.teach("bank", lessons(lines, "bank", a="river", b="money"), lines),
        lambda: model.collapse("c#"),
        lambda: model.examine(["c#", "seldom"], lines),
    ):
        edit()
        states.append(answers(model))
    assert [step.action for step in model.history] == ["name", "merge", "teach", "collapse", "examine"]
    assert repr(model.history[0]) == "name: bank#0 -> bank#0 (first)"
    given_out = {sense.key for sense in model.senses("c#")}
    while model.history:
        model.save(path, examples=True)
        model = SenseWord2Vec.load(path)
        assert answers(model) == states.pop()
        model.undo()
    assert answers(model) == states.pop()
    model.collapse("c#")
    model.examine("c#", lines)
    assert given_out.isdisjoint(sense.key for sense in model.senses("c#"))


def test_an_earlier_correction_is_undone_unless_a_later_one_rests_on_it(model):
    model.name_sense("bank#0", "first")
    model.collapse("bass")
    model.collapse("bank")
    with pytest.raises(ValueError, match="correction 3 changed 'bank' again"):
        model.undo(1)
    assert model.undo(2).words == ("bass",)
    assert (len(model.senses("bass")), len(model.senses("bank")), len(model.history)) == (3, 1, 2)


def test_undoing_follows_later_training(model, lines):
    other = copy.deepcopy(model)
    model.name_sense("bank#0", "first")
    for each in (model, other):
        each.build_vocab(lines[:600], update=True)
        each.train(lines[:600], total_examples=600, epochs=1)
    model.undo()
    assert model.sv["bank#0"] == pytest.approx(other.sv["bank#0"], abs=1e-5)
    assert sum(s.count for s in model.senses("bank")) == pytest.approx(
        model.wv.get_vecattr("bank", "count"), abs=1
    )


def test_the_history_holds_no_corpus_text(model, lines):
    quoted = [example.encode() for sense in model.senses("bank") for example in sense.examples]
    model.teach("bank", lessons(lines, "bank", a="river", b="money"), lines)
    for data in (saved_bytes(model), pickle.dumps(model), pickle.dumps(model.history)):
        assert quoted and not any(example in data for example in quoted)
    assert pickle.loads(pickle.dumps(model)).undo().action == "teach"


@pytest.mark.parametrize("name", ["words", "keywords", "statuses", "senses.sizes", "senses.numbers"])
def test_a_damaged_history_is_refused(model, path, name):
    model.collapse("bank")
    model.save(path)
    archive = read_archive(path)
    archive.arrays[f"history.{name}"] += 200 if name == "statuses" else 10**6
    write_archive(path, archive.kind, archive.meta, archive.arrays)
    with pytest.raises(ModelFileError, match="damaged"):
        SenseWord2Vec.load(path)


def test_training_again_keeps_keys_and_corrections(model, lines, path):
    model.teach("bank", lessons(lines, "bank", shore="river", firm="money"), lines)
    retired = key_in(model, "stone", "bass")
    model.name_sense(model.merge_senses(key_in(model, "music", "bass"), retired), "mixed")
    model.name_sense("the#0", "article")
    model.save(path)
    new = fit(lines + planted_lines(600, seed=5), seed=7, vector_size=20, keep=path)
    newer = fit(lines, seed=8, keep=new)
    for each in (new, newer):
        assert answers(each)["tags"][:-1] == answers(model)["tags"][:-1]
        assert [key_in(each, t, "bank") for t in HOMONYMS["bank"]] == [
            key_in(model, t, "bank") for t in HOMONYMS["bank"]
        ]
        assert not [sense for sense in each.unmatched if sense.was_corrected]
        assert {step.words[0] for step in each.history} == {"bank", "bass", "the"}
    while new.history:
        new.undo()
    assert len({key_in(new, topic, "bass") for topic in HOMONYMS["bass"]} - {retired}) == 3


def test_keeping_lists_what_is_gone_and_finds_what_is_new(model, path, caplog):
    for topic in HOMONYMS["bank"]:
        model.name_sense(key_in(model, topic, "bank"), topic)
    model.collapse("bass")
    homonyms = {"bank": ("money", "crop"), "bass": HOMONYMS["bass"]}
    fit(planted_lines(topics=(*TOPICS, "crop"), homonyms=homonyms), keep=model).save(path)
    new = SenseWord2Vec.load(path)
    assert (name_in(new, "money", "bank"), name_in(new, "crop", "bank")) == ("money", None)
    assert key_in(new, "crop", "bank") not in model.sv
    assert [sense.status for sense in new.senses("bass")] == ["collapsed"]
    assert new.unmatched[0][:2] == (key_in(model, "river", "bank"), "river")
    assert "(river) was not kept" in caplog.text
    assert "vocabulary" in {each.key: each.reason for each in new.unmatched}["c##0"]


def test_a_model_that_cannot_be_kept_is_refused_before_training(lines, path):
    with pytest.raises(FileNotFoundError):
        fit(lines, keep=path, epochs=10**6)
    with pytest.raises(ValueError, match="has no senses"):
        fit(lines, keep=SenseWord2Vec(), epochs=10**6)

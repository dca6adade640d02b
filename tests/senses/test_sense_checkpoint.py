"""A run that is killed or interrupted in each phase, and resumed."""

import copy
import itertools
import os
import signal
import threading

import pytest
from numpy.testing import assert_array_equal
from planted import SETTINGS, answers, fit, planted_lines, saved_bytes

from sawe import Biscuit, SenseWord2Vec
from sawe.clusterers import KMeans
from sawe.support.progress import Progress
from sawe.training.checkpoint import Checkpoint

PHASES = ["reading", "training words", "finding senses", "labelling", "training senses"]
SEEDS = {"bank": {"shore": "river1 river2", "firm": "money1 money2"}}
RUNS = {
    "default": {"compute_loss": True, "sense_epochs": 2},
    "stream": {"clusterer": "biscuit-classic", "sense_epochs": 2, "hs": 1},
    "stream from random, with seeds": {"clusterer": "crp", "sense_epochs": 2, "epochs": 0, "seeds": SEEDS},
    "batch": {"clusterer": KMeans(words=["bank", "bass"])},
    "batch with centres": {"clusterer": KMeans(words=["bass"], retrain=False), "seeds": SEEDS},
}


class Killed(BaseException):
    pass


@pytest.fixture
def stop_at(monkeypatch):
    """Runs `train` until progress has been reported `n_reports` times. Returns the phase it died in."""

    def run(n_reports, train):
        reports, pairs = itertools.count(), itertools.count()

        def advance(self, amount):
            if self.phase == "calibrating" and next(pairs):  # one stop among its many pairs is enough
                return
            if next(reports) == n_reports:
                raise Killed(self.phase)

        with monkeypatch.context() as patch:
            patch.setattr(Progress, "advance", advance)
            try:
                train()
            except Killed as killed:
                return str(killed)
        return None

    return run


@pytest.mark.parametrize("settings", RUNS.values(), ids=RUNS)
def test_a_run_stopped_anywhere_resumes_to_the_same_model(lines, stop_at, path, monkeypatch, settings):
    monkeypatch.setattr("sawe.training.trainer.SMALLEST_BLOCK", 5000)
    monkeypatch.setattr("sawe.training.run.BLOCKS_PER_CHECKPOINT", 1)  # so that it stops inside a pass too
    settings = {"corpus": lines[:600], "batch_words": 1, "min_count": 2, "epochs": 2, **settings}
    unbroken, phases = saved_bytes(fit(**settings)), []
    while phase := stop_at(len(phases), lambda: fit(checkpoint=path, **settings)):
        phases.append(phase)
        assert saved_bytes(fit(checkpoint=path, **settings)) == unbroken, phases
        path.unlink()
    assert set(phases) | {"training words"} >= set(PHASES)
    assert saved_bytes(fit(checkpoint=path, **settings)) == unbroken
    assert list(path.parent.iterdir()) == [path]


def test_further_training_resumes_too(trained, stop_at, path):
    more = planted_lines(600, 1, ("star", "cloth"), {"twill": ["cloth", "star"]})

    def go_on(model, **options):
        model.sense_epochs = 1
        model.build_vocab(more, update=True)
        model.train(more, total_examples=len(more), epochs=2, **options)
        return saved_bytes(model)

    unbroken = go_on(copy.deepcopy(trained))
    for n_reports in itertools.count():
        path.unlink(missing_ok=True)
        if not stop_at(n_reports, lambda: go_on(copy.deepcopy(trained), checkpoint=path)):
            break
        assert go_on(copy.deepcopy(trained), checkpoint=path) == unbroken
    (edited := copy.deepcopy(trained)).collapse("bank")
    with pytest.raises(ValueError, match="the starting senses was"):
        go_on(edited, checkpoint=path)


def test_finished_passes_are_not_run_again(lines, path, monkeypatch):
    fit(lines, checkpoint=path, sense_epochs=1)
    monkeypatch.setattr("sawe.training.trainer.Trainer.run", None)
    assert len(fit(lines, checkpoint=path, sense_epochs=1, workers=2).senses("bank")) > 1


def test_sense_passes_start_again_if_other_senses_are_found(lines, path, monkeypatch):
    """As they may be on another processor, where sums round differently."""
    bank, split = fit(lines, checkpoint=path, sense_epochs=1).wv.key_to_index["bank"], Biscuit.split
    monkeypatch.setattr(
        Biscuit, "split", lambda self, sample: None if sample.word == bank else split(self, sample)
    )
    resumed, unbroken = (fit(lines, checkpoint=each, sense_epochs=1) for each in (path, None))
    assert_array_equal(resumed.sv.vectors, unbroken.sv.vectors)


def test_a_checkpoint_in_the_home_folder_is_found(lines, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    fit(lines[:300], checkpoint="~/checkpoint")
    with pytest.raises(ValueError, match="checkpoint of another run"):
        fit(lines[:301], checkpoint="~/checkpoint")


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"corpus": planted_lines(300, 1)}, "the corpus was"),
        ({"sense_epochs": 7}, "sense_epochs was 1, now 7"),
        ({"clusterer": "kmeans"}, "the clusterer's name was 'biscuit', now 'kmeans'"),
        ({"clusterer": Biscuit(min_uses=7)}, "the clusterer's min_uses"),
        ({"granularity": 0.123}, "granularity"),
        ({"seeds": SEEDS}, "seeds was"),
        ({"tokenizer": "words"}, "tokenizer was"),
        ({"trim_rule": lambda word, *_: word == "the"}, "the starting vectors"),
    ],
)
def test_another_job_is_refused_by_name(lines, path, changed, message):
    settings = {"corpus": lines[:300], "sense_epochs": 1, "checkpoint": path}
    fit(**settings)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        fit(**settings | changed)
    assert path.read_bytes() == before


def test_an_unwritable_checkpoint_is_refused_before_training(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(Checkpoint, "is_due", None)
    with pytest.raises(FileNotFoundError, match="create it first"):
        fit(lines, checkpoint=tmp_path / "missing" / "checkpoint")


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("phase", PHASES)
def test_ctrl_c_stops_all_threads_and_train_can_be_called_again(lines, path, monkeypatch, phase):
    model = SenseWord2Vec(lines, checkpoint=path, sense_epochs=1, **SETTINGS)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            Progress, "advance", lambda self, _: self.phase == phase and signal.raise_signal(signal.SIGINT)
        )
        model.train()
    assert "sawe" not in [thread.name for thread in threading.enumerate()]
    assert answers(model.train()) == answers(fit(lines, sense_epochs=1))


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has files without names")
def test_killed_processes_leave_only_the_checkpoint_and_the_last_one_finishes(python, lines, tmp_path):
    (tmp_path / "temporary").mkdir()
    for phase in [*PHASES, "none"]:
        result = python(
            f"""
            from signal import SIGKILL, raise_signal
            import sawe.corpus.spill
            from planted import *
            from sawe.support.progress import Progress

            sawe.corpus.spill.MEMORY_LIMIT = 100
            Progress.advance = lambda self, _: self.phase == {phase!r} and raise_signal(SIGKILL)
            fit(planted_lines(), checkpoint="checkpoint", sense_epochs=1).save("model", examples=False)
            """,
            TMPDIR=str(tmp_path / "temporary"),
        )
        assert result.returncode == (0 if phase == "none" else -signal.SIGKILL), result.stderr
        assert {each.name for each in tmp_path.rglob("*")} <= {"temporary", "checkpoint", "model"}
    assert (tmp_path / "model").read_bytes() == saved_bytes(fit(lines, sense_epochs=1))

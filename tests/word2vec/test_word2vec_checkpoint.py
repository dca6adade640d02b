"""A run that is stopped and resumed."""

import pytest
from numpy.testing import assert_array_equal

from sawe import Word2Vec
from sawe.training.checkpoint import Checkpoint


class Killed(Exception):
    pass


@pytest.fixture
def path(tmp_path):
    return tmp_path / "checkpoint"


@pytest.fixture
def stopped(fit, path, monkeypatch):
    """Runs until `n_steps` are saved, and dies with the next one done but not saved."""

    def run(n_steps, **settings):
        saves = iter([Checkpoint.save] * n_steps)

        def die(_):
            raise Killed

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Checkpoint, "save", lambda self: next(saves, die)(self))
            fit(checkpoint=path, **settings)

    return run


@pytest.mark.parametrize("n_steps", [0, 1, 2, 5])
@pytest.mark.parametrize("mode", [{}, {"sg": 1, "hs": 1, "sample": 0.01}], ids=str)
def test_resumed_run_equals_an_unbroken_one(fit, stopped, topics, path, monkeypatch, mode, n_steps):
    monkeypatch.setattr("sawe.training.run.BLOCKS_PER_CHECKPOINT", 1)  # so that it stops inside an epoch too
    settings = {"sentences": topics * 6, "epochs": 3, "compute_loss": True, **mode}
    stopped(n_steps, **settings)
    resumed, unbroken = fit(checkpoint=path, **settings), fit(**settings)
    assert_array_equal(resumed.wv.vectors, unbroken.wv.vectors)
    assert_array_equal(resumed.syn1neg, unbroken.syn1neg)
    assert resumed.get_latest_training_loss() == unbroken.get_latest_training_loss()
    assert list(path.parent.iterdir()) == [path]


def test_only_the_remaining_epochs_run(fit, stopped, path):
    class Counter:
        n_epochs = 0

        def on_epoch_end(self, model):
            self.n_epochs += 1

    stopped(3)
    fit(checkpoint=path, callbacks=[counter := Counter()], workers=2)
    assert counter.n_epochs == 2


def test_another_job_is_refused_by_name(fit, stopped, topics, path):
    stopped(2)
    saved = path.read_bytes()
    with pytest.raises(ValueError, match="window was 5, now 3"):
        fit(checkpoint=path, window=3)
    with pytest.raises(ValueError, match="the corpus was"):
        fit([*topics[:-1], topics[-1][::-1]], checkpoint=path)
    with pytest.raises(ValueError, match="training with checkpoint="):
        Word2Vec.load(path)
    assert path.read_bytes() == saved


def test_other_files_are_not_overwritten(fit, model, path):
    model.save(path)
    with pytest.raises(ValueError, match="not a checkpoint"):
        fit(checkpoint=path)
    path.write_text("my notes")
    with pytest.raises(ValueError, match="not a sawe model file"):
        fit(checkpoint=path)
    assert path.read_text() == "my notes"

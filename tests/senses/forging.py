"""Alters model files, companions and checkpoints, and gives them valid checksums again.

Each must then be refused with a message, or work. As a script it fuzzes: python forging.py SECONDS [SEED]
"""

import copy
import itertools
import logging
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from sawe import Biscuit, ClassicBiscuit, ModelFileError, SenseWord2Vec
from sawe.files.archive import read_archive, write_archive

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    3,
    101,
    2**31,
    10**30,
    0.5,
    1e300,
    float("nan"),
    "",
    "x",
    [],
    [[1]],
    {},
    {"0": 0},
]
MISSING = object()
TEXT = [["bank", "river", "water"], ["bank", "loan", "cash"], ["the", "bank"], ["loan", "the", "cash"]] * 8


def small_model(clusterer="biscuit"):
    seeds = {"bank": {"shore": "river water", "firm": "loan cash"}}
    settings = {"vector_size": 5, "epochs": 1, "sense_epochs": 1, "sample": 0, "workers": 1, "hs": 1}
    return SenseWord2Vec(TEXT, clusterer=clusterer, seeds=seeds, **settings)


def forged_arrays(array, rng):
    """Copies of `array` with another type, shape or values."""
    yield from (MISSING, array[:0], array[1:], np.concatenate([array, array]), array[..., :-1], array[None])
    yield from (array.astype(np.float64), array.astype(np.int16), array[::-1], np.zeros_like(array))
    if array.dtype.kind == "f":
        values = [np.nan, np.inf, 3e38, -1]
    else:
        limits = np.iinfo(array.dtype)
        values = [limits.min, limits.max, max(-1, limits.min), max(-3, limits.min), 1, 7, 65]
    for value in values if array.size else ():
        for place in (0, -1, rng.integers(array.size)):
            changed = array.copy()
            changed.flat[place] = value
            yield changed


def places_in(value, trail=()):
    """The keys that lead to each part of nested metadata."""
    for key, part in value.items() if isinstance(value, dict) else ():
        yield (*trail, key)
        yield from places_in(part, (*trail, key))


def changes(archive, rng):
    """`(trail, value)` for each way to alter one field."""
    for name, array in archive.arrays.items():
        yield from zip(itertools.repeat(("arrays", name)), forged_arrays(array, rng))
    for trail in places_in(archive.meta, ("meta",)):
        yield from zip(itertools.repeat(trail), [MISSING, *ODD_VALUES])


def forge(archive, path, *chosen):
    content = {"meta": copy.deepcopy(archive.meta), "arrays": dict(archive.arrays)}
    for trail, value in sorted(chosen, key=lambda change: -len(change[0])):
        holder = content
        for key in trail[:-1]:
            holder = holder[key]
        holder[trail[-1]] = value
        if value is MISSING:
            del holder[trail[-1]]
    with open(path, "wb") as file:
        write_archive(file, archive.kind, **content)


def use(path, mmap=None, train=True):
    """Load a model and run every kernel on it. Returns whether it loaded."""
    try:
        model = SenseWord2Vec.load(path, mmap)
    except ModelFileError:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # huge weights overflow
        if model._record:
            words = model.inventory.words
            list(model.annotate([words]))
            model.token_vectors(words), model.most_ambiguous(), model.context_vectors([(words, 0)])
            for place, word in enumerate(words):
                repr(model.senses(word)), model.explain(words, place)
                model.similarity_in_context(words, 0, words, place)
        try:
            if train:
                model.examine([word for word in ("cash",) if word in model.wv], TEXT)
                model.build_vocab([*TEXT, ["new", "bank"] * 40], update=True)
                model.train([*TEXT, ["new", "bank"] * 40], total_examples=len(TEXT) + 1, epochs=1)
                model.collapse("bank")
        except (
            ValueError,
            KeyError,
            RuntimeError,
            FloatingPointError,
        ):  # refusals; a bad index is an IndexError
            pass
    return True


def resume(path, clusterer):
    """Train from a checkpoint. Returns whether it was accepted."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            small_model(clusterer).train(checkpoint=path)
        except ValueError, FloatingPointError:
            return False
    return True


def stopped_checkpoint(path, clusterer):
    """That of a run which has its sense passes still to do, with their working arrays."""
    small_model(clusterer).train(checkpoint=path)
    archive = read_archive(path)
    archive.meta["n_steps"] = 1
    return archive


def fuzz(seconds, seed):
    logging.disable()
    rng, stop, n_runs, n_accepted = np.random.default_rng(seed), time.monotonic() + seconds, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        targets = []
        for clusterer in (Biscuit(min_uses=5), ClassicBiscuit(min_uses=5, representatives=3)):
            small_model(clusterer).train().save(path := Path(folder, clusterer.NAME))
            for file in (path, Path(f"{path}.examples")):
                archive = read_archive(file)
                targets.append((path, file, file.read_bytes(), archive, list(changes(archive, rng))))
        while time.monotonic() < stop:
            path, file, original, archive, possible = targets[rng.integers(len(targets))]
            chosen = [possible[each] for each in rng.integers(len(possible), size=rng.integers(1, 4))]
            forge(archive, file, *chosen)
            if rng.random() < 0.2:
                data = np.frombuffer(original, np.uint8).copy()
                data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
                file.write_bytes(data[: rng.integers(2 * len(data))])
            try:
                n_accepted += use(path, [None, "c"][n_runs % 2])
            except Exception as error:
                print(f"{error!r} in {file.name} after {chosen}", flush=True)
            file.write_bytes(original)
            n_runs += 1
    print(f"{n_runs} files, of which {n_accepted} loaded")


if __name__ == "__main__":
    fuzz(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)

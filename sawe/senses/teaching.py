"""Senses from uses that the user has labelled."""

from collections.abc import Mapping, Sequence

import numpy as np
lazy from scipy.special import softmax

from sawe._kernels import cluster
from sawe.senses.inventory import Inventory
from sawe.senses.queries import Use
from sawe.senses.redrawing import (
    MOST_USES_READ,
    USES_TO_FIT,
    drafts_of,
    pinned,
    redrawn,
    scores_of,
    survivors,
)
from sawe.senses.seeds import NEW, Draft, check_name
from sawe.senses.uses import decide, in_full, sample_of, uses_of
from sawe.support.arrays import Counts, Floats, Ids
from sawe.support.messages import Message, Option
from sawe.training.run import Run, Schedule
from sawe.vectors.cosine import unit

_N_NEIGHBORS, _NEIGHBOR_WEIGHT = 20, 0.5
_SHARPNESS, _PRIOR_WEIGHT, _LEAST_SHARE, _ROUNDS = 20, 0.3, 0.02, 5


def taught(
    run: Run, known: Inventory, word: int, senses: Mapping[str, Sequence[Use]], passes: Schedule
) -> tuple[Inventory, float | None, Ids]:
    """With these senses for `word`; the share of their uses that the others predict; and their windows."""
    drafts = _named(known, word, senses)
    given = in_full([use for uses in senses.values() for use in uses], uses_of(known, run.text, word))[0]
    windows, sample = (
        given.windows(known.encoder.reach),
        sample_of(known, run.text, word, USES_TO_FIT).contexts,
    )
    labels = np.repeat(np.arange(len(senses)), list(map(len, senses.values())))
    as_read = windows
    if known.encoder_of(word).IS_CONTEXTUAL:  # it tells apart words that the model does not know
        as_read = np.column_stack(
            [windows, np.unique(list(map(repr, given.excerpts())), return_inverse=True)[1]]
        )
    distinct = _distinct(as_read, labels, list(senses))
    windows, labels = windows[distinct], labels[distinct]
    vectors, unlabelled = known.encode(given[distinct]).vectors, known.encode(sample).vectors
    for label, name in enumerate(senses):
        if not vectors[labels == label].any():
            raise ValueError(f"no use of {name!r} has a context word that the model knows; give longer lines")

    centres, biases, accuracy = fit_senses(vectors, labels, unlabelled)
    drafts = [d._replace(representatives=centres[[n]], biases=biases[[n]]) for n, d in enumerate(drafts)]
    before, after = decide(known, sample)[0], scores_of(drafts, unlabelled).argmax(axis=1)
    for was, now in survivors(before, after) if known.is_split[word] else ():
        number = int(known.table.numbers[known.rows_of(word)[was]])
        if drafts[now].number == NEW and all(each.number != number for each in drafts):
            drafts[now] = drafts[now]._replace(number=number)
    return redrawn(run, known, {word: pinned(drafts, vectors, labels, unlabelled)}, passes), accuracy, windows


def fit_senses(vectors: Floats, labels: Counts, unlabelled: Floats) -> tuple[Floats, Floats, float | None]:
    """A centre and a bias for each label, and the accuracy when each use is left out in turn.

    Each labelled use is joined by its nearest unlabelled ones, which steadies it without letting a large
    cluster pull a small sense away. The biases follow the senses' shares of the unlabelled uses.
    """
    cosines, n_near = vectors @ unlabelled.T, min(_N_NEIGHBORS, max(len(unlabelled) // 10, 1))
    nearest = np.argpartition(-cosines, n_near - 1, axis=1)[:, :n_near]
    steadied = vectors + _NEIGHBOR_WEIGHT * unlabelled[nearest].mean(axis=1) * vectors.any(axis=1)[:, None]
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    sums, biases = members.T @ steadied, np.zeros(members.shape[1], np.float32)
    for _ in range(_ROUNDS):
        shares = softmax(_SHARPNESS * (unlabelled @ unit(sums).T + biases), axis=1).mean(axis=0)
        biases = (_PRIOR_WEIGHT / _SHARPNESS * np.log(shares + _LEAST_SHARE)).astype(np.float32)

    scores = vectors @ unit(sums).T
    scores[np.arange(len(labels)), labels] = (vectors * unit(sums[labels] - steadied)).sum(axis=1)
    is_right = ((scores + biases).argmax(axis=1) == labels)[np.bincount(labels)[labels] > 1]
    return unit(sums), biases, float(is_right.mean()) if len(is_right) else None


def moved(run: Run, known: Inventory, row: int, uses: Sequence[Use], passes: Schedule) -> Inventory:
    """With these uses in the sense in `row`, and all others where they were."""
    word = int(known.table.words[row])
    if not known.is_split[word]:
        problem = f"{known.words[word]!r} has one sense, so there is no other to move from"
        raise ValueError(Message(problem, "teach its senses"))
    given, are_found = in_full(uses, uses_of(known, run.text, word))
    for use, is_found in zip(uses, are_found, strict=True):
        if not is_found:
            quoted = " ".join(str(known.words[each]) if each >= 0 else "…" for each in use.ids.tolist())
            raise ValueError(Message(f"{quoted!r} is not in this corpus", t"check {Option('corpus')}"))
    vectors = known.encode(given).vectors
    if not vectors.any(axis=1).all():
        raise ValueError("a use has no context word that the model knows, so it cannot move; leave it out")
    labels = np.full(len(uses), known.rows_of(word).index(row))
    others = known.encode(sample_of(known, run.text, word, MOST_USES_READ).contexts).vectors
    return redrawn(run, known, {word: pinned(drafts_of(known, word), vectors, labels, others)}, passes)


def _named(known: Inventory, word: int, senses: Mapping[str, Sequence[Use]]) -> list[Draft]:
    """A sense that is given by a present name or key keeps that key."""
    if not 2 <= len(senses) <= cluster.MOST_SENSES:
        problem = f"teaching takes 2 to {cluster.MOST_SENSES} senses, not {list(senses)!r:.80}"
        raise ValueError(f"{problem}; label some uses of each sense that {known.words[word]!r} is to have")
    present: dict[str | None, Draft] = {}
    for row, draft in zip(known.rows_of(word), drafts_of(known, word), strict=True):
        present |= dict.fromkeys([known.key_of(row), draft.name, f"{known.words[word]}#{draft.name}"], draft)
    drafts = []
    for name, uses in senses.items():
        blank = drafts_of(known, word)[0]._replace(number=NEW)
        drafts.append((name and present.get(name)) or blank._replace(name=check_name(name)))
        if not uses:
            raise ValueError(f"the sense {name!r} has no use; give it some, or leave it out")
        if any(drafts[-1] is each for each in drafts[:-1]):
            raise ValueError(f"{name!r} is another label of a sense that is given already; use one of them")
    return drafts


def _distinct(windows: Ids, labels: Counts, names: list[str]) -> Counts:
    """A repeated use would predict itself."""
    _, firsts, places = np.unique(windows, axis=0, return_index=True, return_inverse=True)
    for first, other in zip(labels[firsts][places].tolist(), labels.tolist(), strict=True):
        if first != other:
            raise ValueError(f"one use is labelled both {names[first]!r} and {names[other]!r}; keep one")
    return firsts

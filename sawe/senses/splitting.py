"""Examines words again, or the uses of single senses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from sawe._kernels import cluster
from sawe.clusterers import Biscuit, Clusterer, Sample, Split
from sawe.encoders.pretrained import Transformer, TransformerChoice
from sawe.encoders.transformer import with_transformer
from sawe.senses.induce import induce_senses
from sawe.senses.inventory import Inventory, Status
from sawe.senses.redrawing import (
    MOST_USES_READ,
    USES_TO_FIT,
    drafts_of,
    redrawn,
    rekeyed,
    scores_of,
    survivors,
)
from sawe.senses.scope import Scope, SeedWords, requested_scope
from sawe.senses.seeds import NEW, Draft
from sawe.senses.uses import decide, sample_of, uses_by_word
from sawe.support.arrays import Floats, Mask, offsets_of
from sawe.support.checks import whole_number
from sawe.support.messages import Message, Option
from sawe.support.progress import logger
from sawe.training.run import Run, Schedule


def adjusted(clusterer: Clusterer, n_senses: int | None, granularity: float | None) -> Clusterer:
    """With the option that is given; the default clusterer, if this one does not have it."""
    if n_senses is not None and granularity is not None:
        raise ValueError(Message(t"give either {Option('n_senses')} or {Option('granularity')}"))
    if n_senses is not None:
        options = {"n_senses": whole_number("n_senses", n_senses, 2, cluster.MOST_SENSES)}
    elif granularity is not None:
        options = {"granularity": granularity, "n_senses": None}  # type: ignore[dict-item]
    else:
        return clusterer
    own = replace(clusterer) if options.keys() <= clusterer.get_params().keys() else Biscuit()
    own.set_params(**options).check()
    return own


class Request(NamedTuple):
    """What one call of `examine` is to work on, and with what."""

    words: list[int]
    rows: list[int]  # of senses
    seeds: SeedWords
    clusterer: Clusterer
    n_senses: int | None
    encoder: TransformerChoice | None
    usual: Transformer | None  # the model's, for words that have not been examined before


def carried_out(run: Run, known: Inventory, request: Request, passes: Schedule) -> Inventory:
    """With the senses that were asked for."""
    words, rows, seeds, clusterer, *_ = request
    known, encoders = _with_encoders(run, known, request)
    places = [encoders.get(word, known.word_encoders[word]) for word in (*words, *known.table.words[rows])]
    if any(places) and not isinstance(clusterer, Biscuit):  # the one clusterer of a transformer's vectors
        clusterer = Biscuit(n_senses=request.n_senses)
    if rows:
        known = _with_senses_split(run, known, rows, clusterer, passes)
    if words or seeds:
        known = _examined(run, known, requested_scope(known, words, seeds, encoders), clusterer, passes)
    return known


def _with_encoders(run: Run, known: Inventory, request: Request) -> tuple[Inventory, dict[int, int]]:
    """With any transformer that is new to it; and the place of each word's encoder, where that may change."""
    words, choice, place = request.words, request.encoder, 0
    if choice is None:
        is_fresh = (known.statuses != Status.EXAMINED) & (known.word_encoders == 0)
        words, choice = [word for word in words if is_fresh[word] and request.usual], request.usual
    elif request.rows:
        problem = f"the senses of a word share one encoder, and {known.key_of(request.rows[0])} is one sense"
        raise ValueError(Message(problem, "give the word", t"leave out {Option('encoder')}"))
    elif callable(choice):
        raise TypeError("examine takes a transformer or 'ice' as encoder; give a recipe to a new model")
    if words and choice is not None and choice != known.encoder.KIND:
        transformers, place = with_transformer(known.transformers, Transformer.of(choice), run)
        known = replace(known, transformers=transformers)
    return known, dict.fromkeys(words, place) | dict.fromkeys(request.seeds, 0)


def to_examine(
    known: Inventory, asked: Iterable[tuple[int, int | None]], seeds: SeedWords, is_adjusted: bool
) -> tuple[list[int], list[int]]:
    """The words and the rows of senses to work on, from `(word, row or None)`."""
    words, rows = [], []
    for word, row in dict.fromkeys(asked):
        if row is not None and known.is_split[word]:
            rows.append(row)
        elif is_adjusted or not known.is_split[word]:
            words.append(word)
        elif word not in seeds:
            remedies = (
                t"divide it afresh with {Option('n_senses')} or {Option('granularity')}",
                "give one key",
            )
            logger.warning(Message(f"{known.words[word]!r} has its senses already", *remedies))
    for row in rows:
        if known.table.words[row] in (*words, *seeds):
            raise ValueError(f"{known.key_of(row)} and its word are both given; examine one at a time")
    if is_adjusted and seeds and not (words or rows):
        raise ValueError(
            Message(
                t"seeds give their own senses; leave out {Option('n_senses')}, {Option('granularity')} "
                t"and {Option('encoder')}"
            )
        )
    return words, rows


def _examined(run: Run, known: Inventory, scope: Scope, clusterer: Clusterer, passes: Schedule) -> Inventory:
    """With new senses for the words in `scope`. One that has much the same uses as before keeps its key."""
    after, seeds = induce_senses(run, scope, clusterer, passes), scope.seeds
    numbers, names = after.table.numbers.copy(), after.table.names.copy()
    were_split = np.flatnonzero(scope.renewed & known.is_split[:-2]).tolist()
    for word, uses in uses_by_word(run.text, were_split, after.encoder.reach, USES_TO_FIT):
        old, new = known.rows_of(word), after.rows_of(word)
        numbers[new] = NEW
        contexts = uses.contexts[: min(each.encoder_of(word).most_uses for each in (known, after))]
        for was, now in survivors(decide(known, contexts)[0], decide(after, contexts)[0]):
            if word not in seeds:
                numbers[new[now]], names[new[now]] = (
                    known.table.numbers[old[was]],
                    known.table.names[old[was]],
                )
    return rekeyed(after, numbers, names, known.next_numbers)


def _with_senses_split(
    run: Run, known: Inventory, rows: Sequence[int], clusterer: Clusterer, passes: Schedule
) -> Inventory:
    """With the parts of each of these senses in its place. Their words' other senses stay."""
    plan_of = cache(lambda encoder: clusterer.prepare(run, encoder, known.statuses == Status.EXAMINED, None))
    drafts = {}
    for word in dict.fromkeys(known.table.words[list(rows)].tolist()):
        uses, plan = (
            sample_of(known, run.text.distinct, word, MOST_USES_READ),
            plan_of(known.encoder_of(word)),
        )
        labels, (vectors, _, cores) = decide(known, uses.contexts)[0], known.encode(uses.contexts, True)
        senses, found = drafts_of(known, word), []
        for place, row in enumerate(known.rows_of(word)):
            own, split = np.flatnonzero(labels == place)[: clusterer.max_uses], None
            if row in rows and len(own) > 1:
                with clusterer.splitting():
                    split = plan.split(
                        Sample(word, vectors[own], cores[own], uses.windows[own], run.seed % 2**62)
                    )
            split = split if split and len(split.sizes) > 1 else None
            if row in rows and split is None:
                remedy = t"ask for a number of senses, as in {Option('n_senses', 2)}"
                is_forced = getattr(clusterer, "n_senses", None)
                logger.warning(
                    Message(f"{known.key_of(row)} stays whole", "add text" if is_forced else remedy)
                )
            found += _parts(senses, place, split, vectors, labels == place) if split else [senses[place]]
        if len(found) > cluster.MOST_SENSES:
            raise ValueError(f"a word has at most {cluster.MOST_SENSES} senses; merge some, or ask for fewer")
        if len(found) > len(senses):
            drafts[word] = found
    return redrawn(run, known, drafts, passes) if drafts else known


def _parts(senses: list[Draft], place: int, split: Split, vectors: Floats, is_own: Mask) -> list[Draft]:
    """A part scores as the whole sense did, plus how far it beats the mean of the parts."""
    whole, cuts = senses[place], offsets_of(split.sizes)[1:-1]
    steps = split.representatives - np.average(split.representatives, 0, np.repeat(split.counts, split.sizes))
    parts = [
        Draft(
            (whole.representatives[:, None] + own).reshape(-1, own.shape[1]).astype(np.float32),
            (whole.biases[:, None] + biases).ravel(),
        )
        for own, biases in zip(np.split(steps, cuts), np.split(split.biases, cuts), strict=True)
    ]
    # Together they are to win as many uses as the whole did.
    others = senses[:place] + senses[place + 1 :]
    leads = scores_of(parts, vectors).max(axis=1) - scores_of(others, vectors).max(axis=1)
    lead = np.float32(np.quantile(leads, 1 - is_own.mean(), method="midpoint"))
    return [part._replace(biases=part.biases - lead) for part in parts]


def report_lost_names(before: Inventory, after: Inventory, words: Sequence[int]) -> None:
    """Warn of each name that no sense of its word has any more."""
    for word in words:
        names = set(before.table.names[before.rows_of(word)]) - set(after.table.names[after.rows_of(word)])
        for name in sorted(names - {None}):
            logger.warning("no sense of %r is %r any more; undo brings it back", before.words[word], name)

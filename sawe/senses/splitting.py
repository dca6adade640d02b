"""Examines words again, or the uses of single senses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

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
from sawe.senses.scope import SeedWords, requested_scope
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


def with_encoder(
    known: Inventory, run: Run, choice: TransformerChoice, rows: Sequence[int]
) -> tuple[Inventory, int]:
    """With the encoder that a user has chosen, and its place among the `encoders`."""
    for row in rows:
        problem = f"the senses of a word share one encoder, and {known.key_of(row)} is a single sense"
        raise ValueError(Message(problem, "give the word", t"leave out {Option('encoder')}"))
    if choice == known.encoder.KIND:
        return known, 0
    transformers, place = with_transformer(known.transformers, Transformer.of(choice), run)
    return replace(known, transformers=transformers), 1 + place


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


def examined(
    run: Run,
    known: Inventory,
    words: list[int],
    seeds: SeedWords,
    clusterer: Clusterer,
    passes: Schedule,
    encoder: int | None,
) -> Inventory:
    """With new senses for `words` and `seeds`. One that has much the same uses as before keeps its key."""
    encoders = dict.fromkeys(words if encoder is not None else (), encoder or 0) | dict.fromkeys(seeds, 0)
    after = induce_senses(run, requested_scope(known, words, seeds, encoders), clusterer, passes)
    numbers, names = after.table.numbers.copy(), after.table.names.copy()
    were_split = [word for word in dict.fromkeys([*words, *seeds]) if known.is_split[word]]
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


def with_senses_split(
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

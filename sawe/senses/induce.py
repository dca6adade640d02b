"""The method: sample the uses of each word, encode them, cluster them, and count the senses that result."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, cast

import numpy as np

from sawe.clusterers import Clusterer, Sample, Split
from sawe.clusterers.base import Plan
from sawe.corpus.numbered import Corpus
from sawe.corpus.sampling import Uses, sample_uses
from sawe.encoders import Encoder, StaticEncoder
from sawe.files.archive import fingerprint
from sawe.senses.describe import KEYWORD_REACH, describe
from sawe.senses.examples import Examples, Picks
from sawe.senses.inventory import Inventory, Status
from sawe.senses.kinds import find_kinds
from sawe.senses.labels import Labels, count_senses
from sawe.senses.scope import Scope, SeedWords
from sawe.senses.seeds import seeded_split
from sawe.senses.table import SenseTable
from sawe.support.arrays import Bytes, Counts, Mask, take_in_place
from sawe.support.progress import Progress
from sawe.support.threads import in_threads
from sawe.training.run import Run, Schedule, train_senses
from sawe.training.trainer import Matrices

USES_IF_NOT_EXAMINED = 100  # enough for keywords and examples

type Found = tuple[SenseTable, Picks]


def induce_senses(run: Run, scope: Scope, clusterer: Clusterer, passes: Schedule) -> Inventory:
    """`scope.known` with new senses for the words in scope. Training, updates and `examine` all end here."""
    renewed, is_seeded = scope.renewed & (run.text.distinct.counts > 0), scope.known.statuses == Status.SEEDED
    known, plans = _planned(run, scope, renewed, clusterer, passes)
    with clusterer.splitting():
        parts = (
            _senses_found(
                run, known, scope.seeds, renewed & (scope.encoders == place), place, plan, clusterer
            )
            for place, plan in plans.items()
        )
        found = _gathered(chain.from_iterable(parts), known.table)
    draft = _with_found(known, renewed, found, scope, run.text.corpus)
    del found
    labels, counts = count_senses(draft, run, scope, has_passes=passes.n_passes > 0)
    inventory = _numbered(_counted(draft, known, renewed, scope.counted, counts, labels), known, renewed)
    del draft
    kinds, words = find_kinds(inventory, run.text.distinct, renewed, run.workers), inventory.table.words
    inventory.table.kinds[renewed[words]] = kinds[words[renewed[words]]]

    plan = next(iter(plans.values()))
    _train_vectors(run, passes, inventory, labels, scope.trained & (is_seeded | (not plan.gives_vectors)))
    for word in np.flatnonzero(renewed & inventory.is_split[:-2] & plan.averages_words).tolist():
        run.inputs[word] = inventory.table.vectors[inventory.rows_of(word)].mean(axis=0)
    return inventory


def _planned(
    run: Run, scope: Scope, renewed: Mask, clusterer: Clusterer, passes: Schedule
) -> tuple[Inventory, dict[int, Plan]]:
    """The clusterer's plan for each encoder that has work, and `scope.known` with what it has trained."""
    known, plans = scope.known, {}
    for place in np.unique(scope.encoders[renewed]).tolist() or [0]:
        examined = (known.statuses == Status.EXAMINED) & (scope.encoders == place)
        plans[place] = clusterer.prepare(
            run, known.encoders[place], examined, passes if scope.is_first else None
        )
    if 0 in plans:
        known = replace(known, encoder=cast(StaticEncoder, plans[0].encoder))
        if plans[0].word_vectors is not None:
            known = replace(known, table=replace(known.table, vectors=plans[0].word_vectors))
    return known, plans


def _senses_found(
    run: Run, known: Inventory, seeds: SeedWords, words: Mask, place: int, plan: Plan, clusterer: Clusterer
) -> Iterator[Found]:
    """The senses of these `words`, by the encoder at `place`."""
    encoder, examined, stop = plan.encoder, known.statuses == Status.EXAMINED, np.zeros(1, np.uint8)
    ever_seen = np.maximum(run.objective.counts - run.text.counts + run.text.distinct.counts, 0.5)
    frequencies = (ever_seen / ever_seen.sum()).astype(np.float32)

    def senses_of(uses: Uses) -> Found:
        encoding = encoder.encode(uses.contexts, with_cores=True)
        splits: dict[int, Split] = {}
        for nth, word in enumerate(uses.words.tolist()):
            if word in seeds:
                splits[nth] = seeded_split(seeds[word], encoder)
            elif examined[word] and not stop[0]:  # a clusterer may take seconds over these words
                own, seed = slice(*uses.offsets[nth : nth + 2]), run.seed % 2**62 + word
                sample = Sample(word, encoding.vectors[own], encoding.cores[own], uses.windows[own], seed)
                if split := plan.split(sample):
                    splits[nth] = split
        return describe(uses, encoding, splits, known, place, frequencies)

    most = min(clusterer.max_uses, encoder.most_uses)
    wanted = np.where(examined | (known.statuses == Status.SEEDED), most, USES_IF_NOT_EXAMINED) * words
    return _over_samples(senses_of, run, wanted, encoder, stop)


def _over_samples(
    work: Callable[[Uses], Found], run: Run, wanted: Counts, encoder: Encoder, stop: Bytes
) -> Iterator[Found]:
    """`work` on the sampled uses of a few words at a time, in threads."""
    with Progress(
        "finding senses", int(np.minimum(wanted, run.text.distinct.counts).sum()), "uses"
    ) as progress:
        for batch in sample_uses(run.text.distinct, wanted, max(encoder.reach, KEYWORD_REACH), run.workers):
            chunks, stop[0] = batch.chunks(encoder.USES_AT_ONCE), 0
            with in_threads(work, chunks, 0 if encoder.IS_CONTEXTUAL else run.workers, stop) as results:
                for uses, found in zip(chunks, results, strict=True):
                    progress.advance(len(uses.positions))
                    yield found


def _gathered(parts: Iterator[Found], like: SenseTable) -> Found:
    empty = like.take(np.arange(0))
    tables, picks, n_rows = [empty], [Picks(np.arange(0), np.zeros((0, 2), np.float32), np.arange(0))], 0
    large = {"vectors": bytearray(), "representatives": bytearray()}  # too much to hold in parts and joined
    nothing = {name: getattr(empty, name) for name in large}
    for table, own in parts:
        for name, data in large.items():
            data += getattr(table, name).tobytes()
        tables.append(replace(table, **nothing))
        picks.append(own._replace(rows=own.rows + n_rows))
        n_rows += len(table)
    whole: Any = {n: np.frombuffer(large[n], np.float32).reshape(-1, nothing[n].shape[1]) for n in large}
    return replace(SenseTable.joined(tables), **whole), Picks(*map(np.concatenate, zip(*picks, strict=True)))


def _with_found(known: Inventory, renewed: Mask, found: Found, scope: Scope, corpus: Corpus) -> Inventory:
    """With the senses that were `found` in place of those that the `renewed` words had."""
    table, examples = found[0], Examples.quoted(found[1], corpus)
    for word, senses in scope.seeds.items():
        table.names[table.words == word] = list(senses)
    if renewed.all() and not scope.encoders.any():
        return replace(known, table=table, examples=examples)
    both = SenseTable.joined([known.table, table])
    rows = np.flatnonzero(np.append(~renewed[known.table.words], np.ones(len(table), bool)))
    examples = known.examples.followed_by(examples, len(known.table))
    return known.rearranged(both, examples, rows[np.argsort(both.words[rows], kind="stable")])


def _counted(
    draft: Inventory, known: Inventory, renewed: Mask, adds: Mask, counts: Counts, labels: Labels
) -> Inventory:
    """New senses go by falling count, if they won a use. `labels` follow them. It uses `draft` up."""
    table, is_new = draft.table, renewed[draft.table.words]
    here = np.bincount(table.words, counts)
    earlier = np.rint(counts * (known.word_counts * adds / np.maximum(here, 1))[table.words])  # by shares
    table.counts[:] = np.where(is_new, counts + earlier, table.counts + counts * adds[table.words])
    order = np.lexsort((np.where(is_new, -counts, table.numbers), table.words))
    order = order[(~is_new | (counts > 0) | table.names.astype(bool))[order]]
    labels.rows[order] = np.arange(len(order))
    return draft.rearranged(table, draft.examples, order, take_in_place)


def _numbered(after: Inventory, before: Inventory, renewed: Mask) -> Inventory:
    """New senses take numbers never used before, unless a word had one sense and still has."""
    table = after.table
    is_same = renewed & ~after.is_split[:-2] & ~before.is_split[:-2]
    fresh = before.next_numbers[table.words] + np.arange(len(table)) - after.offsets[table.words]
    table.numbers[:] = np.where(renewed[table.words], fresh, table.numbers)
    now, then = after.offsets[:-1][is_same], before.offsets[:-1][is_same]
    table.numbers[now], table.names[now] = before.table.numbers[then], before.table.names[then]
    next_numbers = np.maximum(before.next_numbers, table.numbers[after.offsets[1:] - 1] + 1)
    return replace(after, next_numbers=next_numbers)


def _train_vectors(run: Run, passes: Schedule, inventory: Inventory, labels: Labels, words: Mask) -> None:
    """Against frozen output vectors, so that senses stay in the space of the words."""
    table = inventory.table
    gains = (inventory.is_split[:-2] & words)[table.words].astype(np.float32)
    if passes.n_passes and gains.any():
        # Another processor may find other senses, and then their passes have to start again.
        run.checkpoint.keep({f"sense vectors {fingerprint([table.words, table.counts])}": table.vectors})
        uses = table.counts * (gains > 0)
        train_senses(run, passes, Matrices(table.vectors, run.outputs, run.nodes, uses, gains, False), labels)

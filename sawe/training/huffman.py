"""The binary tree of hierarchical softmax."""

from typing import NamedTuple

import numpy as np

from sawe.support.arrays import Bytes, Counts, Ids, offsets_of, ranges


class Paths(NamedTuple):
    """Word `w` is reached from the root through `nodes[offsets[w]:offsets[w + 1]]`, by those `turns`."""

    offsets: Counts
    nodes: Ids
    turns: Bytes

    def is_valid(self, n_words: int) -> bool:
        """Whether the kernel can follow these paths over `n_words` words and as many nodes."""
        return bool(
            len(self.offsets) == n_words + 1
            and self.offsets[0] == 0
            and (np.diff(self.offsets) >= 0).all()
            and self.offsets[-1] == len(self.nodes) == len(self.turns)
            and ((self.nodes >= 0) & (self.nodes < n_words) & (self.turns <= 1)).all()
        )

    def node_counts(self, counts: Counts) -> Counts:
        """How many tokens pass through each node."""
        passing = np.repeat(counts, np.diff(self.offsets))
        return np.bincount(self.nodes, passing, len(counts)).astype(np.int64)


def huffman_paths(counts: Counts) -> Paths:
    """The paths of the Huffman tree over words with these counts."""
    n_words = len(counts)
    order = np.argsort(counts, kind="stable")
    # Two queues in one list: the leaves by rising count, then inner nodes, which are made in rising order.
    weights = counts[order].tolist() + [float("inf")] * n_words
    parents, turns = [0] * (2 * n_words - 1), [0] * (2 * n_words - 1)
    leaf, inner = 0, n_words
    for parent in range(n_words, 2 * n_words - 1):
        total = 0
        for turn in (0, 1):
            if leaf < n_words and weights[leaf] <= weights[inner]:
                child, leaf = leaf, leaf + 1
            else:
                child, inner = inner, inner + 1
            parents[child], turns[child] = parent, turn
            total += weights[child]
        weights[parent] = total

    depths = [0] * len(parents)
    for child in range(len(parents) - 2, -1, -1):
        depths[child] = depths[parents[child]] + 1
    parent_of, turn_of, depth_of = np.array(parents), np.array(turns), np.array(depths)
    at = np.argsort(order)
    offsets = offsets_of(depth_of[at])
    paths = Paths(offsets, np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8))
    starts = offsets[:-1]
    while (climbing := depth_of[at] > 0).any():  # all words climb to the root together
        at, starts = at[climbing], starts[climbing]
        places = starts + depth_of[at] - 1
        paths.nodes[places], paths.turns[places] = parent_of[at] - n_words, turn_of[at]
        at = parent_of[at]
    return paths


def grafted(old: Paths, counts: Counts) -> Paths:
    """`old` with leaves for the words that `counts` has gained. Its nodes keep their numbers and meaning.

    The new words share a subtree with the old word whose path is most too short for its count.
    """
    n_old, depths = len(old.offsets) - 1, np.diff(old.offsets)
    host = int(np.argmin(np.log2(counts[:n_old] + 1) + depths))
    words = np.append(host, np.arange(n_old, len(counts)))
    twig = huffman_paths(counts[words])
    stems = np.append(np.arange(n_old), np.full(len(counts) - n_old, host))
    inherited = ranges(old.offsets[stems], depths[stems])
    owners = np.append(
        np.repeat(np.arange(len(counts)), depths[stems]), np.repeat(words, np.diff(twig.offsets))
    )
    order = np.argsort(owners, kind="stable")
    nodes = np.append(old.nodes[inherited], twig.nodes + np.int32(n_old - 1))[order]
    turns = np.append(old.turns[inherited], twig.turns)[order]
    return Paths(offsets_of(np.bincount(owners, minlength=len(counts))), nodes, turns)

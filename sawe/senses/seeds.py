"""Senses that the user describes, each by a few words or a definition (Chen et al. 2014)."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sawe._kernels import cluster
from sawe.clusterers.base import Split
from sawe.encoders import Encoder
from sawe.support.arrays import Floats, Ids, Key
from sawe.support.messages import Message, Option
from sawe.support.progress import logger

type Seeds = Mapping[Key, Mapping[str, str | Sequence[Key]]]

NEW = -1  # in place of a sense's number


class Draft(NamedTuple):
    """A sense whose boundary is drawn already, with the number and name that it is to have."""

    representatives: Floats
    biases: Floats
    number: int = NEW
    name: str | None = None


def check_name(name: object) -> str:
    """A name stands in place of a number in "word#name", so it can be neither a number nor hold a "#"."""
    if not isinstance(name, str) or not name.strip() or name.isdigit() or "#" in name:
        raise ValueError(f"the name of a sense is text that is not a number and has no '#', not {name!r}")
    return name


def check_seeds(seeds: Seeds) -> None:
    """Refuse seeds of the wrong shape."""
    example = "{'bank': {'river': 'the land beside a river', 'money': ['loan', 'deposit']}}"
    if not isinstance(seeds, Mapping) or not all(isinstance(each, Mapping) for each in seeds.values()):
        raise TypeError(f"seeds give each word its senses by name, as in {example}")
    for word, senses in seeds.items():
        if not 2 <= len(senses) <= cluster.MOST_SENSES:
            raise ValueError(f"seeds need 2 to {cluster.MOST_SENSES} senses; {word!r} has {len(senses)}")
        for name, description in senses.items():
            check_name(name)
            if not isinstance(description, str | Sequence):
                raise TypeError(f"the seed {name!r} must be a definition or a list of words")


def seed_words(
    seeds: Seeds, index: Mapping[Key, int], tokenize: Callable[[str], Sequence[Key]]
) -> dict[int, dict[str, Ids]]:
    """The seeds as word ids."""

    def spelled(word: Key) -> Sequence[Key]:
        return [word] if word in index or not isinstance(word, str) else tokenize(word)

    found: dict[int, dict[str, Ids]] = {}
    for word, senses in seeds.items():
        if len(tokens := spelled(word)) != 1 or tokens[0] not in index:
            problem = f"the seeded word {word!r} is not in the vocabulary"
            raise ValueError(Message(problem, t"lower {Option('min_count')}", "add text"))
        if (own := index[tokens[0]]) in found:
            raise ValueError(f"{tokens[0]!r} is seeded under two spellings; give its senses under one")
        found[own] = {}
        for name, description in senses.items():
            is_text = isinstance(description, str)
            words = tokenize(str(description)) if is_text else list(chain(*map(spelled, description)))
            known = [index[each] for each in words if index.get(each, own) != own]
            if not known:
                raise ValueError(f"no word of the seed {name!r} of {word!r} is in the vocabulary; add others")
            if unknown := [each for each in words if each not in index]:
                logger.warning("the seed %r of %r goes without the unknown words %s", name, word, unknown)
            found[own][name] = np.array(known, np.int32)
    return found


def seeded_split(senses: Mapping[str, Ids | Draft], encoder: Encoder) -> Split:
    """A sense that is given by words takes the uses that are nearest to those."""
    drafts = [
        each
        if isinstance(each, Draft)
        else Draft(encoder.encode_definition(each)[None], np.zeros(1, np.float32))
        for each in senses.values()
    ]
    representatives = np.concatenate([each.representatives for each in drafts], dtype=np.float32)
    biases = np.concatenate([each.biases for each in drafts], dtype=np.float32)
    sizes = np.array([len(each.biases) for each in drafts])
    return Split(representatives, biases, sizes, np.ones_like(sizes))

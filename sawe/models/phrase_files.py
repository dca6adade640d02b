"""The files of `Phrases` and `FrozenPhrases`: sawe's own, and gensim's put into the same form."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from sawe.corpus._phrases import Tally
from sawe.files.archive import Archive, Arrays, ModelFileError, is_archive, read_archive
from sawe.files.atomic import StrPath
from sawe.files.streams import name_of
from sawe.vectors.gensim_files import unpickle

_ROLES = {
    "gensim.models.phrases.Phrases": "Phrases",
    "gensim.models.phrases.FrozenPhrases": "FrozenPhrases",
    "gensim.models.phrases.Phraser": "FrozenPhrases",
    "gensim.models.phrases.original_scorer": "default",
    "gensim.models.phrases.npmi_scorer": "npmi",
}
_NUMBERS = ("min_count", "threshold", "max_vocab_size", "progress_per", "min_reduce", "corpus_word_count")


def count_arrays(counts: Tally) -> Arrays:
    """For the file of a `Phrases`."""
    return dict(zip(("spellings", "counts"), counts.arrays(), strict=True))


def score_arrays(scores: Mapping[str, float]) -> Arrays:
    """For the file of a `FrozenPhrases`."""
    return count_arrays(tally_of(dict.fromkeys(scores, 1))) | {"scores": np.fromiter(scores.values(), float)}


def read_phrases(source: StrPath | BinaryIO) -> Archive:
    """A file of either kind."""
    archive = read_archive(source) if is_archive(source) else _read_gensim(source)
    if archive.kind not in ("Phrases", "FrozenPhrases"):
        raise ModelFileError(f"{archive.name} holds a {archive.kind}; open it with that class's load")
    return archive


def _read_gensim(source: StrPath | BinaryIO) -> Archive:
    saved = unpickle(source, _ROLES)
    given, archive = saved.attributes, Archive(saved.role, {}, {}, name_of(source))
    if saved.role not in _ROLES.values():
        return archive

    def text(value: Any) -> str:
        """gensim 3 kept UTF-8, which from Python 2 arrives as Latin-1."""
        if "connector_words" in given:
            return str(value)
        return (value.encode("latin-1") if isinstance(value, str) else bytes(value)).decode()

    with archive.reading():
        delimiter = text(given["delimiter"])
        meta = {name: given[name] for name in _NUMBERS if name in given}
        meta |= {"delimiter": delimiter, "scoring": given.get("scoring", "default")}
        meta["connector_words"] = list(map(text, given.get("connector_words", given.get("common_terms", ()))))
        if saved.role == "Phrases":
            arrays = count_arrays(tally_of({text(key): count for key, count in given["vocab"].items()}))
        else:
            scores = {
                delimiter.join(map(text, key if isinstance(key, tuple) else [key])): np.ravel(score)[-1]
                for key, score in given["phrasegrams"].items()  # the oldest have (count, score)
            }
            arrays = score_arrays(scores)
    return replace(archive, meta=meta, arrays=arrays)


def tally_of(counts: Mapping[str, int]) -> Tally:
    """The same counts, compiled."""
    tally = Tally()
    for text, count in counts.items():
        tally[text] = count
    return tally

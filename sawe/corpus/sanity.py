"""Refuses a corpus from which training would learn nothing, although it would run."""

import re

from sawe.corpus.numbered import Corpus
from sawe.support.messages import Message, Option

# More characters than a word has: of Chinese or Japanese; and of Thai, Lao, Burmese or Khmer.
_CLAUSE = re.compile("[\u3041-\u309f\u3400-\u9fff]{6}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{18}")
_FEW_LINES = 10


def require_contexts(corpus: Corpus) -> None:
    """A token that stands alone in its sentence is never trained."""
    if corpus.n_lines >= _FEW_LINES and corpus.n_tokens <= corpus.n_lines and _has_no_pair(corpus):
        raise ValueError(
            Message(
                f"each sentence is one token, such as {corpus.words[0]!r:.80}, so no word has a context",
                "put whole sentences on the lines",
                t"split them into tokens with {Option('sentence.split()')}",
            )
        )


def require_spaces(corpus: Corpus) -> None:
    """The built-in tokenizers would take whole clauses of some scripts for words."""
    sizes = [len(str(word)) * count for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True)]
    clauses = (size for word, size in zip(corpus.words, sizes, strict=True) if _CLAUSE.search(str(word)))
    if sum(clauses) > 0.1 * sum(sizes):
        raise ValueError(
            Message(
                "this text has no spaces between its words, so it needs a tokenizer for its language",
                t"pass a function as {Option('tokenizer=jieba.lcut')} does for Chinese",
                t"name a function as {Option('--tokenizer', 'jieba:lcut')} does for Chinese",
            )
        )


def _has_no_pair(corpus: Corpus) -> bool:
    blocks = (corpus.numbers(start, start + 65_537) > 0 for start in range(0, len(corpus), 65_536))
    return corpus.n_tokens > 0 and not any((block[1:] & block[:-1]).any() for block in blocks)

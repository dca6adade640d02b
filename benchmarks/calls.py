"""Time reading, phrases, queries and vector files: the same code with sawe and with gensim."""

from harness import parser, plain_copy, print_row, print_setup
from peer import Peer, datapath


def timings(library, corpus, analogies):
    """The best time of each call, in seconds. The vectors are 73,000 x 200, and random."""
    import timeit
    from importlib import import_module
    from pathlib import Path

    import numpy as np

    models, path, found = import_module(f"{library}.models"), f"{corpus}.vectors", {}

    def clock(name, call, rounds=3):
        found[name] = min(timeit.repeat(call, number=1, repeat=rounds))

    def read(name, **source):
        clock(f"build_vocab, {name}", lambda: models.Word2Vec().build_vocab(**source))

    read("corpus_file", corpus_file=corpus)
    read("LineSentence", corpus_iterable=models.word2vec.LineSentence(corpus))
    for longest in (10_000, 5):
        lists = list(models.word2vec.LineSentence(corpus, longest))
        read(f"lists of up to {longest:,} words", corpus_iterable=lists)

    lines = list(models.word2vec.LineSentence(corpus))
    phrases = models.Phrases(lines)
    frozen = phrases.freeze()
    clock("Phrases, counting", lambda: models.Phrases(lines), 2)
    clock("Phrases, freezing", phrases.freeze, 2)
    clock("Phrases, joining", lambda: sum(map(len, phrases[lines])), 2)
    clock("FrozenPhrases, joining", lambda: sum(map(len, frozen[lines])), 2)

    words = sorted(set(Path(analogies).read_text().lower().split()))
    keys = words + [f"word{number}" for number in range(73_000 - len(words))]
    wv = models.KeyedVectors(200)
    wv.add_vectors(keys, np.random.default_rng(0).standard_normal((len(keys), 200), np.float32) / 4)
    for key in keys:
        wv.set_vecattr(key, "count", 1)
    for form, binary, rounds in (("text", False, 1), ("binary", True, 7)):
        clock(f"save, {form}", lambda b=binary: wv.save_word2vec_format(path, binary=b), rounds)
        clock(f"load, {form}", lambda b=binary: wv.load_word2vec_format(path, binary=b), rounds)
    clock("most_similar", lambda: wv.most_similar("king"), 200)
    clock("most_similar, after a use of `vectors`", lambda: wv.most_similar(wv.vectors[0]), 200)
    batch = getattr(wv, "most_similar_batch", lambda queries: list(map(wv.most_similar, queries)))
    clock("1,000 queries", lambda: batch(keys[:1000]))
    clock("analogies", lambda: wv.evaluate_word_analogies(analogies), 1)
    return found


def main():
    options = parser(__doc__).parse_args()
    print_setup(options.workers, ["gensim"])
    with plain_copy(options.corpus, 30) as path, Peer() as peer:
        files = str(path), datapath("questions-words.txt")
        theirs, ours = peer.run(timings, "gensim", *files), timings("sawe", *files)
    print_row("Call", "gensim, ms", "sawe, ms", "Speed", is_header=True)
    for name, seconds in ours.items():
        print_row(
            name, f"{1e3 * theirs[name]:,.1f}", f"{1e3 * seconds:,.1f}", f"{theirs[name] / seconds:.1f}x"
        )


if __name__ == "__main__":
    main()

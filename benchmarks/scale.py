"""Time and peak memory as the corpus and the vocabulary grow, and the serial share of a one-thread run."""

import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from harness import REFERENCE, in_own_process, measure, parser, plain_copy, print_row, print_setup

import sawe
from sawe._kernels import core

N_COPIES, N_WORDS, LINE_LENGTH = 10, 1_000_000, 50


def write_large_vocabulary(path: Path) -> int:
    """Made-up text in which each word occurs five times, and then by Zipf's law. Returns its tokens."""
    random = np.random.default_rng(0)
    by_zipf = (N_WORDS ** random.random(12 * N_WORDS)).astype(int)
    ranks = random.permutation(np.append(np.tile(np.arange(N_WORDS), 5), by_zipf))
    np.savetxt(path, ranks.reshape(-1, LINE_LENGTH), "w%d")
    return len(ranks)


def serial_share(path: Path) -> tuple[float, float]:
    """The seconds of a one-thread run, and the share of them outside the kernel, which frees the GIL."""
    make_learner, in_kernel = core.Learner, []

    def timed_learner(*arguments, **settings):
        learner = make_learner(*arguments, **settings)

        def train(*block):
            started = time.perf_counter()
            loss = learner.train(*block)
            in_kernel.append(time.perf_counter() - started)
            return loss

        return SimpleNamespace(train=train)

    with patch.object(core, "Learner", timed_learner):
        started = time.perf_counter()
        sawe.Word2Vec(corpus_file=path, workers=1, **REFERENCE)
        seconds = time.perf_counter() - started
    return seconds, 1 - sum(in_kernel) / seconds


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--senses", action="store_true", help="train SenseWord2Vec in place of Word2Vec")
    options = arguments.parse_args()
    trainer = "senses" if options.senses else "sawe"

    def report(name: str, path: Path, n_tokens: int, **changes: int) -> None:
        result = measure(trainer, path, workers=options.workers, **REFERENCE | {"epochs": 1} | changes)
        cost = f"{result.seconds:.1f}", f"{n_tokens / result.seconds / 1e6:.2f}M", f"{result.megabytes:.0f}"
        print_row(name, f"{n_tokens / 1e6:.0f}M", *cost)

    print_setup(options.workers, [])
    with plain_copy(options.corpus) as path:
        n_tokens, other = sum(map(len, sawe.LineSentence(path))), path.with_name("other.txt")
        print_row("One epoch of", "Tokens", "Seconds", "Tokens a second", "Peak MB", is_header=True)
        report("the corpus", path, n_tokens)
        with other.open("wb") as file:
            file.writelines([path.read_bytes()] * N_COPIES)
        report(f"{N_COPIES} copies, same vocabulary", other, N_COPIES * n_tokens, min_count=5 * N_COPIES)
        report(f"made-up text with {N_WORDS:,} words", other, write_large_vocabulary(other))
        if not options.senses:
            seconds, share = in_own_process(serial_share, path)
            print(f"\nAll epochs on one thread: {seconds:.1f} s, {share:.1%} of it serial or under the GIL.")


if __name__ == "__main__":
    main()

"""Time and peak memory as the corpus and the vocabulary grow, and the serial share of a run."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import REFERENCE, measure, parser, plain_copy, print_row, print_setup

import sawe

N_COPIES, N_WORDS, LINE_LENGTH = 10, 1_000_000, 50


def write_large_vocabulary(path: Path) -> int:
    """Made-up text in which each word occurs five times, and then by Zipf's law. Returns its tokens."""
    random = np.random.default_rng(0)
    by_zipf = (N_WORDS ** random.random(12 * N_WORDS)).astype(int)
    ranks = random.permutation(np.append(np.tile(np.arange(N_WORDS), 5), by_zipf))
    np.savetxt(path, ranks.reshape(-1, LINE_LENGTH), "w%d")
    return len(ranks)


def serial_share(path: Path, senses: bool) -> tuple[float, float]:
    """The processor seconds of a run with one worker, and the share that is not the worker's without the GIL.

    The main thread's part is timed. The worker's part under the GIL is sampled, a thousand times a second.
    """
    script, stacks = path.with_name("run.py"), path.with_name("stacks.txt")
    call = f"(corpus_file={str(path)!r}, workers=1, **{REFERENCE})"
    script.write_text(
        "import time, sawe\n"
        "main, whole = time.thread_time(), time.process_time()\n"
        + (f"sawe.SenseWord2Vec{call}.train()\n" if senses else f"sawe.Word2Vec{call}\n")
        + "print('seconds', time.thread_time() - main, time.process_time() - whole)\n"
    )
    profiler = "profiling.sampling", "run", "--mode", "gil", "--all-threads", "--collapsed", "-o", stacks
    printed = subprocess.check_output([sys.executable, "-m", *profiler, script], text=True)
    main, whole = map(float, printed.partition("seconds ")[2].split()[:2])
    n_held = sum(int(line.split()[-1]) for line in stacks.read_text().splitlines() if "_worker" in line)
    return whole, (main + n_held / 1000) / whole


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
        seconds, share = serial_share(path, options.senses)
        print(f"\nAll epochs on one thread: {seconds:.1f} s, {share:.1%} of it serial or under the GIL.")


if __name__ == "__main__":
    main()

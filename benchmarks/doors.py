"""How fast a trained model answers, in Python and on the command line.

    python benchmarks/doors.py wiki.sawe wiki-1.txt.xz

Tagging is compared with a word pass over the same text, at the model's settings, in the same run. Its memory
is the peak of the command on a text and on four times as much, both as lines and as one line.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections import deque

import psutil
from harness import plain_copy, print_row, print_setup

import sawe
from sawe.senses.tagging import MOST_THREADS

COMMAND = (sys.executable, "-m", "sawe")
SENTENCE = "she sat on the bank of the river and watched the boats go down to the sea".split()  # noqa: SIM905


class PassTimer(sawe.CallbackAny2Vec):
    def on_epoch_begin(self, model):
        self.started = time.perf_counter()

    def on_epoch_end(self, model):
        self.seconds = time.perf_counter() - self.started


def seconds_of(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def run(*arguments):
    subprocess.run(list(map(str, arguments)), stdout=subprocess.DEVNULL, check=True)


def peak_megabytes(*arguments):
    """Sampled, since a child's own record of its peak starts from its parent's."""
    process, peak = psutil.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return peak / 1e6


def tagging(model, model_path, path, workers):
    timer, names = PassTimer(), ("vector_size", "window", "negative", "sample", "min_count", "sg")
    settings = {name: getattr(model, name) for name in names}
    n_tokens = sawe.Word2Vec(
        corpus_file=path, epochs=1, workers=workers, callbacks=[timer], **settings
    ).corpus_total_words

    tag = "tag", model_path, path, "--workers", min(workers, MOST_THREADS)

    def in_python(call, read=iter):
        with path.open(encoding="utf-8") as lines:
            deque(call(read(lines)), 0)

    print_row(f"{n_tokens:,} tokens", "million tokens/s", "of a training pass", is_header=True)
    for name, seconds in (
        (f"a training pass, {workers} threads", lambda: timer.seconds),
        ("`tag`, strings", lambda: seconds_of(in_python, model.tag)),
        ("`tag`, token lists", lambda: seconds_of(in_python, model.tag, lambda lines: map(str.split, lines))),
        ("`annotate`", lambda: seconds_of(in_python, model.annotate)),
        ("`sawe tag`, with start-up", lambda: seconds_of(run, *COMMAND, *tag)),
        ("`sawe tag --offsets`", lambda: seconds_of(run, *COMMAND, *tag, "--offsets")),
    ):
        taken = seconds()
        print_row(name, f"{n_tokens / taken / 1e6:.2f}", f"{timer.seconds / taken:.2f}")


def memory(model_path, path):
    text, part = path.read_bytes(), path.with_name("part.txt")
    texts = text[: text.rfind(b" ", 0, len(text) // 4)], text
    print_row(
        "peak MB of `sawe tag`", *(f"{len(each) / 1e6:.0f} MB of text" for each in texts), is_header=True
    )
    for name, line_end in (("in lines", b"\n"), ("on one line", b" ")):
        peaks = []
        for each in texts:
            part.write_bytes(each.replace(b"\n", line_end))
            peaks.append(f"{peak_megabytes(*COMMAND, 'tag', model_path, part):.0f}")
        print_row(name, *peaks)


def single_calls(model, model_path):
    def median(n_runs, *work):
        return statistics.median(seconds_of(*work) for _ in range(n_runs))

    print_row("one call", "median", is_header=True)
    for name, *use in (
        ("tokens", SENTENCE, SENTENCE.index("bank")),
        ("a string", " ".join(SENTENCE), "bank"),
    ):
        print_row(f"`disambiguate`, {name}", f"{1e6 * median(5000, model.disambiguate, *use):.0f} µs")
    print_row("`sawe senses MODEL bank`", f"{median(7, run, *COMMAND, 'senses', model_path, 'bank'):.2f} s")
    print_row('`python -c "import sawe"`', f"{median(7, run, sys.executable, '-c', 'import sawe'):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("corpus", help="tokenised text, compressed or not")
    parser.add_argument(
        "--workers", type=int, default=2, help="threads for training and tagging (default: 2)"
    )
    parser.add_argument("--megabytes", type=float, help="use only so much of the corpus")
    given = parser.parse_args()
    model = sawe.SenseWord2Vec.load(given.model, mmap="r")
    model.workers = given.workers
    print_setup(given.workers, [])
    print(f"{model}, {os.path.getsize(given.model) / 1e6:.0f} MB\n")
    with plain_copy(given.corpus, given.megabytes) as path:
        # Commands start from compiled bytecode, as they do once sawe is installed.
        os.environ |= {"PYTHONPYCACHEPREFIX": str(path.parent), "PYTHONDONTWRITEBYTECODE": ""}
        run(*COMMAND, "senses", given.model, "bank")
        single_calls(model, given.model)
        print()
        tagging(model, given.model, path, given.workers)
        print()
        memory(given.model, path)


if __name__ == "__main__":
    main()

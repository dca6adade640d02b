"""Time sawe against gensim away from the reference settings, on the start of a corpus."""

from harness import REFERENCE, measure, parser, plain_copy, print_row, print_setup

import sawe

FIVE_WORDS = "five-word sentences"
CASES = {
    "reference": REFERENCE,
    "190 dimensions, window 7, 12 negatives": REFERENCE | {"vector_size": 190, "window": 7, "negative": 12},
    **{f"{size} dimensions": REFERENCE | {"vector_size": size} for size in (50, 100, 300)},
    **{f"window {window}": REFERENCE | {"window": window} for window in (2, 15)},
    **{f"negative={negative}": REFERENCE | {"negative": negative} for negative in (1, 20)},
    "Python lists": REFERENCE | {"as_lists": True},
    FIVE_WORDS: REFERENCE,
    "defaults (CBOW)": {},
    "defaults, sg=1": {"sg": 1},
    "defaults, hs=1": {"hs": 1},
    "defaults, hs=1, negative=0": {"hs": 1, "negative": 0},
    "defaults, Python lists": {"as_lists": True},
    f"defaults, {FIVE_WORDS}": {},
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--megabytes", type=float, default=10, help="of the corpus to use (default: 10)")
    arguments.add_argument("--epochs", type=int, default=1, help="default: 1")
    arguments.add_argument("--only", default="", help="run the cases whose names contain this, or threads")
    arguments.add_argument("--score", action="store_true", help="also compare analogies and WordSim-353")
    options = arguments.parse_args()
    common = {"epochs": options.epochs, "workers": options.workers, "score": options.score}

    print_setup(options.workers, ["gensim"])
    with plain_copy(options.corpus, options.megabytes) as path:
        short_lines = path.with_name("short.txt")
        with short_lines.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in sawe.LineSentence(path, 5))

        benchmarks = ["Analogies", "WordSim-353"] if options.score else []
        print_row("Settings", "gensim, s", "sawe, s", "Speed", *benchmarks, is_header=True)
        for name, settings in CASES.items():
            if options.only in name:
                corpus = short_lines if FIVE_WORDS in name else path
                theirs, ours = (measure(each, corpus, **settings | common) for each in ("gensim", "sawe"))
                times = f"{theirs.seconds:.1f}", f"{ours.seconds:.2f}"
                scores = map("{:.3f} (gensim {:.3f})".format, ours.scores, theirs.scores)
                print_row(name, *times, f"{theirs.seconds / ours.seconds:.1f}x", *scores)

        if options.only in "threads":
            one, many = (measure("sawe", path, **REFERENCE, workers=n).seconds for n in (1, options.workers))
            print(f"\nAt the reference settings, {options.workers} threads are {one / many:.2f}x one.")


if __name__ == "__main__":
    main()

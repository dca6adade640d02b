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
    arguments.add_argument("--only", default="", help="run the cases whose names contain this")
    options = arguments.parse_args()
    common = {"epochs": options.epochs, "workers": options.workers}

    print_setup(options.workers, ["gensim"])
    with plain_copy(options.corpus, options.megabytes) as path:
        short_lines = path.with_name("short.txt")
        with short_lines.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in sawe.LineSentence(path, 5))

        print_row("Settings", "gensim, s", "sawe, s", "Speed", is_header=True)
        for name, settings in CASES.items():
            if options.only in name:
                corpus = short_lines if FIVE_WORDS in name else path
                theirs, ours = (
                    measure(each, corpus, **settings | common).seconds for each in ("gensim", "sawe")
                )
                print_row(name, f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.1f}x")

        one, many = (measure("sawe", path, **REFERENCE, workers=n).seconds for n in (1, options.workers))
        print(
            f"\nAt the reference settings, sawe on {options.workers} threads is {one / many:.2f}x one thread."
        )


if __name__ == "__main__":
    main()

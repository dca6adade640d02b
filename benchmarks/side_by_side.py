"""Train gensim, sawe and, if it is installed, fastText at the reference settings, and compare them."""

from importlib.util import find_spec

from harness import REFERENCE, measure, parser, plain_copy, print_row, print_setup

SHORT_MEGABYTES = 10
TITLES = {
    "gensim": "gensim `Word2Vec(sg=1)`",
    "sawe": "sawe `Word2Vec(sg=1)`",
    "senses": "sawe `SenseWord2Vec`",
    "fasttext": "fastText, without subwords",
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--short", action="store_true", help=f"use only the first {SHORT_MEGABYTES} MB")
    arguments.add_argument(
        "--skip", nargs="+", choices=list(TITLES), default=[], help="trainers to leave out"
    )
    options = arguments.parse_args()
    skipped = options.skip + ([] if find_spec("fasttext") else ["fasttext"])
    trainers = [name for name in TITLES if name not in skipped]

    print_setup(options.workers, [name for name in trainers if name in ("gensim", "fasttext")])
    with plain_copy(options.corpus, SHORT_MEGABYTES if options.short else None) as path:
        print_row("Trainer", "Seconds", "Speed", "Peak MB", "Analogies", "WordSim-353", is_header=True)
        first = None
        for name in trainers:
            result = measure(name, path, score=True, workers=options.workers, **REFERENCE)
            first = first or result
            cost = (
                f"{result.seconds:.1f}",
                f"{first.seconds / result.seconds:.1f}x",
                f"{result.megabytes:.0f}",
            )
            print_row(TITLES[name], *cost, *(f"{score:.3f}" for score in result.scores))


if __name__ == "__main__":
    main()

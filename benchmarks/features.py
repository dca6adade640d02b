"""Time the work around training, in Python and on the command line, on a text and on ten times as much."""

import csv
import html
import subprocess
import sys
import time
from itertools import batched
from pathlib import Path

from harness import parser, plain_copy, print_row, print_setup

import sawe
from sawe.report import write_report

N_GROUPS, LINES_IN_FILE, N_TERMS, N_LABELLED = 4, 100, 1000, 10


def write_folders(path: Path) -> list[str]:
    """The text as files in subfolders, both plain and as HTML. Returns some of its pairs of words."""
    lines = path.read_text("utf-8").splitlines()
    for number, own in enumerate(batched(lines, LINES_IN_FILE, strict=False)):
        page = "".join(f'<p class="text"><span>{html.escape(line)}</span></p>\n' for line in own)
        for kind, text in (("txt", "\n\n".join(own)), ("html", page)):
            (folder := path.parent / kind / str(number % N_GROUPS)).mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.{kind}").write_text(text, "utf-8")
    pairs = (line.split()[5:7] for line in lines)
    return list({" ".join(pair): 0 for pair in pairs if len(pair) == 2 and "".join(pair).isalpha()})[:N_TERMS]


def write_labels(lines, path: Path) -> None:
    """A concordance whose first lines are labelled with two names in turn."""
    lines.save(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[: 2 * N_LABELLED]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(row | {"label": "ab"[number % 2]} for number, row in enumerate(rows))


def timings(path: Path, workers: int) -> dict[str, float]:
    terms, folder, found = write_folders(path), path.parent, {}
    text, saved = folder / "txt", folder / "model.sawe"

    def clock(name, call):
        started = time.perf_counter()
        result = call()
        found[name] = time.perf_counter() - started
        return result

    def new(corpus=text, **settings):
        return sawe.SenseWord2Vec(corpus, epochs=1, workers=workers, **settings)

    def command(*arguments):
        line = [sys.executable, "-m", "sawe", *map(str, arguments)]
        subprocess.run(line, cwd=folder, capture_output=True, check=True)

    clock("reading plain text", new().read)
    clock("reading HTML", new(folder / "html").read)
    clock("reading with `lemmas`", new(lemmas="en").read)
    clock(f"reading with {N_TERMS:,} `terms`", new(terms=terms).read)
    clock("reading with `phrases`", new(phrases=True).read)
    model = clock("training, one epoch", new().train)
    word = max(model.wv.index_to_key[200:300], key=lambda word: len(model.senses(word)))
    lines = clock("`concordance`", lambda: model.concordance(word, text))
    write_labels(lines, folder / "labels.csv")
    lesson = {"a": lines[:N_LABELLED], "b": lines[-N_LABELLED:]}
    clock("`teach`", lambda: model.teach(word, lesson, text))
    clock("`shares_by_group`, `most_shifted`", lambda: model.shares_by_group(text).most_shifted(20))
    clock("`write_report`", lambda: write_report(model, folder / "report.html"))
    clock("training with `keep`", new(keep=model).train)
    model.save(saved, examples=True)

    train = "train", "--epochs", 1, "--workers", workers, "-o", "new.sawe", "--force"
    (folder / "terms.list").write_text("\n".join(terms), "utf-8")
    options = "html", "--lemmas", "en", "--terms", "terms.list", "--phrases"
    clock("`sawe train` on HTML, with all three", lambda: command(*train, *options))
    clock("`sawe train --keep`", lambda: command(*train, text, "--keep", saved))
    clock("`sawe concordance`", lambda: command("concordance", saved, word, text))
    clock("`sawe teach`", lambda: command("teach", saved, word, "labels.csv", "--corpus", text))
    clock("`sawe groups`", lambda: command("groups", saved, text))
    clock("`sawe report`", lambda: command("report", saved, "-o", "report.html"))
    return found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--megabytes", type=float, default=5, help="of the smaller text (default: 5)")
    options = arguments.parse_args()
    print_setup(options.workers, [])
    sizes, runs = (options.megabytes, 10 * options.megabytes), []
    for size in (sizes[0] / 10, *sizes):  # the first run only loads libraries and dictionaries
        with plain_copy(options.corpus, size) as path:
            runs.append(timings(path, options.workers))
    _, small, large = runs
    print_row("Work", *(f"{size:g} MB, s" for size in sizes), "Of training", is_header=True)
    for name, seconds in large.items():
        print_row(
            name, f"{small[name]:.2f}", f"{seconds:.2f}", f"{seconds / large['training, one epoch']:.2f}"
        )


if __name__ == "__main__":
    main()

"""`sawe senses`, `neighbors`, `ambiguous` and `explain`."""

import shlex
from functools import partial
from typing import Annotated, Any

import typer

from sawe import KeyedVectors, SenseWord2Vec, UnknownWordError
from sawe.analysis.groups import gloss
from sawe.cli.display import as_json, say, sense_fields, show_senses, show_table
from sawe.cli.errors import complain
from sawe.cli.models import open_model, open_model_or_vectors
from sawe.cli.options import (
    Json,
    MinCount,
    Model,
    ModelOrVectors,
    TokenizerName,
    Top,
    each_known,
    find_function,
)
from sawe.senses.sense import Sense, find_neighbors
from sawe.support.messages import UsageError

_USUAL_EXAMPLES = 2

WordsOrKeys = Annotated[list[str], typer.Argument(metavar="WORD", help="Words, or senses such as bank#1.")]


def senses(
    model: Model,
    words: WordsOrKeys,
    examples: Annotated[
        int, typer.Option(min=0, metavar="N", help="Example lines for each sense.")
    ] = _USUAL_EXAMPLES,
    as_data: Json = False,
) -> None:
    """Show the senses of words.

    \b
    Examples:
      sawe senses letters.sawe bank spring
      sawe senses letters.sawe bank --examples 5 --json
    """
    with each_known(words, partial(senses_named, open_model(model))) as found:
        shown = [sense for own in found.values() for sense in own]
        if examples > _USUAL_EXAMPLES and any(len(s.examples) < min(examples, s.count) for s in shown):
            command = shlex.join(["sawe", "concordance", model, next(iter(found))])
            complain(f"a model keeps only a few examples; to read every use: {command} CORPUS")
        find_neighbors(shown)
        if as_data:
            print(as_json([sense_fields(sense, examples) for sense in shown]))
            return
        for own in found.values():
            show_senses(own, examples)
            print()
        if unexamined := [str(own[0].word) for own in found.values() if not own[0].examined]:
            command = shlex.join(["sawe", "examine", model, *unexamined])
            say(f"To look for more senses: {command} --corpus CORPUS")


def neighbors(
    model: ModelOrVectors,
    words: WordsOrKeys,
    top: Top = 10,
    plain: Annotated[bool, typer.Option("--wv", help="Compare whole words, not senses.")] = False,
    as_data: Json = False,
) -> None:
    """List the nearest senses to each sense.

    \b
    Examples:
      sawe neighbors letters.sawe bank
      sawe neighbors letters.sawe 'bank#1' -n 30
      sawe neighbors letters.sawe bank --wv
    """
    source = open_model_or_vectors(model)

    def nearest(word: str) -> dict[Any, list[tuple[Any, float]]]:
        if isinstance(source, KeyedVectors):
            if word not in source:
                raise UnknownWordError(word, "it has no vector", source.index_to_key)
            return {word: source.most_similar(word, topn=top)}
        if plain:
            known = source.senses(word)[0].word
            return {known: source.wv.most_similar([known], topn=top)}
        return {sense.key: _of_other_words(source, sense, top) for sense in senses_named(source, word)}

    with each_known(words, nearest) as found:
        lists = {key: near for own in found.values() for key, near in own.items()}
        if as_data:
            pairs = ((key, *pair) for key, near in lists.items() for pair in near)
            print(as_json([{"key": k, "neighbor": n, "cosine": round(float(c), 6)} for k, n, c in pairs]))
            return
        for key, near in lists.items():
            show_table((f"near {key}", "cosine"), [(n, f"{cosine:.3f}") for n, cosine in near], right=[1])
            print()


def ambiguous(
    model: Model,
    top: Top = 20,
    min_count: MinCount = 0,
    names: Annotated[
        bool, typer.Option("--names", help="List names, numbers and the words of one document instead.")
    ] = False,
    as_data: Json = False,
) -> None:
    """Rank words by how distinct their senses are.

    \b
    Examples:
      sawe ambiguous letters.sawe
      sawe ambiguous letters.sawe -n 100 --min-count 200
    """
    source = open_model(model)
    ranked = [
        (word, score, source.senses(word))
        for word, score in source.most_ambiguous(top, min_count, names=names)
    ]
    rows = [(word, round(score, 6), sum(s.count for s in own), len(own)) for word, score, own in ranked]
    header = ("word", "score", "uses", "senses")
    if as_data:
        print(as_json([dict(zip(header, row, strict=True)) for row in rows]))
    elif not rows:
        complain("no word has several senses; try a lower --min-count, or train on more text")
    else:
        commonest = (sorted(own, key=lambda sense: -sense.count)[:2] for *_, own in ranked)
        cells = [
            (word, f"{score:.2f}", f"{uses:,}", n_senses, " | ".join(map(gloss, two)))
            for (word, score, uses, n_senses), two in zip(rows, commonest, strict=True)
        ]
        show_table((*header, "the two commonest"), cells, right=[1, 2, 3])


def explain(
    model: Model,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    sentence: Annotated[list[str], typer.Argument(metavar="SENTENCE", help="Text that holds the word.")],
    top: Top = 5,
    tokenizer: TokenizerName = None,
    as_data: Json = False,
) -> None:
    """Show a word's sense in a sentence, and why.

    A context word's effect is the log odds that the chosen sense loses without it. Each use of the word in
    the sentence is explained.

    \b
    Examples:
      sawe explain letters.sawe bank "we fished from the bank of the river"
    """
    source, text = open_model(model), " ".join(sentence)
    source.tokenizer = find_function(tokenizer) or source.tokenizer
    if len(word.split()) > len(text.split()):
        raise UsageError("give the word first, and then the sentence")
    own = source.senses(word)
    places = [place for place, token in enumerate(source.tokenize(text)) if token == own[0].word]
    if not places:
        raise ValueError(
            f"{word!r} is not a word of the sentence; give the word first, as it is written there"
        )
    uses = []
    for place in places:
        probabilities, clues = source.disambiguate(text, place).tolist(), source.explain(text, place, top)
        ranked = sorted(zip(own, probabilities, strict=True), key=lambda pair: -pair[1])
        uses.append(
            {
                "position": place,
                "key": ranked[0][0].key,
                "senses": [{"key": s.key, "name": s.name, "probability": round(p, 6)} for s, p in ranked],
                "context": [{"word": clue, "effect": round(effect, 6)} for clue, effect in clues],
            }
        )
        if as_data:
            continue
        say(f"Token {place + 1} is {ranked[0][0].key}", "")
        if len(own) == 1:
            say(f"It has one sense, so context decides nothing{own[0].note and ': ' + own[0].note}.", "")
            continue
        show_table(("sense", "probability", ""), [(s.key, f"{p:.1%}", gloss(s)) for s, p in ranked], [1])
        print()
        if clues:
            show_table(("context", "effect"), [(clue, f"{effect:+.2f}") for clue, effect in clues], [1])
            print()
    if as_data:
        print(as_json(uses))


def senses_named(model: SenseWord2Vec, text: str) -> list[Sense]:
    """All senses of a word; or the one with a key or name, such as "bank#1" or "bank#river"."""
    word, _, part = text.rpartition("#")
    if not (word and part) or text in model.wv.key_to_index:
        return list(model.senses(text))
    own = model.senses(word)
    if named := [sense for sense in own if part in (str(sense.number), sense.name)]:
        return named
    raise KeyError(f"there is no sense {text!r}; {word!r} has {', '.join(sense.key for sense in own)}")


def _of_other_words(model: SenseWord2Vec, sense: Sense, top: int) -> list[tuple[Any, float]]:
    siblings = {each.key for each in model.senses(sense.word)}
    return [
        pair for pair in model.sv.most_similar(sense.key, topn=top + len(siblings)) if pair[0] not in siblings
    ][:top]

"""`sawe info`."""

from typing import Any

import numpy as np

from sawe import KeyedVectors, SenseWord2Vec
from sawe.cli.display import as_json, show_table
from sawe.cli.models import open_model_or_vectors
from sawe.cli.options import Json, ModelOrVectors
from sawe.senses.examples_file import examples_path
from sawe.senses.inventory import Status

MAIN_SETTINGS = ("window", "min_count", "negative", "sample", "alpha", "epochs", "sense_epochs", "seed")


def info(model: ModelOrVectors, as_data: Json = False) -> None:
    """Describe a model: its size and settings.

    \b
    Examples:
      sawe info letters.sawe
      sawe info letters.sawe --json
    """
    facts = facts_of(open_model_or_vectors(model))
    if as_data:
        print(as_json(facts))
        return
    settings = facts.pop("settings", {})
    facts |= {f"words read by {name}": n_words for name, n_words in facts.pop("transformers", {}).items()}
    if settings:
        clusterer = settings["clusterer"]
        facts |= {"tokenizer": settings["tokenizer"], "lemmas": settings["lemmas"] or "none"}
        facts |= {"terms": len(settings["terms"]), "lines": settings["lines"], "clusterer": clusterer["name"]}
        facts |= {name: clusterer[name] for name in ("granularity",) if name in clusterer}
        facts |= {name: settings[name] for name in MAIN_SETTINGS}
    if facts.pop("has_examples", False):
        facts["corpus text"] = f"examples in {examples_path(model)}"
    elif settings:
        facts["corpus text"] = "none"
    show_table(
        (),
        [
            (name if "read by" in name else name.replace("_", " "), _shown(value))
            for name, value in facts.items()
        ],
    )


def facts_of(model: SenseWord2Vec | KeyedVectors) -> dict[str, Any]:
    """What there is to know about a model, as plain values."""
    if isinstance(model, KeyedVectors):
        return {"words": len(model), "vector_size": model.vector_size}
    inventory = model.inventory
    statuses = np.bincount(inventory.statuses, minlength=len(Status))
    return {
        "tokens": model.corpus_total_words,
        "joined_lines": model.joined_lines,
        "words": len(model.wv),
        "senses": len(inventory.table),
        "words_with_several_senses": int(inventory.is_split.sum()),
        "words_not_examined": int(statuses[[Status.TOO_RARE, Status.TOO_COMMON, Status.NOT_CHOSEN]].sum()),
        "named_senses": int(np.count_nonzero(inventory.table.names)),
        "transformers": {
            each.source.name: int(n_words)
            for place, each in enumerate(inventory.transformers, 1)
            if (n_words := np.count_nonzero(inventory.word_encoders == place))
        },
        "has_corrections": model.has_corrections,
        "has_examples": bool(len(inventory.examples.rows)),
        "vector_size": model.vector_size,
        "settings": model.settings,
    }


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else value

"""The rules that split a word's uses into senses. Each also clusters a plain array."""

import re
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from sawe.clusterers.base import Clusterer, Sample, Split
from sawe.clusterers.batch import DPMM, Agglomerative, Estimator, KMeans, SphericalKMeans
from sawe.clusterers.biscuit import Biscuit
from sawe.clusterers.streams import CRP, DDCRP, MSSG, NPMSSG, ClassicBiscuit, SequentialKMeans
from sawe.encoders import CLASSIC_ICE, ICE, IDF_ICE, MEAN_ICE
from sawe.support.checks import one_of

__all__ = [
    "CLASSIC_ICE",
    "CLUSTERERS",
    "CRP",
    "DDCRP",
    "DPMM",
    "ICE",
    "IDF_ICE",
    "MEAN_ICE",
    "MSSG",
    "NPMSSG",
    "Agglomerative",
    "Biscuit",
    "ClassicBiscuit",
    "Clusterer",
    "Estimator",
    "KMeans",
    "Sample",
    "SequentialKMeans",
    "SphericalKMeans",
    "Split",
    "find_clusterer",
]

CLUSTERERS: dict[str, type[Clusterer]] = {
    kind.NAME: kind
    for kind in (
        Biscuit,
        ClassicBiscuit,
        CRP,
        DDCRP,
        SequentialKMeans,
        MSSG,
        NPMSSG,
        KMeans,
        Agglomerative,
        SphericalKMeans,
        DPMM,
    )
}
_SAVED: dict[str, type[Clusterer]] = {**CLUSTERERS, Estimator.NAME: Estimator}


def find_clusterer(choice: object) -> Clusterer:
    """The clusterer for a name, or for a scikit-learn estimator; a clusterer is returned as it is."""
    if isinstance(choice, Clusterer):
        choice.check()
        return choice
    if isinstance(choice, type):
        raise TypeError(f"clusterer must be an object, not a class; write {choice.__name__}()")
    if hasattr(choice, "fit_predict"):
        return find_clusterer(Estimator(estimator=choice))
    one_of("clusterer", choice, CLUSTERERS)
    return CLUSTERERS[str(choice)]()


def clusterer_to_json(clusterer: Clusterer) -> dict[str, Any]:
    """Its name and options. Loading must not run code, so an estimator or a subclass is only described."""
    if type(clusterer) not in _SAVED.values():
        shared = {option.name: getattr(clusterer, option.name) for option in fields(Clusterer)}
        return {**clusterer_to_json(Estimator(**shared)), "estimator": _described(clusterer)}
    options = {**clusterer.get_params(), "ice": asdict(clusterer.ice)}
    if clusterer.words is not None:
        words = (word.item() if isinstance(word, np.generic) else word for word in clusterer.words)
        options["words"] = sorted(words, key=repr)
    if options.get("estimator") is not None:
        options["estimator"] = _described(options["estimator"])
    return {"name": clusterer.NAME, **options}


def clusterer_from_json(saved: dict[str, Any]) -> Clusterer:
    """The inverse of `clusterer_to_json`."""
    options = {name: value for name, value in saved.items() if name not in ("name", "estimator")}
    return find_clusterer(_SAVED[saved["name"]](**{**options, "ice": ICE(**saved["ice"])}))


def _described(estimator: object) -> str:
    """Without addresses, which differ in the process that resumes from a checkpoint."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(estimator))

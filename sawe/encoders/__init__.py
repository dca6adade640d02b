"""From the uses of words to unit vectors."""

from sawe.encoders.base import Encoder, Encoding, Recipe, StaticEncoder
from sawe.encoders.ice import IceEncoder
from sawe.encoders.pretrained import Transformer
from sawe.encoders.recipe import CLASSIC_ICE, ICE, IDF_ICE, MEAN_ICE

__all__ = [
    "CLASSIC_ICE",
    "ENCODERS",
    "ICE",
    "IDF_ICE",
    "MEAN_ICE",
    "Encoder",
    "Encoding",
    "Recipe",
    "StaticEncoder",
    "Transformer",
]

ENCODERS: dict[str, type[StaticEncoder]] = {IceEncoder.KIND: IceEncoder}

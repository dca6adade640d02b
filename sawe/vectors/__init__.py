"""Vectors found by key: queries, benchmarks and file formats."""

from sawe.vectors.any_format import load_vectors
from sawe.vectors.keyed_vectors import KeyedVectors

__all__ = ["KeyedVectors", "load_vectors"]

"""Sense-aware word embeddings."""

__version__ = "0.1.0"

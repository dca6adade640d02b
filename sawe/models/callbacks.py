"""The base class of training callbacks."""

from typing import Any


class CallbackAny2Vec:
    """Override any of these. `model.wv` is current in each, so a callback may query or save the model."""

    def on_train_begin(self, model: Any) -> None:
        """Called once, before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each pass that trains the word vectors."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each pass that trains the word vectors."""

    def on_train_end(self, model: Any) -> None:
        """Called once, when all training is done."""

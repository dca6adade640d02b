"""Names a pretrained transformer, finds its files, and checks that they are the expected ones."""

import os
import shlex
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

lazy from huggingface_hub import hf_hub_download

from sawe.support.checks import whole_number
from sawe.support.messages import Message, Option
lazy from sawe.encoders.network import Network

type TransformerChoice = Transformer | str | os.PathLike[str]


@dataclass(frozen=True)
class Transformer:
    """A masked language model as an encoder. Its name or folder alone stands for it with the defaults.

    Parameters
    ----------
    name
        Its name on the Hugging Face Hub, or its folder.
    revision
        A branch, tag or commit on the Hub.
    device
        For PyTorch, such as "cpu" or "cuda:1". By default a GPU, if there is one.
    max_uses
        The most uses of a word that it reads to find and count its senses.
    """

    name: str
    revision: str | None = None
    device: str | None = None
    max_uses: int = 500

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", os.fspath(self.name))
        object.__setattr__(self, "max_uses", whole_number("max_uses", self.max_uses, 2, 100_000))
        if not all(isinstance(each, str) for each in (self.name, self.revision or "", self.device or "")):
            raise TypeError(f"a transformer's name, revision and device are strings: {self!r:.200}")

    @classmethod
    def of(cls, choice: TransformerChoice) -> Transformer:
        """From what a user passes as `encoder`."""
        if not isinstance(choice, Transformer | str | os.PathLike):
            raise TypeError(
                f"encoder must be a recipe like sawe.ICE(), or a transformer's name, not {choice!r:.80}"
            )
        return choice if isinstance(choice, Transformer) else cls(os.fspath(choice))

    def fetched(self) -> tuple[Transformer, Network]:
        """Pinned to an absolute folder or a commit; and the model, downloaded if need be."""
        _require_libraries(f"the encoder {self.name!r}")
        try:
            if os.path.isdir(self.name):
                if self.revision:
                    raise ValueError("a folder has no revisions")
                pinned = replace(self, name=os.path.abspath(self.name))
            else:
                config = hf_hub_download(self.name, "config.json", revision=self.revision)
                pinned = replace(self, revision=Path(config).parent.name)
            return pinned, pinned._network(may_download=True)
        except Exception as error:  # the libraries raise many kinds
            problem = f"cannot use the encoder {self.name!r} ({_first_line(error)})"
            remedy = "give a masked language model's folder or name, like google-bert/bert-base-uncased"
            raise ValueError(Message(problem, remedy)) from error

    def expecting(self, fingerprint: str) -> Network:
        """The model that senses were found with. A model file may name anything, so nothing is downloaded."""
        _require_libraries(f"the encoder {self.name!r}, which tags some of this model's words,")
        elsewhere = t"load the model with {Option('encoder', 'its folder')}"
        try:
            network = self._network(may_download=False)
        except Exception as error:
            command = shlex.join(["hf", "download", "--revision", str(self.revision), "--", self.name])
            restore = f"run `{command}`" if self.revision else "put it back"
            problem = (
                f"some words need the encoder {self.name!r}, which cannot be opened ({_first_line(error)})"
            )
            raise OSError(Message(problem, restore, elsewhere)) from error
        if network.fingerprint != fingerprint:
            problem = (
                f"the encoder {self.name!r} has other weights than those that the senses were found with"
            )
            raise ValueError(Message(problem, "put those back", elsewhere))
        return network

    def _network(self, may_download: bool) -> Network:
        files = () if self.revision else sorted(Path(self.name).iterdir())
        key = self.name, self.revision, self.device, *((each, each.stat().st_mtime_ns) for each in files)
        holder = _holder(key)
        if not holder:
            holder.append(Network(self.name, self.revision, self.device, may_download))
        return holder[0]


@lru_cache(2)
def _holder(key: object) -> list[Network]:
    """The latest models stay loaded, with the answers that they remember."""
    return []


def _require_libraries(what: str) -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise ImportError(
            f"{what} needs PyTorch and transformers; install sawe with its extra [transformers]"
        )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__

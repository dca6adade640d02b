"""Runs a masked language model over excerpts. Only this file imports PyTorch and transformers."""

import threading
import unicodedata
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
import xxhash

from sawe.corpus.quoting import Excerpt
from sawe.files.archive import fingerprint
from sawe.support.arrays import Floats
from sawe.support.progress import Progress
from sawe.support.threads import in_threads

_MOST_SUBWORDS = 256  # in one row; an excerpt with more takes overlapping rows
_SUBWORDS_ON_CPU, _SUBWORDS_ON_GPU = 512, 16_384  # in a batch
_LENGTH_STEP = 4  # kernels are compiled for each shape, so few shapes are faster
_MOST_REMEMBERED = 50_000
_SAMPLE = " A Café's 2 banks, 银行."  # shows how a tokenizer treats case, accents and marks


class Row(NamedTuple):
    """One input of the model, and the subwords of each excerpt that it serves."""

    ids: list[int]
    targets: list[tuple[Excerpt, list[int]]]


class Network:
    """A loaded model. It remembers its latest answers, so a call that was interrupted resumes."""

    def __init__(self, name: str, revision: str | None, device: str | None, may_download: bool) -> None:
        source: Any = {"revision": revision, "local_files_only": not may_download, "trust_remote_code": False}
        with _quietly():
            config = transformers.AutoConfig.from_pretrained(name, **source)
            if type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING or config.is_encoder_decoder:
                raise ValueError(f"it is a {config.model_type} model, not a masked language model")
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, **source)
            model, report = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True, **source
            )
        # What a checkpoint lacks is drawn at random, which is harmless only for the unused pooler.
        weights = {key: value for key, value in model.named_parameters() if not key.startswith("pooler.")}
        if lacking := sorted(weights.keys() & set(report["missing_keys"])):
            raise ValueError(f"its weights lack {lacking[0]}")
        if not self._tokenizer.is_fast:
            raise ValueError("its tokenizer cannot say where subwords stand in the text")
        vocabulary = sorted(self._tokenizer.get_vocab().items())
        if len(vocabulary) <= len(self._tokenizer.all_special_tokens):
            raise ValueError("its tokenizer's files are missing")
        parts = sorted(fingerprint([each.detach().numpy()]) for each in weights.values())
        # Not the files of settings, which change whenever the library saves them again.
        settings = [getattr(config, name, None) for name in ("num_attention_heads", "hidden_act")]
        settings.append(self._tokenizer(_SAMPLE)["input_ids"])
        self.fingerprint = xxhash.xxh3_64_hexdigest(ascii([parts, vocabulary, settings]).encode())
        self.width: int = config.hidden_size

        self._device = torch.device(device or torch.accelerator.current_accelerator(True) or "cpu")
        self._model = model.to(self._device, _fastest_type(self._device)).eval()
        self._longest = min(getattr(config, "max_position_embeddings", 2**31) - 2, _MOST_SUBWORDS)
        self._remembered: dict[bytes, Floats] = {}
        self._lock = threading.Lock()

    def states(self, excerpts: Sequence[Excerpt]) -> Floats:
        """For each, the mean of the last layer over its word's subwords; zeros if it has none."""
        excerpts = list(map(_plain, excerpts))
        with self._lock:
            keys = {each: xxhash.xxh3_128_digest(repr(each).encode()) for each in excerpts}
            found = {each: self._remembered[key] for each, key in keys.items() if key in self._remembered}
            try:
                with closing(self._computed([each for each in keys if each not in found])) as computed:
                    for excerpt, state in computed:
                        found[excerpt] = self._remembered[keys[excerpt]] = state
            finally:
                for key in list(self._remembered)[:-_MOST_REMEMBERED]:
                    del self._remembered[key]
        nothing = np.zeros(self.width, np.float32)
        return np.array([found.get(each, nothing) for each in excerpts], np.float32).reshape(-1, self.width)

    def _computed(self, excerpts: list[Excerpt]) -> Generator[tuple[Excerpt, Floats]]:
        """On the CPU each thread takes whole batches, which is faster than sharing every product."""
        if not excerpts:
            return
        is_cpu, n_threads = self._device.type == "cpu", torch.get_num_threads()
        batches = list(_batches(self._rows(excerpts), _SUBWORDS_ON_CPU if is_cpu else _SUBWORDS_ON_GPU))
        try:
            with (
                Progress("encoding", len(excerpts), "uses") as progress,
                in_threads(self._forward, batches, n_threads if is_cpu else 1) as results,
            ):
                for found in results:
                    yield from found
                    progress.advance(len(found))
        finally:
            torch.set_num_threads(n_threads)

    def _rows(self, excerpts: list[Excerpt]) -> list[Row]:
        """Each text is read once, for all of its excerpts."""
        texts = {text: place for place, text in enumerate(dict.fromkeys(each.text for each in excerpts))}
        cut = self._tokenizer(
            list(texts),
            truncation=True,
            max_length=self._longest,
            stride=self._longest // 2,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        firsts = np.searchsorted(cut["overflow_to_sample_mapping"], np.arange(len(texts) + 1)).tolist()
        rows = [Row(ids, []) for ids in cut["input_ids"]]
        for excerpt in excerpts:
            choices = []
            for row in range(firsts[texts[excerpt.text]], firsts[texts[excerpt.text] + 1]):
                spans = cut["offset_mapping"][row]
                if own := [n for n, (a, b) in enumerate(spans) if a < excerpt.end and b > excerpt.start]:
                    choices.append((min(own[0], len(spans) - own[-1]), row, own))
            if choices:
                _, row, own = max(choices)  # the row with the most context on its shorter side
                rows[row].targets.append((excerpt, own))
        return [row for row in rows if row.targets]

    def _forward(self, rows: list[Row]) -> list[tuple[Excerpt, Floats]]:
        torch.set_num_threads(1)
        lengths = np.array([len(row.ids) for row in rows])
        mask = np.arange(min(_padded(int(lengths.max())), self._longest)) < lengths[:, None]
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = [each for row in rows for each in row.ids]
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        with torch.inference_mode():
            output = self._model(**{k: torch.from_numpy(each).to(self._device) for k, each in inputs.items()})
            states = output.last_hidden_state.float().cpu().numpy()
        pairs = zip(states, rows, strict=True)
        return [(excerpt, state[own].mean(axis=0)) for state, row in pairs for excerpt, own in row.targets]


def _batches(rows: list[Row], most_subwords: int) -> Iterator[list[Row]]:
    """Of like lengths, so that little is padding."""
    rows, start = sorted(rows, key=lambda row: -len(row.ids)), 0
    while start < len(rows):
        yield rows[start : (start := start + max(most_subwords // _padded(len(rows[start].ids)), 1))]


def _padded(length: int) -> int:
    return -(-length // _LENGTH_STEP) * _LENGTH_STEP


def _plain(excerpt: Excerpt) -> Excerpt:
    """Composed, without lone surrogates, and after a space, which some tokenizers take as a word's start."""
    text, start, end = excerpt
    left, word, right = (
        unicodedata.normalize("NFC", part).encode("utf-8", "replace").decode()
        for part in (f" {text[:start]}", text[start:end], text[end:])
    )
    return Excerpt(left + word + right, len(left), len(left) + len(word))


def _fastest_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it; emulated, it is slower than float32."""
    if device.type == "cpu":
        is_native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
    else:
        is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the library's report that the head, which predicts masked words, goes unused, or its bar."""
    logging: Any = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)

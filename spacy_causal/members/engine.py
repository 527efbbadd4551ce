"""The inference engine of every compiled member: word pieces in, logits out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from spacy_causal.errors import SettingError
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import POINTERS, SLOTS, Encoder, Head
from spacy_causal.members.folder import SCALE, Arrays
from spacy_causal.members.graph import Stage
from spacy_causal.members.protocol import Hardware
from spacy_causal.members.sharing import share_out, usable_cores

_WORDS = "bert.embeddings.word_embeddings.weight"
_BATCH_PIECES = {"cpu": 384, "cuda": 16384}


class Request(NamedTuple):
    """One window to read."""

    pieces: Sequence[int]
    cutoff: float = np.inf
    """Its reading has pointers if its probability reaches this."""
    origin: Any = None
    """For the caller, since readings come back in another order."""


class Reading(NamedTuple):
    """The network's answer for one window."""

    probability: float
    exists: np.ndarray | None = None
    """[slot] logits, where relations are wanted."""
    pointers: np.ndarray | None = None
    """[slot, pointer, piece] logits, where relations are wanted."""


class Engine:
    """Runs one head of a model.

    Sessions have no threads of their own: a pool that lasts for one call shares them. That is
    faster than splitting each product, and leaves nothing for a fork to break.
    """

    def __init__(
        self,
        encoder: Encoder,
        arrays: Arrays,
        name: str,
        head: Head,
        hardware: Hardware,
        int8: bool = True,
    ):
        self._head = head
        self._hardware = hardware
        self._words, self._word_scales = arrays[_WORDS], arrays[_WORDS + SCALE][:, None]
        self._positions = (
            arrays["bert.embeddings.position_embeddings.weight"]
            + arrays["bert.embeddings.token_type_embeddings.weight"][0]
        )
        int8 = int8 and hardware.device == "cpu"  # CUDA lacks these integer kernels.
        bounds = [0, *(exit.layer for exit in head.exits), encoder.layers]
        *lower, top = map(range, bounds, bounds[1:])
        self._lower = [
            _session(Stage(encoder, arrays, int8).to_exit(layers, name), hardware.device)
            for layers in lower
        ]
        self._top = _session(
            Stage(encoder, arrays, int8).to_top(top, name, head.relations), hardware.device
        )

    def read(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Reading]]:
        """Other cores go on reading while the caller makes requests and uses the readings."""
        batches = _equal_lengths(requests, _BATCH_PIECES[self._hardware.device])
        threads = self._hardware.threads or usable_cores()
        for batch, readings in share_out(self._run, batches, threads):
            yield from zip(batch, readings, strict=True)

    def _run(self, batch: list[Request]) -> list[Reading]:
        pieces = np.array([request.pieces for request in batch])
        cutoffs = np.array([request.cutoff for request in batch])
        hidden = self._words[pieces] * self._word_scales[pieces]
        hidden += self._positions[: pieces.shape[1]]
        probabilities = np.full(len(pieces), np.nan)
        rows = np.arange(len(pieces))
        for session, exit in zip(self._lower, self._head.exits, strict=True):
            hidden, logits = session.run(None, {"hidden": hidden})
            early = calibrated(logits[:, 0], exit)
            settled = (early < exit.below) & np.isnan(probabilities[rows])
            probabilities[rows[settled]] = early[settled]
            # A settled window goes on only for its pointers, and keeps its probability.
            going = ~(probabilities[rows] < cutoffs[rows])
            rows, hidden = rows[going], hidden[going]
            if not len(rows):
                return list(map(Reading, probabilities.tolist()))
        exists, *pointers = self._top.run(None, {"hidden": hidden})
        final = calibrated(exists[:, 0], self._head.calibration)
        probabilities[rows] = np.where(np.isnan(probabilities[rows]), final, probabilities[rows])
        readings = list(map(Reading, probabilities.tolist()))
        if pointers:
            for index in np.flatnonzero(probabilities[rows] >= cutoffs[rows]):
                logits = pointers[0][index].T.reshape(SLOTS, POINTERS, -1)
                readings[rows[index]] = Reading(readings[rows[index]][0], exists[index], logits)
        return readings


def _equal_lengths(requests: Iterable[Request], pieces: int) -> Iterator[list[Request]]:
    """Batches with no padding, which would change the order of sums."""
    by_length = defaultdict(list)
    for request in requests:
        length = len(request.pieces)
        by_length[length].append(request)
        if len(by_length[length]) >= pieces // length:
            yield by_length.pop(length)
    yield from sorted(by_length.values(), key=lambda batch: -len(batch) * len(batch[0].pieces))


def _session(graph: bytes, device: str) -> onnxruntime.InferenceSession:
    provider = f"{device.upper()}ExecutionProvider"
    no_gpu = SettingError(
        'device="cuda" needs an NVIDIA GPU, and onnxruntime-gpu installed in place of '
        'onnxruntime. Install it, or use device="cpu".'
    )
    if provider not in onnxruntime.get_available_providers():
        raise no_gpu
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It keeps a plan for every shape that it has seen.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(graph, options, [provider])
    if provider not in session.get_providers():
        raise no_gpu
    return session

"""The inference engine of every compiled member: word pieces in, logits out."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import onnxruntime

from spacy_causal.errors import SettingError
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import POINTERS, SLOTS, Encoder, Head
from spacy_causal.members.folder import SCALE, Arrays
from spacy_causal.members.graph import Stage
from spacy_causal.members.protocol import Hardware

_WORDS = "bert.embeddings.word_embeddings.weight"
_BATCH_PIECES = {"cpu": 384, "cuda": 16384}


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

    def read(self, windows: Sequence[Sequence[int]], cutoffs: np.ndarray) -> list[Reading]:
        """A window comes back with pointers if its probability reaches its cutoff."""
        batches = list(_equal_lengths(windows, _BATCH_PIECES[self._hardware.device]))
        readings = [Reading(0.0)] * len(windows)

        def run(rows: list[int]) -> None:
            pieces = np.array([windows[row] for row in rows])
            for row, reading in zip(rows, self._run(pieces, cutoffs[rows]), strict=True):
                readings[row] = reading

        threads = min(self._hardware.threads or usable_cores(), len(batches))
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return readings

    def _run(self, pieces: np.ndarray, cutoffs: np.ndarray) -> list[Reading]:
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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _equal_lengths(windows: Sequence[Sequence[int]], pieces: int) -> Iterator[list[int]]:
    """Batches with no padding, longest first. Padding would change the order of sums."""
    by_length = defaultdict(list)
    for row, window in enumerate(windows):
        by_length[len(window)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(pieces // length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]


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

"""The files of a compiled model."""

import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from spacy_causal.errors import ModelError
from spacy_causal.manifest import TOKENIZER, WEIGHTS, Encoder, Manifest, damaged

SCALE = ".scale"
"""Beside each int8 matrix, `name + SCALE` holds the scale of each row."""
SMOOTHING = ".smoothing"
"""Beside some, `name + SMOOTHING` holds a factor for each input, applied before it is rounded."""
Arrays = dict[str, np.ndarray]


def read_folder(folder: Path) -> tuple[Manifest, Encoder, Arrays, Tokenizer]:
    manifest = Manifest.read(folder)
    if manifest.encoder is None or not manifest.heads:
        raise ModelError(
            f"{folder} holds a {manifest.kind} model, and this needs a single compiled one. "
            "Use a bundled model, or a folder written by `distil` or `adapt`."
        )
    try:
        path = folder / WEIGHTS
        arrays = load_file(path)
        path = folder / TOKENIZER
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises bare Exceptions.
        raise damaged(path, error) from error
    if manifest.checksum != _checksum(arrays):
        raise damaged(folder / WEIGHTS, "its checksum is not the manifest's")
    return manifest, manifest.encoder, arrays, tokenizer


def write_folder(folder: Path, manifest: Manifest, arrays: Arrays, tokenizer: Tokenizer) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save(arrays))
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    manifest.model_copy(update={"checksum": _checksum(arrays)}).write(folder)


def restore(arrays: Arrays, name: str) -> np.ndarray:
    """An array as floats, whether or not it is stored in int8."""
    if name + SCALE in arrays:
        return arrays[name] * arrays[name + SCALE][:, None] * arrays.get(name + SMOOTHING, 1)
    return arrays[name]


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return checksum

"""Results kept under a digest of their inputs, their settings and the code that makes them."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import srsly

from spacy_causal.errors import InputError, check_version
from spacy_causal.folders import file_sha256, folder_sha256

FORMAT = 1
CORPUS = Path("corpus/fincausal")
CHUNK = 512

log = logging.getLogger("spacy_causal")


def digest(*parts: Any) -> str:
    """Of plain data. A Path stands for the contents of its file or folder."""
    return hashlib.sha256(json.dumps(parts, default=_contents).encode()).hexdigest()[:20]


def folder_or_name(model: str) -> Path | str:
    return Path(model) if Path(model).exists() else model


def cached(stage: str, key: str, compute: Callable[[], Any]) -> Any:
    """The result of `compute`: plain data and arrays."""
    name = f"{stage}/{key}"
    if not _file(name).exists():
        write(name, compute())
    return read(name, stage)


def cached_by_text(
    stage: str, key: str, texts: Sequence[str], compute: Callable[[list[str]], Any]
) -> list[Any]:
    """A result for each text. Chunks of similar length are kept as they finish."""
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    results: dict[str, Any] = {}
    for start in range(0, len(distinct), CHUNK):
        chunk = distinct[start : start + CHUNK]
        found = cached(stage, digest(key, chunk), lambda: compute(chunk))  # noqa: B023
        results.update(zip(chunk, found, strict=True))
        log.info("%s: %d of %d passages", stage, len(results), len(distinct))
    return [results[text] for text in texts]


def write(name: str, value: Any) -> None:
    file = _file(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_msgpack(partial := file.with_suffix(".partial"), [FORMAT, value])
    partial.replace(file)


def read(name: str, step: str) -> Any:
    file = _file(name)
    try:
        version, value = srsly.msgpack_loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"{file} is missing or damaged. Remove it if it is there, and run the '{step}' step."
        ) from error
    check_version(str(file), version, FORMAT)
    return value


def _file(name: str) -> Path:
    return CORPUS / f"{name}.msgpack"


def _contents(path: Path) -> str:
    return folder_sha256(path) if path.is_dir() else file_sha256(path)

"""What a result depends on: to tell whether a run may carry on, and for a methods section."""

import hashlib
import json
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from spacy_causal.batch.documents import Source
from spacy_causal.batch.pipeline import model_folder
from spacy_causal.batch.settings import Settings

_PACKAGES = ("spacy-causal", "spacy", "onnxruntime", "onnxruntime-gpu", "tokenizers", "numpy")


def identity(sources: Sequence[Source], settings: Settings) -> dict[str, Any]:
    """Two runs with the same identity write the same rows."""
    described = {
        "inputs": [{"file": name, "sha256": _sha256(path)} for path, name in sources],
        "model": {"name": settings.model, "sha256": folder_sha256(model_folder(settings.model))},
        "settings": {name: value for name, value in asdict(settings).items() if name != "model"},
        "versions": {"python": platform.python_version()} | _versions(),
    }
    return json.loads(json.dumps(described))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_sha256(folder: Path) -> str:
    """Of the lines that `sha256sum` prints for its files, in name order, without hidden ones."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(name for name in map(Path.as_posix, files) if "/." not in f"/{name}")
    listing = "".join(f"{_sha256(folder / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()


def _versions() -> dict[str, str]:
    found = {}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found

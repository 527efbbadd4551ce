"""What a result depends on: to tell whether a run may carry on, and for a methods section."""

import json
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from spacy_causal.batch.documents import Source
from spacy_causal.batch.settings import Settings
from spacy_causal.folders import file_sha256, folder_sha256
from spacy_causal.members.sources import model_folder

_PACKAGES = ("spacy-causal", "spacy", "onnxruntime", "onnxruntime-gpu", "tokenizers", "numpy")


def identity(sources: Sequence[Source], settings: Settings) -> dict[str, Any]:
    """Two runs with the same identity write the same rows."""
    described = {
        "inputs": [{"file": name, "sha256": file_sha256(path)} for path, name in sources],
        "model": {"name": settings.model, "sha256": folder_sha256(model_folder(settings.model))},
        "settings": {name: value for name, value in asdict(settings).items() if name != "model"},
        "versions": {"python": platform.python_version()} | _versions(),
    }
    return json.loads(json.dumps(described))


def _versions() -> dict[str, str]:
    found = {}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found

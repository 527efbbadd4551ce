"""The one description of a model folder."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from spacy_causal.errors import ModelError, check_version

FORMAT = 1
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
TOKENIZER = "tokenizer.json"
BUNDLED = Path(__file__).with_name("models") / "bundled"

SLOTS = 3
"""Relations that a network can give for one window."""
POINTERS = 6
"""Start and end of cause, effect and signal."""


class Encoder(BaseModel):
    """The shape of a BERT encoder; its other sizes are those of its weights."""

    layers: int
    attention_heads: int
    norm_epsilon: float


class Calibration(BaseModel):
    """The probability is the sigmoid of `scale * logit + shift`."""

    scale: float = 1.0
    shift: float = 0.0


class Exit(Calibration):
    """After `layer` layers, a passage whose probability is under `below` is scored no further."""

    layer: int
    below: float


class Head(BaseModel):
    """One question that an encoder can answer."""

    window: int = 128
    """Word pieces read at once, the two special ones included."""
    relations: bool = True
    threshold: float = 0.5
    calibration: Calibration = Field(default_factory=Calibration)
    exits: list[Exit] = Field(default_factory=list)


class Manifest(BaseModel):
    format: int = FORMAT
    kind: Literal["compiled", "fusion", "linguistic"] = "compiled"
    encoder: Encoder | None = None
    heads: dict[str, Head] = Field(default_factory=dict)
    """Of a compiled model. The first is the default."""
    checksum: int | None = None
    """Of a compiled model: the CRC-32 of its arrays, in the order of their names."""
    members: dict[str, float] = Field(default_factory=dict)
    """Of a fusion: the weight of each member, whose folder is `members/<position>`."""
    threshold: float | None = None
    """Of a fusion or a linguistic model."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Of a linguistic model."""
    about: dict[str, Any] = Field(default_factory=dict)
    """Provenance and scores. Nothing here changes an answer."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            text = path.read_bytes()
            check_version(str(path), _Versioned.model_validate_json(text).format, FORMAT)
            return cls.model_validate_json(text)
        except (OSError, ValidationError) as error:
            raise damaged(path, error) from error

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


class _Versioned(BaseModel):
    format: int


def damaged(path: Path, error: Exception | str) -> ModelError:
    return ModelError(
        f"{path} is missing or damaged ({error}). Copy the whole model folder again, or rebuild it."
    )

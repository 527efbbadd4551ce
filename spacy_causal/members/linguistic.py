"""The FinCausal paper's classifier as a member. Its folder holds everything that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from spacy.language import Language
from spacy.tokens import Span

from spacy_causal.errors import require_extra
from spacy_causal.features.threads import set_torch_threads
from spacy_causal.fusion import sigmoid
from spacy_causal.manifest import WEIGHTS, Manifest, damaged
from spacy_causal.members.folder import Arrays
from spacy_causal.members.linguistic_inputs import FrozenEncoder, Projection
from spacy_causal.members.protocol import Hardware, squeezed
from spacy_causal.members.textcat import load_pipeline
from spacy_causal.records import Prediction

LAYERS = ("first", "second", "output")
_PIPELINE, _ENCODER = "pipeline", "encoder"
_BATCH = 64


@dataclass
class LinguisticMember:
    manifest: Manifest
    """`settings["features"]` names the rows of each group's projection, in the order joined."""
    arrays: Arrays
    """A projection under each group's name, and the dense `LAYERS`."""
    nlp: Language
    encoder: FrozenEncoder

    gives_relations = False

    def __post_init__(self) -> None:
        self._projections = {
            group: Projection(names, self.arrays[group])
            for group, names in self.manifest.settings["features"].items()
        }

    @classmethod
    def from_folder(cls, folder: Path, hardware: Hardware) -> "LinguisticMember":
        require_extra("linguistic", "torch", "transformers")
        nlp = load_pipeline(folder / _PIPELINE)
        encoder = FrozenEncoder(folder / _ENCODER, hardware.device)
        if hardware.threads:
            set_torch_threads(hardware.threads)
        try:
            return cls(Manifest.read(folder), load_file(folder / WEIGHTS), nlp, encoder)
        except (OSError, SafetensorError, KeyError) as error:
            raise damaged(folder / WEIGHTS, error) from error

    @property
    def threshold(self) -> float | None:
        return self.manifest.threshold

    def predict(self, spans: Sequence[Span], cutoffs: np.ndarray) -> list[Prediction]:
        texts = [squeezed(span) for span in spans]
        with self.nlp.memory_zone():
            features = [doc._.causal_features for doc in self.nlp.pipe(texts, batch_size=_BATCH)]
        parts = [
            project([found[group] for found in features])
            for group, project in self._projections.items()
        ]
        inputs = np.hstack([*parts, self.encoder(texts)])
        return list(map(Prediction, causal_probabilities(self.arrays, inputs).tolist()))

    def to_disk(self, folder: Path) -> None:
        self.manifest.write(folder)
        (folder / WEIGHTS).write_bytes(save(self.arrays))
        self.nlp.to_disk(folder / _PIPELINE)
        self.encoder.to_disk(folder / _ENCODER)


def causal_probabilities(arrays: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """Two dense layers with ReLU, then the causal half of a softmax over two classes."""
    for layer in LAYERS:
        outputs = inputs @ arrays[f"{layer}.weight"].T + arrays[f"{layer}.bias"]
        inputs = np.maximum(outputs, 0)
    return sigmoid(outputs[:, 1] - outputs[:, 0])

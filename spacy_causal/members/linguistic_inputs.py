"""What the linguistic classifier reads: projected features, and a frozen encoder's vector."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from spacy_causal.errors import ModelError, SettingError, require_extra
from spacy_causal.windows import framed

_BATCH = 16


class Projection:
    """From named features to their coordinates in a truncated SVD."""

    def __init__(self, names: Sequence[str], matrix: np.ndarray):
        self.rows = {name: row for row, name in enumerate(names)}
        self.matrix = matrix

    def __call__(self, passages: Sequence[Mapping[str, float]]) -> np.ndarray:
        projected = np.zeros((len(passages), self.matrix.shape[1]), np.float32)
        for row, features in enumerate(passages):
            known = [name for name in features if name in self.rows]
            values = np.array([features[name] for name in known], np.float32)
            projected[row] = values @ self.matrix[[self.rows[name] for name in known]]
        return projected


class FrozenEncoder:
    """The last layer's [CLS] vector. A passage that is too long gets the mean of its windows'."""

    def __init__(self, name: str | Path, device: str = "cpu"):
        require_extra("linguistic", "torch", "transformers")
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import is_torch_cuda_available

        if device == "cuda" and not is_torch_cuda_available():
            raise SettingError('device="cuda" needs an NVIDIA GPU that torch sees. Use "cpu".')
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModel.from_pretrained(name, dtype="float32", use_safetensors=True)
        except Exception as error:  # transformers, the hub and safetensors each have their own.
            raise ModelError(
                f"The encoder {name} cannot be opened ({error}). "
                "It must be a Hugging Face name, or a whole folder with safetensors weights."
            ) from error
        self._model = model.requires_grad_(False).eval().to(device)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        config = self._model.config
        size = min(self._tokenizer.model_max_length, config.max_position_embeddings) - 2
        inputs = []
        for row, text in enumerate(texts):
            # Text that happens to contain "[SEP]" is only text.
            ids = self._tokenizer.encode(text, split_special_tokens=True, verbose=False)
            inputs += [(row, pieces) for pieces in framed(ids, size).values()]
        inputs.sort(key=lambda pair: len(pair[1]))
        shares = np.bincount([row for row, _ in inputs])
        vectors = np.zeros((len(texts), config.hidden_size), np.float32)
        for start in range(0, len(inputs), _BATCH):
            rows, ids = map(list, zip(*inputs[start : start + _BATCH], strict=True))
            batch = self._tokenizer.pad({"input_ids": ids}, return_tensors="pt")
            states = self._model(**batch.to(self._model.device)).last_hidden_state
            np.add.at(vectors, rows, states[:, 0].cpu().numpy() / shares[rows, None])
        return vectors

    def to_disk(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

"""Between a JointNetwork and a compiled model folder."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from spacy_causal.manifest import Encoder, Head, Manifest
from spacy_causal.members.folder import SCALE, SMOOTHING, read_folder, restore, write_folder
from spacy_causal.training.network import JointNetwork, build_bert
from spacy_causal.training.smoothing import smoothing_factors

# Products of 8-bit weights and 8-bit activations saturate on AVX2 processors without VNNI.
MATRIX_LEVELS = 63
EMBEDDING_LEVELS = 127


def save(
    network: JointNetwork, folder: Path, heads: dict[str, Head], about: dict[str, Any]
) -> None:
    """Write the encoder in int8, with the named heads."""
    factors = smoothing_factors(network)
    arrays = {name + SMOOTHING: factor for name, factor in factors.items()}
    for name, tensor in network.state_dict().items():
        array = np.ascontiguousarray(tensor.cpu().numpy())
        if name.endswith("word_embeddings.weight"):
            arrays[name], arrays[name + SCALE] = quantise(array, EMBEDDING_LEVELS)
        elif name.startswith("bert.encoder.") and array.ndim == 2:
            arrays[name], arrays[name + SCALE] = quantise(
                array / factors.get(name, 1), MATRIX_LEVELS
            )
        elif name.startswith("bert.") or name.split(".")[1] in heads:
            arrays[name] = array
    config = network.bert.config
    queries = len(arrays["bert.encoder.layer.0.attention.self.query.bias"])
    encoder = Encoder(
        layers=config.num_hidden_layers,
        attention_heads=queries * config.num_attention_heads // config.hidden_size,
        norm_epsilon=config.layer_norm_eps,
    )
    manifest = Manifest(encoder=encoder, heads=heads, about=about)
    write_folder(folder, manifest, arrays, network.tokenizer)


def load(folder: Path) -> tuple[JointNetwork, Manifest]:
    """A compiled model as a network to train further. Its heads are those of the manifest."""
    manifest, encoder, arrays, tokenizer = read_folder(folder)
    weights = {name: torch.tensor(restore(arrays, name)) for name in arrays}
    bert = build_bert(
        {name.removeprefix("bert."): value for name, value in weights.items()},
        encoder.attention_heads,
        encoder.norm_epsilon,
    )
    exits = {name: [exit.layer for exit in head.exits] for name, head in manifest.heads.items()}
    network = JointNetwork(bert, tokenizer, exits)
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network.eval(), manifest


def quantise(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `levels` either way, and a scale for each row."""
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / levels
    return np.rint(matrix / scale[:, None]).astype(np.int8), scale.astype(np.float32)

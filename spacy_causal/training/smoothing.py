"""Evening out the channels that enter a matrix, before both are rounded (SmoothQuant).

A few channels of a layer norm's output are ten or twenty times the rest, whatever the text.
Left alone, they take most of the 8-bit range and triple the error of a RoBERTa verdict.
"""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacy_causal.training.network import JointNetwork

_PROBES = (
    "Shares in the carrier fell 4.2% to $18.70 on Tuesday after it warned of weaker bookings.",
    '"We did not close the bridge because of the protest," a police spokeswoman said.',
    "The river rises in the northern hills, and its delta has been farmed since 1850.",
    "Hundreds of workers marched to the ministry, demanding back pay and safer shifts.",
    "Poor sleep can lead to headaches",
)
# Each group reads one input.
_GROUPS = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("intermediate.dense",),
)


@torch.no_grad()
def smoothing_factors(network: JointNetwork) -> dict[str, np.ndarray]:
    """By the name of a weight, what to multiply its inputs by and divide its columns by."""
    groups = [
        [f"bert.encoder.layer.{layer}.{part}" for part in group]
        for layer in range(network.bert.config.num_hidden_layers)
        for group in _GROUPS
    ]
    seen: dict[str, list[Tensor]] = {group[0]: [] for group in groups}

    def note(name: str, module: Any, inputs: tuple[Tensor]) -> None:
        seen[name].append(inputs[0][0])

    hooks = [network.get_submodule(n).register_forward_pre_hook(partial(note, n)) for n in seen]
    network.eval()
    for text in _PROBES:
        network.bert(torch.tensor([network.tokenizer.encode(text).ids], device=network.bert.device))
    for hook in hooks:
        hook.remove()
    factors: dict[str, np.ndarray] = {}
    for group in groups:
        inputs = torch.cat(seen[group[0]]).abs().amax(dim=0)
        weights = torch.cat([network.get_parameter(f"{name}.weight") for name in group])
        # So few probes say which channels are large, but not which are small.
        ratio = weights.abs().amax(dim=0).clamp(min=1e-6) / inputs.clamp(min=inputs.median())
        factors |= {f"{name}.weight": ratio.sqrt().cpu().numpy() for name in group}
    return factors

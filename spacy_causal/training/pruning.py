"""Narrowing an encoder's layers, by the Optimal Brain Surgeon's rule.

A layer loses the attention heads and inner units that the others predict best, and the matrix
that reads them is refitted by least squares to do without.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from spacy_causal.training.network import JointNetwork, resize

_DAMPING = 0.003


@torch.no_grad()
def prune(network: JointNetwork, texts: Sequence[str], heads: int, units: Sequence[int]) -> None:
    """Leave each layer `heads`, and its number of `units`, changing its output on `texts` least."""
    network.eval()
    bert = network.bert
    pieces = [
        torch.tensor([encoding.ids[:128]], device=bert.device)
        for encoding in network.tokenizer.encode_batch(texts)
    ]
    # Each layer is fitted to what the narrowed layers below it give.
    states = [bert.embeddings(row) for row in pieces]
    layer: Any
    for layer, width in zip(bert.encoder.layer, units, strict=True):
        attention, size = layer.attention.self, layer.attention.self.attention_head_size
        attended = [attention(state)[0] for state in states]
        writers = [attention.query, attention.key, attention.value]
        kept = _narrow(writers, layer.attention.output.dense, attended, heads, size)
        states = [
            layer.attention.output(values[..., kept], state)
            for values, state in zip(attended, states, strict=True)
        ]
        inner = [layer.intermediate(state) for state in states]
        kept = _narrow([layer.intermediate.dense], layer.output.dense, inner, width, 1)
        states = [
            layer.output(values[..., kept], state)
            for values, state in zip(inner, states, strict=True)
        ]


def _narrow(
    writers: Sequence[nn.Linear], reader: nn.Linear, seen: Sequence[Tensor], groups: int, size: int
) -> Tensor:
    """Keep `groups` runs of `size` channels between the matrices, and return which channels."""
    values = torch.cat([row[0] for row in seen])
    weight, kept = _refit(reader.weight, values.T.cov(), groups, size)
    resize(reader, weight[:, kept], reader.bias + (reader.weight - weight) @ values.mean(dim=0))
    for writer in writers:
        resize(writer, writer.weight[kept], writer.bias[kept])
    return kept


def _refit(weight: Tensor, covariance: Tensor, groups: int, size: int) -> tuple[Tensor, Tensor]:
    covariance.diagonal().add_(_DAMPING * covariance.diagonal().mean())
    inverse, weight = covariance.double().inverse().float().contiguous(), weight.clone()
    left = torch.arange(len(inverse), device=weight.device).view(-1, size)
    while len(left) > groups:
        blocks = inverse[left[:, :, None], left[:, None, :]].inverse()
        columns = weight.T[left]
        cheapest = int((blocks @ columns * columns).sum(dim=(1, 2)).argmin())
        gone = left[cheapest]
        stand_ins = blocks[cheapest] @ inverse[gone]
        weight.addmm_(weight[:, gone], stand_ins, alpha=-1)
        inverse.addmm_(inverse[:, gone], stand_ins, alpha=-1)
        left = torch.cat([left[:cheapest], left[cheapest + 1 :]])
    return weight, left.flatten()

"""How far a network is from another of the same depth and width, such as itself before pruning."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div, mse_loss

from spacy_causal.manifest import POINTERS
from spacy_causal.training.network import Output

# The weight of each part, beside a weight of 1 for the labels.
_STATES = 2.0
_SPANS = 0.1
_VERDICT = 0.5


def imitation_loss(found: Output, wanted: Output, mask: Tensor) -> Tensor:
    """Over each layer's states, the verdict, and the pointers of the likely slots."""
    ours, theirs = (torch.stack([*each.layers[1:]]).flatten(1, 2) for each in (found, wanted))
    real = mask.flatten().nonzero()[:, 0]
    ours, theirs = ours.index_select(1, real), theirs.index_select(1, real)
    # As a share of each layer's variance, so that no layer's scale decides its weight.
    errors = mse_loss(ours, theirs, reduction="none").mean(dim=(1, 2))
    states = errors / theirs.var(dim=1).mean(dim=1)
    exists = wanted.exists.sigmoid()
    verdicts = binary_cross_entropy_with_logits(found.exists[:, 0], exists[:, 0])
    distances = kl_div(found.pointers.log_softmax(2), wanted.pointers.softmax(2), reduction="none")
    likely = exists.cumprod(dim=1).repeat_interleave(POINTERS, dim=1)
    pointers = (distances.sum(2) * likely).sum(1).mean()
    return _STATES * states.mean() + _VERDICT * verdicts + _SPANS * pointers

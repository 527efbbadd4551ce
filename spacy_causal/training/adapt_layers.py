"""Fine-tuning the top layers of a joint network on verdicts, while its spans are held still.

The lower layers are frozen, so they read each text once for all folds and epochs.
"""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, cast

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from spacy_causal.members.folder import SCALE, SMOOTHING, Arrays, restore
from spacy_causal.training.batching import similar_lengths
from spacy_causal.training.loop import fit
from spacy_causal.training.network import JointHead, JointNetwork, Output
from spacy_causal.training.weights import MATRIX_LEVELS, quantise
from spacy_causal.windows import framed


@dataclass(frozen=True)
class Tuning:
    layers: int = 3
    rate: float = 2e-4
    head_rate: float = 2e-3
    hold: float = 2.0
    """The weight of keeping the span logits where the starting model has them."""
    batch_size: int = 8
    fewest_steps: int = 64
    """Batches shrink to give this many. With fewer, rounding to int8 undoes the training."""
    most_epochs: int = 10
    pieces: int = 48_000
    """The word pieces that one fit may read, which sets its epochs. It takes at least one."""
    seed: int = 0

    def epochs(self, texts: Sequence["Text"]) -> int:
        pieces = sum(len(window.hidden) for text in texts for window in text)
        return max(min(self.pieces // pieces, self.most_epochs), 1)


class Window(NamedTuple):
    hidden: Tensor
    """[piece, width] output of the frozen layers."""
    further: Tensor
    """The starting model's logits that a second and a third relation exist."""
    pointers: Tensor
    """[piece, pointer] logits of the starting model."""


Text = list[Window]


def split(tokenizer: Tokenizer, text: str, window: int) -> list[list[int]]:
    """The word pieces of each window, as a compiled member reads them."""
    tokenizer.encode_special_tokens = True
    return list(framed(tokenizer.encode(" ".join(text.split())).ids, window).values())


class TopLayers(nn.Module):
    """The part of a network that adapts, taken out of it. `start` is the network as stored."""

    def __init__(self, network: JointNetwork, head: str, tuning: Tuning, start: Arrays):
        super().__init__()
        self.tuning = tuning
        self._smoothing = {name: start[name] for name in start if name.endswith(SMOOTHING)}
        lower = network.bert.encoder
        self.encoder = copy.deepcopy(lower)
        self.encoder.layer = self.encoder.layer[-tuning.layers :]
        lower.layer = lower.layer[: -tuning.layers]
        self.head = cast(JointHead, network.heads[head])
        self.head.exits = nn.ModuleDict()  # They were fitted to the old verdicts.
        self.head.pointers.requires_grad_(False)
        self._name, self._frozen = head, len(lower.layer)

    def arrays(self) -> Arrays:
        """These layers and the head, as they are stored.

        The starting model's smoothing stays: another would round every weight a second time.
        """
        arrays = {}
        for name, weight in self._weights().items():
            arrays[name] = weight.detach().numpy()
            if name.startswith("bert.") and weight.ndim == 2:
                smoothed = arrays[name] / self._smoothing.get(name + SMOOTHING, 1)
                arrays[name], arrays[name + SCALE] = quantise(smoothed, MATRIX_LEVELS)
        return arrays

    def train(self, mode: bool = True) -> Self:
        # Dropout would move the span logits, and training would answer that noise.
        return super().train(False)

    def forward(self, hidden: Sequence[Tensor]) -> tuple[Output, Tensor]:
        lengths = torch.tensor([len(rows) for rows in hidden])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        padded = pad_sequence(list(hidden), batch_first=True)
        top = self.encoder(padded, attention_mask=~mask[:, None, None, :] * -1e4)
        return self.head([top.last_hidden_state], mask), mask

    @torch.no_grad()
    def read(self, lower: JointNetwork, texts: Sequence[list[list[int]]]) -> list[Text]:
        """Run the frozen layers over texts from `split`, and note the span logits to hold."""

        def window(pieces: list[int]) -> Window:
            hidden = lower.bert(input_ids=torch.tensor([pieces])).last_hidden_state[0]
            output, _ = self([hidden])
            return Window(hidden, output.exists[0, 1:], output.pointers[0].T)

        return [list(map(window, text)) for text in texts]

    @torch.no_grad()
    def logits(self, texts: Sequence[Text]) -> np.ndarray:
        return np.array([_verdicts(self([w.hidden for w in t])[0], [t]).item() for t in texts])

    def tuned(self, texts: Sequence[Text], labels: np.ndarray, epochs: int) -> "TopLayers":
        """A fine-tuned copy, with its weights as they will be saved."""
        top, tuning = copy.deepcopy(self), self.tuning
        targets = torch.tensor(labels, dtype=torch.float32)
        rng = random.Random(tuning.seed)
        size = max(min(len(texts) * epochs // tuning.fewest_steps, tuning.batch_size), 1)
        lengths = [len(text[0].hidden) for text in texts]
        plan = [
            similar_lengths(range(len(texts)), lengths.__getitem__, size, rng)
            for _ in range(epochs)
        ]
        groups = [
            {"params": list(top.encoder.parameters()), "lr": tuning.rate},
            {"params": list(top.head.exists.parameters()), "lr": tuning.head_rate},
        ]

        def loss(rows: Sequence[int]) -> Tensor:
            return top._loss([texts[row] for row in rows], targets[list(rows)])

        fit(top, plan, loss, groups, seed=tuning.seed)
        top._round()
        return top

    def _loss(self, texts: Sequence[Text], targets: Tensor) -> Tensor:
        hidden, further, pointers = zip(*(w for text in texts for w in text), strict=True)
        output, mask = self(hidden)
        moved = (output.pointers.transpose(1, 2)[mask] - torch.cat(pointers)).square().mean()
        moved = moved + (output.exists[:, 1:] - torch.stack(further)).square().mean()
        verdict = binary_cross_entropy_with_logits(_verdicts(output, texts), targets)
        return verdict + self.tuning.hold * moved

    @torch.no_grad()
    def _round(self) -> None:
        # Rounding undoes the smaller updates, so cross-validation must score what is left.
        stored = self._smoothing | self.arrays()
        for name, weight in self._weights().items():
            weight.copy_(torch.tensor(restore(stored, name)))

    def _weights(self) -> dict[str, nn.Parameter]:
        """By their names in the whole network."""
        weights = dict(self.head.named_parameters(f"heads.{self._name}"))
        for number, layer in enumerate(self.encoder.layer, self._frozen):
            weights.update(layer.named_parameters(f"bert.encoder.layer.{number}"))
        return weights


def _verdicts(output: Output, texts: Sequence[Text]) -> Tensor:
    """A text's logit is that of its best window."""
    return torch.stack([own.max() for own in output.exists[:, 0].split(list(map(len, texts)))])

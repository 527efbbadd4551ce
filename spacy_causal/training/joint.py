"""Training the joint network on labelled passages."""

import hashlib
import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from spacy_causal.manifest import POINTERS, SLOTS
from spacy_causal.records import Offsets, Passage
from spacy_causal.training.augment import squeeze, vary
from spacy_causal.training.batching import similar_lengths
from spacy_causal.training.imitation import imitation_loss
from spacy_causal.training.loop import fit
from spacy_causal.training.network import JointNetwork, Output

UNKNOWN = -100
POINTER_WEIGHT = 0.15
log = logging.getLogger("spacy_causal")


@dataclass(frozen=True)
class Source:
    """Passages for one head."""

    head: str
    passages: Sequence[Passage]
    per_epoch: int | None = None
    """How many an epoch takes, each going on where the last stopped. By default, all."""


@dataclass(frozen=True)
class Recipe:
    epochs: int
    rate: float
    head_rate: float = 5e-4
    batch_size: int = 16
    window: int = 192
    """Longer passages are cut to this many word pieces, in training only."""
    exit_weight: float = field(default=0.1, repr=False)
    """Of each early exit's loss. Stored checkpoints are known by the other fields."""
    seed: int = 0


class Example(NamedTuple):
    pieces: list[int]
    exists: list[float]
    """For each slot, UNKNOWN where the labels do not say."""
    pointers: list[int]


Batch = tuple[str, Sequence[Example]]


def train(
    network: JointNetwork,
    sources: Sequence[Source],
    recipe: Recipe,
    checkpoint: Path | None = None,
    origin: str = "",
    guide: JointNetwork | None = None,
) -> None:
    """`origin` tells apart runs that have the same data, embeddings and printed recipe.

    A `guide` reads the same batches, and `network` learns to imitate it as well.
    """

    def loss(batch: Batch) -> Tensor:
        head, examples = batch
        pieces, mask = _padded(examples, network)
        # Dropout would move the states that are to be matched.
        output = network.train(guide is None)(head, pieces, mask)
        value = _loss(output, examples, recipe.exit_weight)
        if guide is None:
            return value
        with torch.no_grad():
            wanted = guide.eval()(head, pieces, mask)
        return value + imitation_loss(output, wanted, mask)

    groups = [
        {"params": [p for p in network.bert.parameters() if p.requires_grad], "lr": recipe.rate},
        {"params": list(network.heads.parameters()), "lr": recipe.head_rate},
    ]
    epochs = _plan(network.tokenizer, sources, recipe)
    pieces = sum(len(example.pieces) for epoch in epochs for _, batch in epoch for example in batch)
    log.info("Training on %s word pieces", f"{pieces:,}")
    # A checkpoint is of use only to the same data, recipe and starting weights.
    start = network.bert.embeddings.LayerNorm.weight.tolist()
    run = hashlib.sha256(f"{(recipe, epochs, start)}{origin}".encode()).hexdigest()
    fit(network, epochs, loss, groups, seed=recipe.seed, checkpoint=checkpoint, run=run)


@torch.no_grad()
def logits(network: JointNetwork, head: str, texts: Sequence[str], window: int) -> np.ndarray:
    """[text, exit] verdict logits from the first window. The last column is the full network's."""
    examples = [encode(network.tokenizer, squeeze(Passage(text, 0)), window) for text in texts]
    result = np.empty((len(texts), len(network.exits[head]) + 1), np.float32)
    network.eval()
    order = range(len(texts))
    for rows in similar_lengths(order, lambda i: len(examples[i].pieces), 16, random.Random(0)):
        output = network(head, *_padded([examples[i] for i in rows], network))
        result[rows] = torch.stack([*output.exits, output.exists[:, 0]], dim=1).cpu().numpy()
    return result


def encode(tokenizer: Tokenizer, passage: Passage, window: int) -> Example:
    encoding = tokenizer.encode(passage.text)
    pieces = [*encoding.ids[:-1][: window - 1], encoding.ids[-1]]
    offsets = encoding.offsets[: len(pieces) - 1]

    def locate(span: Offsets | None) -> list[int]:
        if span is None:
            return [0, 0]
        inside = [i for i, (start, end) in enumerate(offsets) if start < span[1] and end > span[0]]
        return [inside[0], inside[-1]] if inside else [UNKNOWN, UNKNOWN]

    links = passage.links[:SLOTS]
    pointers = [index for link in links for span in link for index in locate(span)]
    further = [float(slot < len(links)) if links else UNKNOWN for slot in range(1, SLOTS)]
    padding = [UNKNOWN] * (SLOTS * POINTERS - len(pointers))
    return Example(pieces, [passage.label, *further], pointers + padding)


def _plan(tokenizer: Tokenizer, sources: Sequence[Source], recipe: Recipe) -> list[list[Batch]]:
    rng = random.Random(recipe.seed)
    streams = [_endless(source.passages, rng) for source in sources]
    epochs = []
    for _ in range(recipe.epochs):
        by_head: dict[str, list[Example]] = defaultdict(list)
        for source, stream in zip(sources, streams, strict=True):
            by_head[source.head] += [
                encode(tokenizer, vary(squeeze(passage), rng), recipe.window)
                for passage in islice(stream, source.per_epoch or len(source.passages))
            ]
        batches: list[Batch] = [
            (head, batch)
            for head, examples in by_head.items()
            for batch in similar_lengths(examples, lambda e: len(e.pieces), recipe.batch_size, rng)
        ]
        rng.shuffle(batches)
        epochs.append(batches)
    return epochs


def _endless(passages: Sequence[Passage], rng: random.Random) -> Iterator[Passage]:
    while passages:
        yield from rng.sample(passages, len(passages))


def _padded(examples: Sequence[Example], network: JointNetwork) -> tuple[Tensor, Tensor]:
    """The pieces and their mask, on the network's device."""
    rows = [torch.tensor(example.pieces) for example in examples]
    pieces = pad_sequence(rows, batch_first=True, padding_value=-1).to(network.bert.device)
    return pieces.clamp(min=0), pieces >= 0


def _loss(output: Output, examples: Sequence[Example], exit_weight: float) -> Tensor:
    device = output.exists.device
    exists = torch.tensor([example.exists for example in examples], device=device)
    pointers = torch.tensor([example.pointers for example in examples], device=device)
    label = exists[:, 0]
    slots = binary_cross_entropy_with_logits(output.exists, exists.clamp(min=0), reduction="none")
    slots = slots * (exists != UNKNOWN)
    spans = cross_entropy(output.pointers.transpose(1, 2), pointers, reduction="none")
    # A teacher's spans count for as much as it believes the passage to be causal.
    total = slots[:, 0] + label * (0.5 * slots[:, 1:].sum(1) + POINTER_WEIGHT * spans.sum(1))
    early = sum(binary_cross_entropy_with_logits(logit, label) for logit in output.exits)
    return total.mean() + exit_weight * early

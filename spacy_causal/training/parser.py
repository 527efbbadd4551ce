"""Training a small benepar parser, for where the published ones cannot be had."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from benepar.decode_chart import ChartDecoder
from nltk import Tree

from spacy_causal.errors import InputError
from spacy_causal.features.benepar_files import build_network
from spacy_causal.features.parser import Parser, quiet_charts
from spacy_causal.training.batching import similar_lengths
from spacy_causal.training.loop import fit
from spacy_causal.training.parser_treebank import bracket_f1, words_of

_LONGEST = 60
_BATCH = 8
_ENCODER_RATE, _HEAD_RATE = 2e-4, 2e-3
_SHAPE = {
    "use_pretrained": True,
    "use_chars_lstm": False,
    "use_encoder": False,
    "predict_tags": False,
    "force_root_constituent": True,
    "d_model": 256,
    "d_label_hidden": 128,
}

log = logging.getLogger("spacy_causal")


def train_parser(
    trees: Sequence[Tree], encoder: str, epochs: int, checkpoint: Path | None = None
) -> Parser:
    """Train on the first nine tenths of the trees, and score the brackets of the rest."""
    cut = len(trees) * 9 // 10
    train, test = [tree for tree in trees[:cut] if len(tree.leaves()) <= _LONGEST], trees[cut:]
    if not train:
        raise InputError(f"{len(trees)} trees are too few to train a parser. Use more.")
    torch.manual_seed(0)
    network = build_network(
        {**_SHAPE, "pretrained_model": encoder},
        tag_vocab={},
        label_vocab=ChartDecoder.build_vocab(train),
        char_vocab=None,
    )
    network.pretrained_model.get_input_embeddings().requires_grad_(False)
    examples = [_encode(network, tree) for tree in train]
    rng = random.Random(0)
    plan = [
        similar_lengths(examples, lambda example: len(example["input_ids"]), _BATCH, rng)
        for _ in range(epochs)
    ]

    def loss(examples: list[dict[str, Any]]) -> torch.Tensor:
        return network.compute_loss({**network.pad_encoded(examples), "batch_size": len(examples)})

    groups: dict[float, list[torch.Tensor]] = {_ENCODER_RATE: [], _HEAD_RATE: []}
    for name, value in network.named_parameters():
        groups[_ENCODER_RATE if name.startswith("pretrained_model") else _HEAD_RATE].append(value)
    rated = [{"params": values, "lr": rate} for rate, values in groups.items()]
    with quiet_charts():
        fit(network, plan, loss, rated, checkpoint=checkpoint)
    parser = Parser(network, {"name": f"benepar on {encoder}", "epochs": epochs})
    score = bracket_f1(test, parser.parse([words_of(tree) for tree in test]))
    parser.about |= {"training_trees": len(train), "test_trees": len(test), "bracket_f1": score}
    log.info("Bracket F1 %.3f on %d held-out trees", score, len(test))
    return parser


def _encode(network: Any, tree: Tree) -> dict[str, Any]:
    words, spaces, _ = zip(*words_of(tree), strict=True)
    return network.encode(SimpleNamespace(words=words, space_after=spaces, tree=tree))

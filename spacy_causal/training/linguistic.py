"""Fitting the FinCausal paper's SVD and dense layers."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.extmath import randomized_svd
from torch import nn

from spacy_causal.errors import InputError, SettingError
from spacy_causal.fusion import DEFAULT_THRESHOLD
from spacy_causal.members.folder import Arrays
from spacy_causal.members.linguistic import LAYERS, causal_probabilities
from spacy_causal.members.linguistic_inputs import Projection
from spacy_causal.metrics import classification
from spacy_causal.training.loop import fit

RAREST = 5
"""A feature must stand in this many training passages."""
Labelled = tuple[np.ndarray, np.ndarray]
"""Inputs, and whether each row is causal."""

log = logging.getLogger("spacy_causal")


@dataclass(frozen=True)
class Recipe:
    width: int = 2048
    dropout: float = 0.1
    oversample: bool = True
    seed: int = 5050
    rate: float = 1e-3
    batch: int = 128
    epochs: int = 10
    patience: int = 2

    def __post_init__(self) -> None:
        if self.width < 1 or not 0 <= self.dropout < 1:
            raise SettingError(
                f"The width is {self.width} and the dropout {self.dropout}. "
                "Use a width of 1 or more, and a dropout of at least 0 and under 1."
            )


def fit_projection(passages: Sequence[Mapping[str, float]], dimensions: int) -> Projection:
    """A truncated SVD of the sparse features, of fewer dimensions if the data has no more."""
    counts = Counter(name for features in passages for name, value in features.items() if value)
    names = sorted(name for name, count in counts.items() if count >= RAREST)
    if not names:
        return Projection([], np.zeros((0, 0), np.float32))
    sparse = DictVectorizer(dtype=np.float32).fit([dict.fromkeys(names, 1)]).transform(passages)
    *_, axes = randomized_svd(sparse, min(dimensions, *sparse.shape), n_iter=4, random_state=0)
    return Projection(names, np.ascontiguousarray(axes.T, np.float32))


def oversampled(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Every row once, and causal rows drawn again until the classes are equal."""
    causal = np.flatnonzero(labels)
    again = rng.choice(causal, max(len(labels) - 2 * len(causal), 0))
    return np.concatenate([np.arange(len(labels)), again])


def fit_classifier(train: Labelled, validation: Labelled, recipe: Recipe) -> tuple[Arrays, int]:
    """The weights after the epoch with the best validation accuracy, and that epoch."""
    if len(set(train[1].tolist())) < 2 or not len(validation[1]):
        raise InputError(
            "Training needs causal passages, other passages, and some left for validation. "
            "Use more of the corpus."
        )
    inputs, labels = torch.from_numpy(train[0]), torch.from_numpy(train[1]).long()
    rng = np.random.default_rng(recipe.seed)
    rows = oversampled(train[1], rng) if recipe.oversample else np.arange(len(labels))
    epochs = [torch.tensor(rng.permutation(rows)).split(recipe.batch) for _ in range(recipe.epochs)]
    torch.manual_seed(recipe.seed)
    network = _network(inputs.shape[1], recipe)
    best: Arrays = {}
    accuracies: list[float] = []

    def stop(epoch: int) -> bool:
        arrays = {name: value.numpy().copy() for name, value in network.state_dict().items()}
        verdicts = causal_probabilities(arrays, validation[0]) >= DEFAULT_THRESHOLD
        accuracies.append(classification(validation[1], verdicts)["accuracy"])
        log.info("Epoch %d: validation accuracy %.4f", epoch, accuracies[-1])
        since = epoch - 1 - int(np.argmax(accuracies))
        if not since:
            best.update(arrays)
        return since >= recipe.patience

    fit(
        network,
        epochs,
        lambda batch: nn.functional.cross_entropy(network(inputs[batch]), labels[batch]),
        [{"params": network.parameters(), "lr": recipe.rate}],
        seed=recipe.seed,
        decay=False,
        after_epoch=stop,
    )
    return best, int(np.argmax(accuracies)) + 1


def _network(inputs: int, recipe: Recipe) -> nn.Module:
    *hidden, output = LAYERS
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    for name, size in zip(hidden, (inputs, recipe.width), strict=True):
        layers[name] = nn.Linear(size, recipe.width)
        layers[f"after_{name}"] = nn.Sequential(nn.ReLU(), nn.Dropout(recipe.dropout))
    layers[output] = nn.Linear(recipe.width, 2)
    return nn.Sequential(layers)

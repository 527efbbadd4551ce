"""The one torch training loop."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from spacy_causal.errors import check_version

Batch = TypeVar("Batch")
CHECKPOINT_FORMAT = 1
WARMUP = 0.06
log = logging.getLogger("spacy_causal")


def fit(
    network: nn.Module,
    epochs: Sequence[Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    groups: list[dict[str, Any]],
    *,
    seed: int = 0,
    decay: bool = True,
    after_epoch: Callable[[int], bool | None] = lambda epoch: None,
    checkpoint: Path | None = None,
    run: str = "",
) -> None:
    """Train `network` with Adam over the parameter `groups`, a list of batches an epoch.

    With `decay`, learning rates warm up and then fall to zero. `after_epoch` sees the network
    in evaluation mode, and stops the run by returning True. The file `checkpoint` is written
    after each epoch, and a later call with the same `run` carries on from there.
    """
    optimizer = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
    rates = [group["lr"] for group in optimizer.param_groups]
    done = 0
    if checkpoint and checkpoint.exists() and _metadata(checkpoint).get("run") == run:
        done = restore(checkpoint, network, optimizer)
    steps = sum(map(len, epochs))
    step = sum(map(len, epochs[:done]))
    for epoch in range(done, len(epochs)):
        torch.manual_seed(seed + epoch)
        network.train()
        started, total = time.monotonic(), 0.0
        for count, batch in enumerate(epochs[epoch], 1):
            progress = (step + 0.5) / steps
            factor = min(progress / WARMUP, (1 - progress) / (1 - WARMUP)) if decay else 1.0
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            value = loss(batch)
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += value.item()
            step += 1
            if step % 100 == 0:
                log.info(
                    "Step %d of %d: loss %.3f, %.0f s into epoch %d",
                    *(step, steps, total / count, time.monotonic() - started, epoch + 1),
                )
        network.eval()
        if checkpoint:
            _save(checkpoint, network, optimizer, {"epochs": str(epoch + 1), "run": run})
        if after_epoch(epoch + 1):
            break
    network.eval()


def _save(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, about: dict[str, str]
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"format": str(CHECKPOINT_FORMAT), **about})
    partial.replace(path)


def _metadata(path: Path) -> dict[str, str]:
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    check_version(str(path), int(metadata["format"]), CHECKPOINT_FORMAT)
    return metadata


def restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer | None = None) -> int:
    """Load a checkpoint, and return the number of epochs behind it."""
    metadata = _metadata(path)
    owners: dict[str, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        owner, name = key.split("/")
        owners.setdefault(owner, {})[name] = value
    weights = owners.pop("network")  # It may hold exits that were not kept.
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    if optimizer:
        state = {int(index): values for index, values in owners.items()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        log.info("Carrying on from %s, after epoch %s", path, metadata["epochs"])
    return int(metadata["epochs"])

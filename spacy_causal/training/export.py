"""Compiling a trained pipeline for the int8 engine."""

import logging
from pathlib import Path

import torch

from spacy_causal.errors import ModelError
from spacy_causal.folders import staged
from spacy_causal.manifest import Head
from spacy_causal.members.fused import FusedMember
from spacy_causal.members.pipeline import CONFIG, open_pipeline
from spacy_causal.members.protocol import Hardware, Member
from spacy_causal.members.textcat import TextcatMember
from spacy_causal.training import weights
from spacy_causal.training.network import JointNetwork, as_bert, plain_tokenizer
from spacy_causal.training.textcat import is_first_token_classifier

_HEAD = "causal"

log = logging.getLogger("spacy_causal")


def export(pipeline: Path, output: Path, label: str | None = None) -> None:
    """Write the pipeline's fusion, or its lone textcat, as a folder that runs without torch."""
    with staged(output) as new:
        _write(_open(pipeline, label), "", new)
    log.info("Wrote %s", output)


def compile_textcat(member: TextcatMember) -> JointNetwork:
    """A network whose verdict is the textcat's causal probability."""
    model, labels = member.textcat.model, member.textcat.labels
    if not is_first_token_classifier(model) or len(labels) != 2:
        raise ModelError(
            "The int8 engine runs textcats with two labels and the architecture "
            "spacy-causal.FirstTokenClassifier.v1. Use this one as it is, "
            "or as the teacher of `spacy-causal distil`."
        )
    tokenizer = plain_tokenizer(member.encoder.tokenizer.backend_tokenizer)
    network = JointNetwork(as_bert(member.encoder.transformer), tokenizer, {_HEAD: ()})
    network.heads.requires_grad_(False)
    for parameter in network.heads.parameters():
        parameter.zero_()
    # A softmax over two logits is the sigmoid of their difference.
    for ours, theirs in {"weight": "W", "bias": "b"}.items():
        rows = torch.tensor(model.ops.to_numpy(model.get_ref("output_layer").get_param(theirs)))
        verdict = rows[member.column] - rows[1 - member.column]
        network.heads.get_parameter(f"{_HEAD}.exists.{ours}")[0] = verdict
    return network.eval()


def _open(pipeline: Path, label: str | None) -> FusedMember:
    if not (pipeline / CONFIG).is_file():
        raise ModelError(
            f"There is no spaCy pipeline at {pipeline}. "
            "Name a folder written by `spacy train` or `nlp.to_disk`, which holds config.cfg."
        )
    member = open_pipeline(pipeline, Hardware(), label)
    if isinstance(member, FusedMember):
        return member
    return FusedMember({member.textcat.name: member}, {member.textcat.name: 1.0}, None)


def _write(member: Member, name: str, folder: Path) -> None:
    if isinstance(member, FusedMember):
        for inner, own in member.lay_out(folder).items():
            _write(member.members[inner], inner, own)
    elif isinstance(member, TextcatMember):
        try:
            network = compile_textcat(member)
        except ModelError as error:
            raise ModelError(f"Cannot export the member '{name}'. {error}") from error
        head = Head(window=member.window, relations=False)
        weights.save(network, folder, {_HEAD: head}, {"exported_from": "textcat"})
    else:
        member.to_disk(folder)

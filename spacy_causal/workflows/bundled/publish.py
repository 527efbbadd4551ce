"""Measuring a student, and writing its model card from its manifest."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from jinja2 import StrictUndefined, Template
from spacy.language import Language

from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.evaluation import evaluate
from spacy_causal.evaluation.judge import Judge
from spacy_causal.folders import staged
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import BUNDLED, Manifest
from spacy_causal.training import joint, loop, weights
from spacy_causal.workflows.bundled import mixture
from spacy_causal.workflows.bundled.steps import checkpoint_of

CARD = "README.md"
# Mistakes quote the corpus, and a threshold must not be taken from a test set.
_LEFT_OUT = ("mistakes", "best_threshold")
_LICENCES = {
    "wikinews": "Wikinews: its contributors, CC BY 2.5",
    "beigebook": "Beige Book: a US Federal Reserve publication",
    "state_union": "State of the Union addresses: public domain",
}
_TESTS = {
    "cnc": ("news", mixture.CNC_DEV),
    "denials": ("news", mixture.DENIALS_DEV),
    "fincausal": ("finance", mixture.TRIAL),
    "fincausal_spans": ("finance", mixture.TRIAL_SPANS),
}


def publish(data: Path, student: Path) -> None:
    """Make `student` the bundled model, with its scores in its manifest and its card."""
    manifest = Manifest.read(student)
    scores = {}
    for name, (head, file) in _TESTS.items():
        findings = evaluate(_pipeline(student, head), read_labelled(data / file))
        scores[name] = {key: value for key, value in findings.items() if key not in _LEFT_OUT}
    scores["cnc"]["changed_by_int8"] = _changed_by_int8(data, student, manifest)
    manifest.about["scores"] = scores
    with staged(BUNDLED, replace=True) as new:
        shutil.copytree(student, new, dirs_exist_ok=True)
        manifest.write(new)
        (new / CARD).write_text(render(manifest), encoding="utf-8")


def _pipeline(student: Path, head: str) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("causal_fusion", config={"members": {head: {"path": str(student), "head": head}}})
    return nlp


def render(manifest: Manifest) -> str:
    source = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    context: dict[str, Any] = {"heads": manifest.heads, "shape": manifest.encoder, **manifest.about}
    context["licences"] = dict.fromkeys(
        next((text for key, text in _LICENCES.items() if key in file), f"`{file}`: not recorded")
        for file in manifest.about["texts"]
    )
    return Template(source, undefined=StrictUndefined, keep_trailing_newline=True).render(context)


def _changed_by_int8(data: Path, student: Path, manifest: Manifest) -> float:
    """The share of verdicts that differ between the shipped engine and the unquantised network."""
    passages = read_labelled(data / mixture.CNC_DEV).passages
    network, head = weights.load(student)[0], manifest.heads["news"]
    loop.restore(checkpoint_of(student), network)
    found = joint.logits(network, "news", [passage.text for passage in passages], head.window)
    exact = calibrated(found[:, -1], head.calibration) >= head.threshold
    return float(np.mean(exact != [verdict.causal for verdict in Judge(student).judge(passages)]))

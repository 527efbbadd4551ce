"""Measuring a student, and writing its model card from its manifest."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, Template

from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.evaluation import evaluate
from spacy_causal.evaluation.judge import Judge
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import BUNDLED, Manifest
from spacy_causal.training import joint, loop, weights
from spacy_causal.workflows.bundled import mixture
from spacy_causal.workflows.bundled.steps import checkpoint_of

CARD = "README.md"
_TESTS = {
    "cnc": ("news", mixture.CNC_DEV),
    "denials": ("news", mixture.DENIALS_DEV),
    "fincausal": ("finance", mixture.TRIAL),
    "fincausal_spans": ("finance", mixture.TRIAL_SPANS),
}


def publish(data: Path, student: Path) -> None:
    """Make `student` the bundled model, with its scores in its manifest and its card."""
    shutil.copytree(student, BUNDLED, dirs_exist_ok=True)
    manifest = Manifest.read(BUNDLED)
    scores = {}
    for name, (head, file) in _TESTS.items():
        findings = evaluate(head, read_labelled(data / file))
        # Mistakes quote the corpus, and the best threshold must not be taken from a test set.
        scores[name] = {
            k: v for k, v in findings.items() if k not in ("mistakes", "best_threshold")
        }
    scores["cnc"]["changed_by_int8"] = _changed_by_int8(data, student, manifest)
    manifest.about["scores"] = scores
    manifest.write(BUNDLED)
    (BUNDLED / CARD).write_text(render(manifest), encoding="utf-8")


def render(manifest: Manifest) -> str:
    source = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    context: dict[str, Any] = {"heads": manifest.heads, "shape": manifest.encoder, **manifest.about}
    return Template(source, undefined=StrictUndefined, keep_trailing_newline=True).render(context)


def _changed_by_int8(data: Path, student: Path, manifest: Manifest) -> float:
    """The share of verdicts that differ between the shipped engine and the unquantised network."""
    passages = read_labelled(data / mixture.CNC_DEV).passages
    network, head = weights.load(student)[0], manifest.heads["news"]
    loop.restore(checkpoint_of(student), network)
    found = joint.logits(network, "news", [passage.text for passage in passages], head.window)
    exact = calibrated(found[:, -1], head.calibration) >= head.threshold
    return float(np.mean(exact != [verdict.causal for verdict in Judge("news").judge(passages)]))

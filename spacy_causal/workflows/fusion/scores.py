"""Each member's probabilities on dev, computed once for the sweep and the table."""

from pathlib import Path

import numpy as np
import spacy
from pydantic import BaseModel
from spacy.tokens import DocBin

from spacy_causal.errors import SettingError, check_version
from spacy_causal.fusion import DEFAULT_THRESHOLD, fuse
from spacy_causal.members.pipeline import CONFIG
from spacy_causal.members.textcat import DEFAULT_LABEL
from spacy_causal.workflows.fusion.layout import (
    METRICS,
    PAPER_ENCODERS,
    TRAIN_AND_DEV,
    Version,
    corpus_file,
    member_weights,
    trained,
)
from spacy_causal.workflows.fusion.pipeline import build_pipeline

FORMAT = 1
SCORES = METRICS / "probabilities.json"


class Scores(BaseModel):
    format: int = FORMAT
    corpus: Version
    encoders: dict[str, str] = {}
    gold: list[bool] = []
    """Empty if a member was trained on dev."""
    probabilities: dict[str, list[float]] = {}

    @classmethod
    def read(cls) -> "Scores":
        scores = cls.model_validate_json(SCORES.read_bytes())
        check_version(str(SCORES), scores.format, FORMAT)
        return scores

    def verdicts(self, weight: float) -> np.ndarray:
        """Those of the fusion that gives the roberta member this share."""
        weights = member_weights(weight)
        columns = [np.array(self.probabilities[member]) for member in weights]
        return fuse(columns, list(weights.values())) >= DEFAULT_THRESHOLD


def score(version: Version) -> None:
    """Score dev with each member, unless one was trained on it."""
    scores = Scores(corpus=version)
    parts = set()
    # The members' own configs say what ran. The project's variables may have changed since.
    for member in PAPER_ENCODERS:
        config = spacy.util.load_config(trained(member) / CONFIG, interpolate=True)
        scores.encoders[member] = config["components"]["textcat"]["model"]["name"]
        corpus = Path(config["paths"]["train"])
        parts.add(corpus.stem)
        if corpus.parent.name in set(Version) - {version}:
            raise SettingError(
                f"{trained(member)} was trained on {corpus}, which may hold sentences of "
                f"{version} dev. Set vars.corpus to {corpus.parent.name}, or train again."
            )
    if TRAIN_AND_DEV not in parts:
        nlp = build_pipeline(0.5, unit="doc")
        docs = list(DocBin().from_disk(corpus_file(version, "dev")).get_docs(nlp.vocab))
        scores.gold = [bool(doc.cats[DEFAULT_LABEL]) for doc in docs]
        rows = [doc._.causal.scores for doc in nlp.pipe(docs)]
        scores.probabilities = {member: [row[member] for row in rows] for member in PAPER_ENCODERS}
    METRICS.mkdir(parents=True, exist_ok=True)
    SCORES.write_text(scores.model_dump_json(), encoding="utf-8")

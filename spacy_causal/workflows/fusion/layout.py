"""The names and files that the steps share. Paths are relative to the project's folder."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

PAPER_ENCODERS = {
    "roberta": "roberta-base",
    "twitter": "cardiffnlp/twitter-roberta-base-sentiment",
}
PIPELINE = Path("training/fusion")
METRICS = Path("metrics/fusion")
PACKAGES = Path("packages")
TRAIN_AND_DEV = "train+dev"

Weight = Annotated[float, typer.Option(min=0, max=1, help="The roberta member's share.")]


class Version(StrEnum):
    """Of the Causal News Corpus."""

    V1 = "V1"
    V2 = "V2"


def corpus_file(version: Version, part: str) -> Path:
    return Path("corpus", version, f"{part}.spacy")


def trained(member: str) -> Path:
    return Path("training", member, "model-best")


def member_weights(weight: float) -> dict[str, float]:
    return dict(zip(PAPER_ENCODERS, (weight, round(1 - weight, 12)), strict=True))

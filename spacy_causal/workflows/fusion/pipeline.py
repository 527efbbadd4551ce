"""The fused pipeline: assembling it, packaging it, and predicting for the shared task."""

import logging
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import spacy
import srsly
from spacy.cli.package import package as spacy_package
from spacy.language import Language

from spacy_causal.corpora.tables import read_rows
from spacy_causal.errors import SettingError, require_extra
from spacy_causal.workflows.fusion.layout import (
    METRICS,
    PACKAGES,
    PIPELINE,
    Weight,
    member_weights,
    trained,
)

SUBMISSION = METRICS / "submission.json"

log = logging.getLogger("spacy_causal")


def build_pipeline(weight: float, unit: str = "sentence") -> Language:
    members = {
        member: {"path": trained(member).as_posix(), "weight": share}
        for member, share in member_weights(weight).items()
    }
    nlp = spacy.blank("en")
    nlp.add_pipe("causal_fusion", config={"members": members, "unit": unit})
    return nlp


def assemble(weight: Weight) -> None:
    """Write a pipeline that holds both members."""
    nlp = build_pipeline(weight)
    nlp.meta.update(
        name="causal_fusion",
        version=version("spacy-causal"),
        description="Causal sentences, found by two encoders fine-tuned on the Causal News Corpus",
        requirements=["spacy-causal[train]"],
    )
    nlp.to_disk(PIPELINE)
    log.info("Wrote %s", PIPELINE)


def package() -> None:
    """Build a wheel of the assembled pipeline."""
    require_extra("train", "build")
    from build import ProjectBuilder
    from pyproject_hooks import quiet_subprocess_runner

    PACKAGES.mkdir(exist_ok=True)
    # `spacy package --build wheel` would need the network, and leave two more copies behind.
    with tempfile.TemporaryDirectory(dir=PACKAGES) as scratch:
        spacy_package(PIPELINE, Path(scratch), create_sdist=False)
        (source,) = Path(scratch).iterdir()
        wheel = ProjectBuilder(source, runner=quiet_subprocess_runner).build("wheel", PACKAGES)
    log.info("Wrote %s", PACKAGES / Path(wheel).name)


def submit(unlabelled: str) -> None:
    """Write the shared task's submission for a table with a `text` column."""
    if not unlabelled:
        raise SettingError("vars.unlabelled is empty. Set it to a table with a 'text' column.")
    texts = [str(row["text"] or "") for row in read_rows(unlabelled, wanted=["text"])]
    nlp = spacy.load(PIPELINE, config={"components.causal_fusion.unit": "doc"})
    predictions = [int(bool(doc._.causal)) for doc in nlp.pipe(texts)]
    METRICS.mkdir(parents=True, exist_ok=True)
    # The task's index is the row's position, not the corpus's `index` column.
    lines = ({"index": row, "prediction": found} for row, found in enumerate(predictions))
    srsly.write_jsonl(SUBMISSION, lines)
    with ZipFile(SUBMISSION.with_suffix(".zip"), "w", ZIP_DEFLATED) as archive:
        archive.write(SUBMISSION, SUBMISSION.name)
    log.info("Wrote %d predictions to %s and %s", len(texts), SUBMISSION, archive.filename)

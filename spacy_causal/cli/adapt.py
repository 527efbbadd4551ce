"""`spacy-causal adapt`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.cli.evaluate import AsJson, Encoding, Format, LabelField, LabelledFile, TextField
from spacy_causal.errors import require_extra


def adapt(
    labelled: LabelledFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")],
    model: Annotated[str, typer.Option(help="Where to start: news, finance or a folder.")] = "news",
    drop_conflicts: Annotated[
        bool, typer.Option("--drop-conflicts", help="Leave out texts that have both labels.")
    ] = False,
    text_field: TextField = "text",
    label_field: LabelField = "label",
    encoding: Encoding = "utf-8",
    format: Format = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a model on your labelled sentences, and say whether that helped."""
    require_extra("train", "torch", "transformers", "sklearn")
    from spacy_causal.corpora.labelled import read_labelled
    from spacy_causal.evaluation import describe_adaptation
    from spacy_causal.training import adapt as adapting

    passages = read_labelled(
        labelled, text_field, label_field, encoding=encoding, format=format
    ).passages
    findings = adapting.adapt(model, passages, output, drop_conflicts=drop_conflicts)
    typer.echo(json.dumps(findings) if as_json else describe_adaptation(findings))

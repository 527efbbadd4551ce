"""`spacy-causal evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

LabelledFile = Annotated[
    Path, typer.Argument(metavar="LABELLED", help="A table with the columns text and label.")
]
TextField = Annotated[str, typer.Option(help="The column that holds the text.")]
LabelField = Annotated[str, typer.Option(help="The column that holds the label.")]
Encoding = Annotated[str, typer.Option(help="That of the file, such as cp1252.")]
Format = Annotated[str | None, typer.Option(help="That of the file, if its suffix does not say.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def evaluate(
    labelled: LabelledFile,
    model: Annotated[
        list[str] | None,
        typer.Option(help="news (the default), finance or a folder. Give two to compare them."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Use this in place of the model's own threshold.")
    ] = None,
    text_field: TextField = "text",
    label_field: LabelField = "label",
    encoding: Encoding = "utf-8",
    format: Format = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on your labelled sentences, or compare two models."""
    from spacy_causal.corpora.labelled import read_labelled
    from spacy_causal.evaluation import describe, evaluate_labelled

    rows = read_labelled(labelled, text_field, label_field, encoding=encoding, format=format)
    findings = evaluate_labelled(model or ["news"], rows, threshold)
    typer.echo(json.dumps(findings) if as_json else describe(findings))

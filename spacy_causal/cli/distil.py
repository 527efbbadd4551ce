"""`spacy-causal distil`."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.cli.evaluate import Encoding, Format, TextField
from spacy_causal.errors import require_extra


def distil(
    texts: Annotated[list[Path], typer.Argument(help="Files of articles, as for `scan`.")],
    teacher: Annotated[
        str, typer.Option(help="A pipeline's folder, a model folder, news or finance.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")],
    student: Annotated[
        str, typer.Option(help="Where to start: news, finance, a model folder or an encoder.")
    ] = "news",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 3,
    labels: Annotated[
        Path | None, typer.Option(help="An .npz file that keeps this teacher's labels for reuse.")
    ] = None,
    text_field: TextField = "text",
    encoding: Encoding = "utf-8",
    format: Format = None,
) -> None:
    """Train a small, fast model to imitate a teacher on unlabelled text."""
    require_extra("train", "torch", "transformers", "sklearn")
    from spacy_causal.corpora.unlabelled import read_texts
    from spacy_causal.folders import staged
    from spacy_causal.training import distil as distilling

    with staged(output) as folder:
        documents = read_texts(texts, text_field, encoding=encoding, format=format)
        distilling.distil(documents, teacher, folder, student, epochs, labels)

from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.errors import require_extra


def export(
    pipeline: Annotated[
        Path, typer.Argument(help="A spaCy pipeline's folder, with causal_fusion or a textcat.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")],
    label: Annotated[
        str | None, typer.Option(help="A lone textcat's causal label, if it is not CAUSAL.")
    ] = None,
) -> None:
    """Compile a trained pipeline to int8, so that it runs without torch."""
    require_extra("train", "torch", "transformers")
    from spacy_causal.training import export as exporting

    exporting.export(pipeline, output, label)

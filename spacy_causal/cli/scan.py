"""`spacy-causal scan`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from spacy_causal.cli.evaluate import Encoding, TextField


def scan(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, folders, globs, or - for stdin.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="A .jsonl, .csv or .parquet file."),
    ] = None,
    model: Annotated[str, Option(help="news, finance, a model folder or a pipeline.")] = "news",
    rows: Annotated[
        str, Option(metavar="claims|sentences|documents", help="What each row stands for.")
    ] = "claims",
    unit: Annotated[
        str | None,
        Option(metavar="sentence|doc", help="doc scores each text whole, without splitting it."),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The probability, 0 to 1, to use in place of the model's own.")
    ] = None,
    text_field: TextField = "text",
    id_field: Annotated[
        str | None, Option(help="The column of ids. By default id, or else the file and line.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(help="A column to copy into every row. May be repeated.")
    ] = None,
    encoding: Encoding = "utf-8",
    format: Annotated[
        str | None,
        Option(help="That of the input: jsonl, json, csv, xlsx, parquet, docbin, text or lines."),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="How many cores to use. By default, all of them.")
    ] = None,
    device: Annotated[str, Option(metavar="cpu|cuda", help="Where the model runs.")] = "cpu",
    engine: Annotated[str, Option(metavar="local|ray", help="What shares out the work.")] = "local",
    address: Annotated[
        str | None, Option(help="That of a Ray cluster, or auto. Without it, a local Ray starts.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace OUT, or an unfinished scan that differs.")
    ] = False,
) -> None:
    """Find the causal claims in a corpus. If it is stopped, the same command carries on."""
    from spacy_causal.batch import scan as scanning
    from spacy_causal.batch.settings import Settings

    settings = Settings(
        model=model,
        rows=rows,
        unit=unit,
        threshold=threshold,
        device=device,
        text_field=text_field,
        id_field=id_field,
        keep=tuple(keep or ()),
        encoding=encoding,
        format=format,
    )
    counts = scanning.scan(
        inputs,
        output,
        settings,
        engine=engine,
        workers=workers,
        address=address,
        overwrite=overwrite,
    )
    if counts["bad"]:
        raise Exit(3)

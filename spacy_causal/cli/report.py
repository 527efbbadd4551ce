from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_causal.cli.evaluate import Encoding, Format


def report(
    results: Annotated[str, Argument(help="What scan wrote: a file, or a folder of parts.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html", help="The page.")],
    date_field: Annotated[
        str | None, Option(help="The kept column to chart over time, if the wrong one is found.")
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="dmy|mdy", help="Whether 03/04/2026 has the day or month first.")
    ] = None,
    encoding: Encoding = "utf-8",
    format: Format = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing page.")] = False,
) -> None:
    """Turn a scan's output into one HTML page to search, filter and mark."""
    from spacy_causal.report import write_report

    write_report(
        results,
        output,
        date_field=date_field,
        date_order=date_order,
        encoding=encoding,
        format=format,
        overwrite=overwrite,
    )

"""A scan's output as one HTML page that needs no network."""

import logging
import tempfile
from pathlib import Path

from spacy_causal.corpora.files import list_files
from spacy_causal.errors import SettingError
from spacy_causal.report.dates import find_dates
from spacy_causal.report.render import render
from spacy_causal.report.results import MOST_ROWS, read_results

log = logging.getLogger("spacy_causal")


def write_report(
    results: str | Path,
    output: str | Path,
    *,
    date_field: str | None = None,
    date_order: str | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    overwrite: bool = False,
    most_rows: int = MOST_ROWS,
) -> None:
    """Write the page for `results`: a file, a folder of parts or a glob."""
    output = Path(output)
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise SettingError(f"The page cannot be written to {output}. Name a file, as in page.html.")
    if output.resolve() in map(Path.resolve, list_files([results], any_suffix=bool(format))):
        raise SettingError(f"{output} is also the input. Choose another name for the page.")
    if output.exists() and not overwrite:
        raise SettingError(
            f"{output} exists. Choose another name or, once you have downloaded any marks "
            "made in it, pass --overwrite."
        )
    scan = read_results(results, most_rows, encoding, format)
    notes = []
    if scan.total > len(scan.entries):
        notes.append(
            f"The page holds a random sample of {len(scan.entries):,} of the {scan.total:,} "
            f"{scan.noun}s. Its search, charts and rankings count only the sample."
        )
    dates, doubts = find_dates(scan.columns, date_field, date_order)
    notes += doubts
    page = render(scan, dates, Path(results).name, notes)

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        draft = Path(scratch, output.name)
        draft.write_text(page, "utf-8", errors="replace")
        draft.replace(output)
    for note in notes:
        log.warning(note)
    log.info("Wrote %s. Open it in a browser.", output)

"""Which files a command's arguments name, and the format of each."""

import glob
import logging
import re
from collections.abc import Iterable
from pathlib import Path

from spacy_causal.errors import InputError

STDIN = Path("-")
SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".txt": "text",
    ".spacy": "docbin",
}
MANIFEST_SUFFIX = ".manifest.json"
PARTIAL_SUFFIX = ".partial"
# Hidden files, Excel's locks, Spark's markers, and what a scan keeps beside its output.
_NOT_DATA = re.compile(
    rf"\..*|~\$.*|_SUCCESS|__MACOSX|.*({re.escape(MANIFEST_SUFFIX)}|{re.escape(PARTIAL_SUFFIX)})"
)

log = logging.getLogger("spacy_causal")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def list_files(inputs: Iterable[str | Path], any_suffix: bool = False) -> list[Path]:
    """The files in the order given, each once. Folders and globs are expanded in name order."""
    files: dict[Path, Path] = {}
    for given in inputs:
        path = Path(given).expanduser()
        if path == STDIN or path.exists():
            matches = [path]
        else:
            names = glob.glob(str(path), recursive=True)  # noqa: PTH207 - it may be absolute.
            matches = [match for match in sorted(map(Path, names)) if _is_data(match.parts[-2:])]
        if not matches:
            raise InputError(f"There is no file at {given}. Check the path.")
        for match in matches:
            for file in _inside(match, any_suffix) if match.is_dir() else [match]:
                files.setdefault(file.resolve(), file)
    return list(files.values())


def _is_data(parts: Iterable[str]) -> bool:
    return not any(part != ".." and _NOT_DATA.fullmatch(part) for part in parts)


def _inside(folder: Path, any_suffix: bool) -> list[Path]:
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and _is_data(path.relative_to(folder).parts)
    )
    known = [path for path in found if any_suffix or suffix_of(path) in SUFFIXES]
    if not known:
        raise InputError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    if others := sorted({*found} - {*known}):
        log.warning("Passed over %d files of other kinds, such as %s.", len(others), others[0])
    return known

"""Which files a command's arguments name, and the format of each."""

import glob
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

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
SKIPPED_SUFFIX = ".skipped.log"
_BESIDE_OUTPUT = (MANIFEST_SUFFIX, PARTIAL_SUFFIX, SKIPPED_SUFFIX)
# Hidden files, Excel's locks, and the markers of Spark, macOS and Linux.
_NOT_DATA = re.compile(r"\..*|~\$.*|_SUCCESS|__MACOSX|lost\+found")

log = logging.getLogger("spacy_causal")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def display_name(path: Path) -> str:
    name = "stdin" if path == STDIN else path.as_posix()
    return name.encode(errors="backslashreplace").decode()


def open_bytes(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb")


def list_files(inputs: Iterable[str | Path], any_suffix: bool = False) -> list[Path]:
    """The files in the order given, each once. Folders and globs are expanded in name order."""
    files: dict[Path, Path] = {}
    for given in inputs:
        path = Path(given).expanduser()
        if path == STDIN or path.exists():
            matches = [path]
        else:
            names = glob.glob(str(path), recursive=True)  # noqa: PTH207 - it may be absolute.
            matches = [
                match
                for match in sorted(map(Path, names))
                if _is_data(part for part in match.parts if part not in path.parts)
            ]
        if not matches:
            raise InputError(f"There is no file at {given}. Check the path.")
        for match in matches:
            for file in _inside(match, any_suffix) if match.is_dir() else [match]:
                files.setdefault(file.resolve(), file)
    return list(files.values())


def _is_data(parts: Iterable[str]) -> bool:
    return not any(_NOT_DATA.fullmatch(part) or part.endswith(_BESIDE_OUTPUT) for part in parts)


def _inside(folder: Path, any_suffix: bool) -> list[Path]:
    found = list(_walk(folder, set()))
    known = [path for path in found if any_suffix or suffix_of(path) in SUFFIXES]
    if not known:
        raise InputError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    if others := sorted({*found} - {*known}):
        log.warning("Passed over %d files of other kinds, such as %s.", len(others), others[0])
    return known


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Not `rglob`, which passes in silence over linked folders and those that it may not read."""
    seen.add(folder.resolve())
    for path in sorted(path for path in folder.iterdir() if _is_data([path.name])):
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)

"""Fetch and verify the assets of project.yml.

`spacy project assets` will not do: it succeeds after a failed download, and keeps a damaged file.
"""

import hashlib
import logging
from http.client import HTTPException
from pathlib import Path
from typing import Annotated
from urllib.request import urlopen

import srsly
import typer

from spacy_causal.console import run
from spacy_causal.errors import InputError, SettingError

PROJECT = Path("project.yml")
DOWNLOADS = Path("assets/downloads")
_TIMEOUT_SECONDS = 60

log = logging.getLogger("spacy_causal")
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def fetch(
    prefixes: Annotated[list[str], typer.Argument(help="Such as cnc/V1 or lexicons.")],
    data: Annotated[
        str | None, typer.Option(help="A folder to copy from. The default is vars.data.")
    ] = None,
) -> None:
    """Put the assets under the prefixes into assets/downloads, each with the right checksum."""
    if not PROJECT.exists():
        raise InputError(f"There is no {PROJECT} here. Run this in the spacy-causal source folder.")
    project = srsly.read_yaml(PROJECT)
    data = project["vars"]["data"] if data is None else data
    assets = {Path(asset["dest"]).relative_to(DOWNLOADS): asset for asset in project["assets"]}
    for prefix in prefixes:
        if not any(name.is_relative_to(prefix) for name in assets):
            folders = ", ".join(sorted({name.parent.as_posix() for name in assets}))
            raise SettingError(f"{PROJECT} has no asset under '{prefix}'. Use one of: {folders}.")
    for name, asset in assets.items():
        if any(map(name.is_relative_to, prefixes)):
            source = Path(data).expanduser() / name if data else asset["url"]
            _ensure(DOWNLOADS / name, source, asset["checksum"])


def _ensure(target: Path, source: Path | str, checksum: str) -> None:
    if target.exists() and _md5(target.read_bytes()) == checksum:
        log.info("Verified %s", target)
        return
    content = _read(source)
    if (found := _md5(content)) != checksum:
        raise InputError(
            f"{source} is damaged or of another version: its MD5 is {found}, not {checksum}. "
            "Run this again, or set vars.data to a folder with the published file."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    log.info("Fetched %s from %s", target, source)


def _read(source: Path | str) -> bytes:
    try:
        if isinstance(source, Path):
            return source.read_bytes()
        with urlopen(source, timeout=_TIMEOUT_SECONDS) as response:
            return response.read()
    except (OSError, HTTPException) as error:
        raise InputError(
            f"Could not fetch {source} ({error}). Run this again, or set vars.data to a folder "
            "that holds the file, laid out as assets/README.md shows."
        ) from error


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


if __name__ == "__main__":
    run(app)

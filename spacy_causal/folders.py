"""Whole folders: writing one so that it is never seen half written, and telling two apart."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_causal.errors import SettingError


@contextmanager
def staged(folder: Path, replace: bool = False) -> Iterator[Path]:
    """An empty folder, whose contents move into `folder` if the block succeeds.

    Unless `replace` is set, a `folder` that holds anything is refused before the block runs.
    """
    if folder.is_file() or (not replace and folder.exists() and any(folder.iterdir())):
        raise SettingError(f"{folder} already exists. Name a new folder, or remove that one.")
    parent = folder.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        yield Path(scratch)
        folder.mkdir(exist_ok=True)
        # safetensors writes for the owner alone. Its files get the mode of any other.
        with tempfile.TemporaryDirectory(dir=parent) as aside:
            (plain := Path(aside, "plain")).touch()
            for file in Path(scratch).rglob("*.safetensors"):
                shutil.copymode(plain, file)
        for part in Path(scratch).iterdir():
            if (folder / part.name).is_dir():
                shutil.rmtree(folder / part.name)
            shutil.move(part, folder / part.name)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_sha256(folder: Path) -> str:
    """Of the lines that `sha256sum` prints for its files, in name order, without hidden ones."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(name for name in map(Path.as_posix, files) if "/." not in f"/{name}")
    listing = "".join(f"{file_sha256(folder / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()

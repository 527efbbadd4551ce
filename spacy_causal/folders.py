"""Writing a folder so that it is never seen half written."""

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
        for part in Path(scratch).iterdir():
            if (folder / part.name).is_dir():
                shutil.rmtree(folder / part.name)
            shutil.move(part, folder / part.name)

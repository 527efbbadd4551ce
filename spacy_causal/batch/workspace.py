"""The folder beside the output in which a scan keeps its work until it is complete.

Rows are appended and flushed to disk before the checkpoint that counts them replaces the last
one. Whatever lies past the checkpoint is cut off when the scan carries on.
"""

import json
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from spacy_causal.batch.documents import Source
from spacy_causal.batch.output import Output
from spacy_causal.batch.scanner import Result
from spacy_causal.corpora.files import STDIN, open_bytes
from spacy_causal.errors import CausalError, SettingError, check_version

FORMAT = 1
_SPOOLS = ("rows", "skipped")
# In the order of removal: without its checkpoint, the rest is never trusted.
_FILES = ("checkpoint.json", "identity.json", *_SPOOLS, "next", "output", "replaced")
_AFRESH = "Pass --overwrite to start again, or name a new output."


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Checkpoint(BaseModel):
    format: int = FORMAT
    started: str = Field(default_factory=now)
    seconds: float = 0.0
    counts: Counter[str] = Field(default_factory=Counter)
    sizes: dict[str, int] = Field(default_factory=lambda: dict.fromkeys(_SPOOLS, 0))
    staged: str | None = None
    """The complete output, once all that is left is to move it."""


class Workspace:
    def __init__(self, output: Output):
        self.output = output
        self.folder = output.partial
        self.checkpoint = Checkpoint()
        self._clock = time.monotonic()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Shut out other scans. The folder is removed afterwards, unless it holds work."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if {path.name for path in self.folder.iterdir()} - {*_FILES, "piped", "lock", ".DS_Store"}:
            raise SettingError(f"{self.folder} holds other files. Move it, or name a new output.")
        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(timeout=1)  # The workers of a killed scan take a moment to go.
        except Timeout:
            raise SettingError(
                f"Another scan is writing {self.output.path}. Wait for it, or name a new output."
            ) from None
        try:
            yield
        finally:
            _remove(self.folder / "piped")
            idle = not self.has_work
            if idle:
                self._clear()
                with suppress(OSError):  # Windows cannot remove an open file.
                    (self.folder / "lock").unlink()
            lock.release()
            if idle:
                with suppress(OSError):  # Another scan may have moved in.
                    self.folder.rmdir()

    @property
    def has_work(self) -> bool:
        return (self.folder / "checkpoint.json").exists()

    @property
    def is_published(self) -> bool:
        """True after a kill between moving the output and tidying up."""
        staged = self.checkpoint.staged
        return bool(staged) and not (self.folder / str(staged)).exists()

    def open(self, identity: dict[str, Any], header: bytes, overwrite: bool) -> None:
        """Carry on from the checkpoint if it is this scan's, and otherwise start."""
        if self.has_work:
            obstacle = self._resume(identity)
            if not obstacle:
                return
            if not overwrite:
                raise SettingError(f"{self.folder} holds an unfinished scan, {obstacle}. {_AFRESH}")
        self._clear()
        self.checkpoint = Checkpoint()
        self._replace(self.folder / "identity.json", json.dumps(identity).encode())
        self._append("rows", header)
        self._append("skipped", b"")

    def rereadable(self, sources: Sequence[Source]) -> list[Source]:
        """The sources by absolute path, with a copy in place of each pipe."""
        _remove(self.folder / "piped")
        files = []
        for position, (path, name) in enumerate(sources):
            if path == STDIN or not path.is_file():
                copy = self.folder / "piped" / str(position)
                copy.parent.mkdir(exist_ok=True)
                with open_bytes(path) as pipe, copy.open("wb") as file:
                    shutil.copyfileobj(pipe, file)
                path = copy
            files.append(Source(path.absolute(), name))
        return files

    def commit(self, result: Result) -> None:
        self._append("rows", result.data)
        lines = "".join(f"{record}\n" for record in result.bad)
        self._append("skipped", lines.encode(errors="backslashreplace"))
        self.checkpoint.counts.update(result.counts)
        self._save()

    def stage(self, convert: Callable[[Path, Path], None] | None) -> None:
        """Complete the output inside the folder. `convert` makes it from the rows."""
        self.checkpoint.staged = None
        self._save()
        staged = self.folder / ("output" if convert else "rows")
        if convert:
            _remove(staged)
            convert(self.folder / "rows", staged)
            for file in staged.iterdir() if staged.is_dir() else [staged]:
                _write(file, "ab", b"")
        self.checkpoint.staged = staged.name
        self._save()

    def publish(self, manifest: dict[str, Any]) -> None:
        output, staged = self.output, self.folder / str(self.checkpoint.staged)
        self._replace(output.manifest, f"{json.dumps(manifest, indent=2)}\n".encode())
        if self.checkpoint.counts["bad"]:
            shutil.copyfile(self.folder / "skipped", self.folder / "next")
            (self.folder / "next").replace(output.skipped)
        else:
            output.skipped.unlink(missing_ok=True)
        if output.path.exists() and (output.path.is_dir() or staged.is_dir()):
            _remove(self.folder / "replaced")
            output.path.replace(self.folder / "replaced")
        staged.replace(output.path)

    def close(self) -> None:
        """Leave nothing to carry on from."""
        (self.folder / "checkpoint.json").unlink(missing_ok=True)

    def _resume(self, identity: dict[str, Any]) -> str | None:
        """What stands in the way, if anything does."""
        try:
            stored = json.loads((self.folder / "checkpoint.json").read_bytes())
            check_version(str(self.folder), stored["format"], FORMAT)
            self.checkpoint = Checkpoint.model_validate(stored)
            before = json.loads((self.folder / "identity.json").read_bytes())
            if changed := [part for part in identity if before[part] != identity[part]]:
                return f"whose {' and '.join(changed)} changed since"
            if self.is_published:
                return None if self.output.path.exists() else "whose output was removed"
            for name, size in self.checkpoint.sizes.items():
                if (self.folder / name).stat().st_size < size:
                    return "which is damaged"
                os.truncate(self.folder / name, size)
        except CausalError:
            raise
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return "which is damaged"
        return None

    def _append(self, name: str, data: bytes) -> None:
        if data or not (self.folder / name).exists():
            _write(self.folder / name, "ab", data)
            self.checkpoint.sizes[name] += len(data)

    def _save(self) -> None:
        self._clock, before = time.monotonic(), self._clock
        self.checkpoint.seconds += self._clock - before
        self._replace(self.folder / "checkpoint.json", self.checkpoint.model_dump_json().encode())

    def _replace(self, path: Path, data: bytes) -> None:
        _write(self.folder / "next", "wb", data)
        (self.folder / "next").replace(path)

    def _clear(self) -> None:
        for name in _FILES:
            _remove(self.folder / name)


def _write(path: Path, mode: str, data: bytes) -> None:
    with path.open(mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

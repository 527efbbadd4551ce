"""Where a scan's results go, and what it may replace there."""

from collections.abc import Iterable
from pathlib import Path

from spacy_causal.corpora.files import MANIFEST_SUFFIX, PARTIAL_SUFFIX, SKIPPED_SUFFIX
from spacy_causal.errors import SettingError

_FORMATS = {".jsonl": "jsonl", ".csv": "csv", ".parquet": "parquet"}


class Output:
    def __init__(self, path: Path, parts: bool):
        """With `parts`, Parquet goes into a folder, whose name needs no suffix."""
        self.path = path = path.expanduser()
        suffix = path.suffix.lower() or (".parquet" if parts and path.name else "")
        if suffix not in _FORMATS:
            raise SettingError(f"The format of {path} is unknown. End it in {', '.join(_FORMATS)}.")
        self.format = _FORMATS[suffix]
        self.is_folder = parts and self.format == "parquet"
        self.manifest, self.skipped, self.partial = (
            path.with_name(path.name + end)
            for end in (MANIFEST_SUFFIX, SKIPPED_SUFFIX, PARTIAL_SUFFIX)
        )

    def protect(self, inputs: Iterable[Path]) -> None:
        existing = [path for path in (self.path, self.manifest, self.skipped) if path.exists()]
        for file in inputs if existing else ():
            for path in existing:
                if file.samefile(path) or file.resolve().is_relative_to(path.resolve()):
                    raise SettingError(
                        f"{path} would be replaced, and the input {file} with it. Name an output "
                        "that is not among the inputs."
                    )

    def check_free(self, overwrite: bool) -> None:
        if self.path.is_dir():
            held = [file for file in self.path.iterdir() if file.name != ".DS_Store"]
            if not all(file.match("part-?????.parquet") and file.is_file() for file in held):
                raise SettingError(f"{self.path} is a folder of other files. Name a new output.")
            if not held:
                return
        if self.path.exists() and not overwrite:
            raise SettingError(
                f"{self.path} already exists. Name a new output, or pass --overwrite to replace it."
            )

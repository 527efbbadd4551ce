"""The `scan` command as a function."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spacy_causal.batch.documents import Source
from spacy_causal.batch.output import Output
from spacy_causal.batch.settings import Settings, require_choice
from spacy_causal.batch.streaming import scan_to_stdout
from spacy_causal.corpora.files import STDIN, display_name, list_files
from spacy_causal.errors import SettingError, require_extra


def scan(
    inputs: Sequence[str | Path],
    output: str | Path | None = None,
    settings: Settings = Settings(),  # noqa: B008 - it is frozen.
    *,
    engine: str = "local",
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
) -> Counter[str]:
    """Scan the inputs to `output`, or to standard output, and return the manifest's counts."""
    require_choice("--engine", engine, ("local", "ray"))
    to_stdout = output is None or Path(output) == STDIN
    if engine == "ray":
        require_extra("ray", "ray", "pandas")
        if to_stdout:
            raise SettingError("--engine ray needs an output. Add, say, -o claims.parquet.")
    elif address:
        raise SettingError("--address names a Ray cluster. Add --engine ray.")
    files = list_files(inputs, any_suffix=bool(settings.format))
    sources = [Source(file, display_name(file)) for file in files]
    if to_stdout:
        return scan_to_stdout(sources, settings, workers)
    from spacy_causal.batch.resumable import FileScan  # Left out above, for a faster start.

    target = Output(Path(str(output)), parts=engine == "ray")
    return FileScan(sources, settings, target, engine, workers, address, overwrite).run()

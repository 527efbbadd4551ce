"""Getting the spaCy pipeline and the constituency parser."""

import logging
from itertools import islice
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.cli.download import download as download_pipeline

from spacy_causal.errors import ModelError, require_extra
from spacy_causal.features.benepar_files import DEFAULT_PARSER, locate, save_network
from spacy_causal.folders import staged
from spacy_causal.workflows.fincausal.cache import digest, folder_or_name

TRAINING = Path("training/fincausal")
OWN_PARSER = TRAINING / "parser"
TREEBANK = "treebank"
"""As the name of a parser: the one that this step trains."""
_KEY = "key.txt"

log = logging.getLogger("spacy_causal")


def parsers(
    pipeline: str = "en_core_web_sm",
    benepar: str = DEFAULT_PARSER,
    treebank: Path = Path("assets/downloads/corpora/treebank"),
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    trees: Annotated[int, typer.Option(min=0, help="Trees to use; 0 for all.")] = 0,
) -> None:
    """Download the parsers that are missing. With `--benepar treebank`, train one instead."""
    require_extra("linguistic", "benepar")
    if not (spacy.util.is_package(pipeline) or Path(pipeline).exists()):
        download_pipeline(pipeline)
    if benepar == TREEBANK:
        _train(treebank.expanduser(), encoder, epochs, trees)
    elif not locate(benepar):
        from benepar import download

        if not (benepar.startswith("benepar_") and download(benepar)):
            raise ModelError(
                f"The parser '{benepar}' is not here, and could not be downloaded. Set "
                f"vars.benepar to a parser's folder, or to '{TREEBANK}' to train a small one."
            )


def _train(treebank: Path, encoder: str, epochs: int, limit: int) -> None:
    from spacy_causal.training.parser import train_parser
    from spacy_causal.training.parser_treebank import read_trees

    trees = list(islice(read_trees(treebank), limit or None))
    key = digest(list(map(str, trees)), folder_or_name(encoder), epochs)
    if (OWN_PARSER / _KEY).exists() and (OWN_PARSER / _KEY).read_text() == key:
        log.info("%s is up to date", OWN_PARSER)
        return
    checkpoint = TRAINING / f"parser-{key}.checkpoint"
    parser = train_parser(trees, encoder, epochs, checkpoint)
    with staged(OWN_PARSER, replace=True) as new:
        save_network(parser.network, parser.about, new)
        (new / _KEY).write_text(key)
    checkpoint.unlink()

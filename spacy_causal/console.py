"""Running a command: messages on standard error, and no traceback for an error users can fix."""

import logging
import sys

import typer

from spacy_causal.errors import CausalError


def run(app: typer.Typer) -> None:
    log = logging.getLogger("spacy_causal")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except (CausalError, OSError) as error:
        sys.exit(f"Error: {error}")

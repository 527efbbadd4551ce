"""The `spacy-causal` command. Each subcommand imports what it needs when it runs."""

import typer

from spacy_causal.cli.adapt import adapt
from spacy_causal.cli.distil import distil
from spacy_causal.cli.evaluate import evaluate
from spacy_causal.cli.export import export
from spacy_causal.cli.report import report
from spacy_causal.cli.scan import scan
from spacy_causal.console import run

app = typer.Typer(
    help="Find causal claims in news and financial text.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (scan, evaluate, adapt, report, export, distil):
    app.command()(_command)


def main() -> None:
    run(app)

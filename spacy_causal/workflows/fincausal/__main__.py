import typer

from spacy_causal.console import run
from spacy_causal.workflows.fincausal.comparison import compare
from spacy_causal.workflows.fincausal.corpus import split
from spacy_causal.workflows.fincausal.inputs import embed, features
from spacy_causal.workflows.fincausal.parsers import parsers
from spacy_causal.workflows.fincausal.runs import assemble
from spacy_causal.workflows.fincausal.tables import search, table

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _step in (split, parsers, features, embed, table, assemble, compare, search):
    app.command()(_step)

if __name__ == "__main__":
    run(app)

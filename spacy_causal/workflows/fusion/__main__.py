import typer

from spacy_causal.console import run
from spacy_causal.workflows.fusion.pipeline import assemble, package, submit
from spacy_causal.workflows.fusion.results import evaluate, sweep
from spacy_causal.workflows.fusion.scores import score
from spacy_causal.workflows.fusion.textcats import convert, train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _step in (convert, train, score, sweep, assemble, evaluate, package, submit):
    app.command()(_step)

if __name__ == "__main__":
    run(app)

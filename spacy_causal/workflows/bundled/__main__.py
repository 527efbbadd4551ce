import typer

from spacy_causal.console import run
from spacy_causal.errors import require_extra

if __name__ == "__main__":
    require_extra("train", "torch", "transformers", "sklearn")
    from spacy_causal.workflows.bundled import publish, steps

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    for step in (steps.teacher, steps.label, steps.student, steps.narrow, publish.publish):
        app.command()(step)
    run(app)

"""The paper's two tables, and its search."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated

import numpy as np
import typer

from spacy_causal.fusion import DEFAULT_THRESHOLD
from spacy_causal.metrics import classification, difference, floors
from spacy_causal.workflows.fincausal.corpus import Corpus
from spacy_causal.workflows.fincausal.inputs import Inputs
from spacy_causal.workflows.fincausal.pages import COLUMNS, METRICS, cells, lead
from spacy_causal.workflows.fincausal.paper import (
    DROPOUTS,
    EVERYTHING,
    TABLE_1,
    TABLE_2,
    TOGETHER,
    WIDTHS,
)
from spacy_causal.workflows.fincausal.runs import DROPOUT, WIDTH, final, trained
from spacy_causal.workflows.markdown import grid, publish


def table(width: int = WIDTH, dropout: float = DROPOUT) -> None:
    """Train on each feature set alone and together, and score Trial."""
    inputs = Inputs()
    whole = final(inputs, width, dropout)
    runs = {
        name: whole if name == TOGETHER else trained(inputs, groups, width=width, dropout=dropout)
        for name, (groups, _) in TABLE_1.items()
    }
    runs[f"{TOGETHER}, no oversampling"] = trained(
        inputs, EVERYTHING, width=width, dropout=dropout, oversample=False
    )
    gold = inputs.corpus.labels[inputs.corpus.rows("trial")]
    verdicts = {name: run["trial"] >= DEFAULT_THRESHOLD for name, run in runs.items()}
    together = verdicts[TOGETHER]
    rows = [
        [
            name,
            *cells(classification(gold, verdicts[name])),
            ""
            if name == TOGETHER
            else lead(difference(gold, together, verdicts[name])["weighted_f1"]),
            str(run["epoch"]),
            f"{TABLE_1[name].blind_f1:.3f}" if name in TABLE_1 else "",
        ]
        for name, run in runs.items()
    ]
    header = ["Features", *COLUMNS.values(), f"Lead of {TOGETHER}, 95%", "Epoch", "Paper, blind"]
    floor = ["Floor: all causal, or none", *cells(floors(gold)), "", "", ""]
    publish(
        METRICS / "table.md",
        f"{_setup(inputs)} Width {width}, dropout {dropout}. The scores are on Trial.",
        grid(header, [*rows, floor]),
        grid(["Text", "Index", "Gold", "Paper", "Ours"], _examples(inputs.corpus, whole["trial"])),
    )


def search(
    width: Annotated[list[int] | None, typer.Option(help="Default: the paper's five.")] = None,
    dropout: Annotated[list[float] | None, typer.Option(help="Default: 0.1 to 0.9.")] = None,
) -> None:
    """Try each width with each dropout, and compare them on validation."""
    inputs = Inputs()
    gold = inputs.corpus.labels[inputs.corpus.rows("validation")]
    scores = {}
    for pair in product(width or WIDTHS, dropout or DROPOUTS):
        run = trained(inputs, EVERYTHING, width=pair[0], dropout=pair[1])
        scores[pair] = classification(gold, run["validation"] >= DEFAULT_THRESHOLD)
    best = max(scores, key=lambda pair: scores[pair]["weighted_f1"])
    publish(
        METRICS / "search.md",
        f"{_setup(inputs)} The scores are on validation.",
        grid(
            ["Width", "Dropout", *COLUMNS.values()],
            ([*map(str, pair), *cells(found)] for pair, found in scores.items()),
        ),
        "The best is `--vars.width {} --vars.dropout {}`.".format(*best),
    )


def _setup(inputs: Inputs) -> str:
    about, parser = inputs.about, inputs.about["parser"]
    sizes = (
        f"{len(inputs.corpus.rows(part)):,} {part}" for part in ("train", "validation", "trial")
    )
    widths = (f"{name} {group['inputs'].shape[1]}" for name, group in inputs.groups.items())
    brackets = (
        " (epochs: {epochs}, trees: {training_trees:,}; bracket F1 {bracket_f1:.3f} on "
        "{test_trees} held-out trees)".format(**parser)
        if "bracket_f1" in parser
        else ""
    )
    return (
        f"Passages: {', '.join(sizes)}. Pipeline: {about['pipeline']}. "
        f"Parser: {parser['name']}{brackets}. Encoder: {about['encoder']}. "
        f"Dimensions: {', '.join(widths)}."
    )


def _examples(corpus: Corpus, probabilities: np.ndarray) -> Iterator[list[str]]:
    trial = {corpus.ids[row]: (row, position) for position, row in enumerate(corpus.rows("trial"))}
    for index, paper in TABLE_2.items():
        if index in trial:
            row, position = trial[index]
            ours = probabilities[position]
            verdicts = corpus.labels[row], paper, ours >= DEFAULT_THRESHOLD
            *others, last = ("causal" if verdict else "not causal" for verdict in verdicts)
            yield [corpus.texts[row].replace("$", r"\$"), index, *others, f"{last} ({ours:.2f})"]

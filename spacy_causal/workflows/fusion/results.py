"""The sweep of the fusion weight, and the paper's table."""

from collections.abc import Iterable, Sequence

import numpy as np

from spacy_causal.errors import require_extra
from spacy_causal.evaluation.findings import change
from spacy_causal.metrics import classification, floors, intervals
from spacy_causal.workflows.fusion.layout import METRICS, PAPER_ENCODERS, Weight, member_weights
from spacy_causal.workflows.fusion.scores import Scores
from spacy_causal.workflows.markdown import grid, publish

COLUMNS = {
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
    "accuracy": "Accuracy",
    "mcc": "MCC",
}
SWEPT = [tenths / 10 for tenths in range(1, 10)]
PLOT = METRICS / "sweep.png"
_NO_DEV = "A member was trained on train and dev together, so there is no dev score."


def sweep(weight: Weight) -> None:
    """Write the dev scores for weights from 0.1 to 0.9. They choose nothing."""
    scores = Scores.read()
    if not scores.gold:
        PLOT.unlink(missing_ok=True)
        publish(METRICS / "sweep.md", _NO_DEV)
        return
    swept = [classification(scores.gold, scores.verdicts(share)) for share in SWEPT]
    rows = (
        [_shares(share), *(f"{found[name]:.4f}" for name in COLUMNS)]
        for share, found in zip(SWEPT, swept, strict=True)
    )
    _plot(scores, [found["f1"] for found in swept], weight)
    table = _table("Weights", [*rows, _floor(scores)])
    publish(METRICS / "sweep.md", f"{'; '.join(_names(scores).values())}.\n\n{table}")


def evaluate(weight: Weight) -> None:
    """Write the paper's table for each member and the fusion."""
    scores = Scores.read()
    publish(METRICS / "results.md", results_page(scores, weight) if scores.gold else _NO_DEV)


def results_page(scores: Scores, weight: float) -> str:
    gold, fused = np.array(scores.gold), scores.verdicts(weight)
    alone = dict(zip(_names(scores).values(), map(scores.verdicts, (1, 0)), strict=True))
    rows = []
    for system, verdicts in {**alone, f"fusion, {_shares(weight)}": fused}.items():
        found, spread = classification(gold, verdicts), intervals(gold, verdicts)
        cells = ("{:.4f} ({:.3f} to {:.3f})".format(found[name], *spread[name]) for name in COLUMNS)
        rows.append([system, *cells])
    f1 = {name: classification(gold, verdicts)["f1"] for name, verdicts in alone.items()}
    best = max(f1, key=f1.__getitem__)
    difference = change(gold, alone[best], fused)["f1"]
    gain, (low, high) = difference["value"], difference["interval"]
    finding = "within noise"
    if difference["more_than_noise"]:
        finding = f"a {'gain' if gain > 0 else 'loss'} of more than noise"
    return (
        f"Causal News Corpus {scores.corpus} dev, {len(gold)} sentences, "
        "with 95% bootstrap intervals.\n\n"
        f"{_table('System', [*rows, _floor(scores)])}\n\n"
        f"The best member is {best}. The fusion's F1 differs from it by {gain:+.4f} "
        f"(paired 95% interval {low:+.3f} to {high:+.3f}), which is {finding}."
    )


def _names(scores: Scores) -> dict[str, str]:
    return {
        member: f"{member}: `{encoder}`"
        + ("" if encoder == PAPER_ENCODERS[member] else f", in place of `{PAPER_ENCODERS[member]}`")
        for member, encoder in scores.encoders.items()
    }


def _shares(weight: float) -> str:
    return " / ".join(f"{share:g}" for share in member_weights(weight).values())


def _floor(scores: Scores) -> list[str]:
    floor = floors(scores.gold)
    return ["floor: all causal, or none", *(f"{floor[name]:.4f}" for name in COLUMNS)]


def _table(title: str, rows: Iterable[Sequence[str]]) -> str:
    return grid([title, *COLUMNS.values()], rows)


def _plot(scores: Scores, f1: Sequence[float], weight: float) -> None:
    require_extra("train", "matplotlib")
    from matplotlib.figure import Figure

    lows, highs = zip(
        *(intervals(scores.gold, scores.verdicts(w))["f1"] for w in SWEPT), strict=True
    )
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(SWEPT, f1, marker="o", label="fusion")
    axes.fill_between(SWEPT, lows, highs, alpha=0.15, label="95% interval")
    axes.axvline(weight, color="grey", linestyle="--", label="weight in use")
    axes.set_title(" and ".join(scores.encoders.values()), fontsize="medium", wrap=True)
    axes.set(xlabel="Weight of the first member", ylabel=f"F1 on {scores.corpus} dev", xticks=SWEPT)
    axes.legend()
    figure.savefig(PLOT, dpi=120)

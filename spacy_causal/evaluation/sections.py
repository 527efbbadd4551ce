"""The findings of one model, as sections of text."""

import textwrap
from collections.abc import Iterator

from spacy_causal.evaluation.findings import Findings

NAMES = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "weighted_f1": "weighted F1",
    "accuracy": "accuracy",
    "mcc": "MCC",
    "exact_match": "exact match",
}
WIDTH = 88
_QUOTED = 300


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def sections(findings: Findings) -> Iterator[str]:
    yield (
        f"{findings['model']} at threshold {findings['threshold']:.3g}, "
        f"on {findings['n']:,} rows of which {findings['causal']:,} are causal"
    )
    yield _scores(findings)
    yield from map(paragraph, _cautions(findings))
    yield _confusion(findings["confusion"])
    if spans := findings.get("spans"):
        yield _spans(spans)
    if denials := findings.get("denials"):
        yield (
            f"Of {denials['n']:,} rows that only deny a link, "
            f"{denials['rejected']:.1%} were judged not causal."
        )
    yield _calibration(findings)
    if best := findings["best_threshold"]:
        yield _thresholds(best)
    yield _mistakes(findings["mistakes"])


def _scores(findings: Findings) -> str:
    lines = [f"{'':13}{'score':>7}  {'95% interval':16}{'floor':>7}"]
    for name, (low, high) in findings["intervals"].items():
        interval = f"{low:.3f} to {high:.3f}"
        lines.append(
            f"{NAMES[name]:13}{findings[name]:7.3f}  {interval:16}{findings['floors'][name]:7.3f}"
        )
    if findings["auc"] is not None:
        lines.append(f"{'AUC':13}{findings['auc']:7.3f}{0.5:25.3f}")
    lines.append("The floor is the better of calling every row causal and calling none causal.")
    return "\n".join(lines)


def _cautions(findings: Findings) -> Iterator[str]:
    if findings["seen"]:
        yield (
            f"{findings['model']} was adapted on {findings['seen']:,} of these rows, so the scores "
            "flatter it. Judge it on rows that it has not seen."
        )
    cells = findings["confusion"]
    if not findings["mistakes"]:
        yield (
            "With no mistakes to resample, the intervals are too narrow: the true error rate "
            f"could be as high as {1 - 0.05 ** (1 / findings['n']):.1%}."
        )
    if findings["causal"] in (0, findings["n"]):
        yield (
            "Every row has the same label, so only accuracy says anything about the verdicts. "
            "For the other scores, label both causal and non-causal rows."
        )
    elif not cells["true_negatives"] + cells["false_negatives"]:
        yield (
            "The model calls every row causal, as it does when the rows are its own claims. "
            "Then only precision says anything: to learn what it misses, add sentences that it "
            "did not pick."
        )


def _confusion(cells: dict[str, int]) -> str:
    return (
        f"{'':21}judged causal  judged not causal\n"
        f"{'labelled causal':21}{cells['true_positives']:13,}{cells['false_negatives']:19,}\n"
        f"{'labelled not causal':21}{cells['false_positives']:13,}{cells['true_negatives']:19,}"
    )


def _spans(spans: Findings) -> str:
    titles = {
        "official": "official: rows known to be causal",
        "at_threshold": "as found, at the threshold",
    }
    lines = [f"Spans by the {spans['measure']} measure, against {spans['n']:,} rows that have them"]
    for key, title in titles.items():
        scores = "  ".join(f"{NAMES[name]} {value:.3f}" for name, value in spans[key].items())
        lines.append(f"  {title:35}{scores}")
    return "\n".join(lines)


def _calibration(findings: Findings) -> str:
    lines = [
        f"Calibration: probabilities are {findings['calibration_error']:.3f} from the true share, "
        "on average",
        "  probability     rows   mean  share causal",
    ]
    lines += [
        f"  {row['low']:.1f} to {row['high']:.1f}{row['n']:10,}"
        f"{row['probability']:7.2f}{row['causal']:14.2f}"
        for row in findings["calibration"]
    ]
    return "\n".join(lines)


def _thresholds(best: Findings) -> str:
    lines = ["The threshold that would do best (chosen on these rows, so expect a little less)"]
    lines += [
        f"  for {NAMES[name]:4}{row['threshold']:.6g}, giving F1 {row['f1']:.3f} "
        f"and MCC {row['mcc']:.3f}"
        for name, row in best.items()
    ]
    return "\n".join(lines)


def _mistakes(mistakes: list[Findings]) -> str:
    if not mistakes:
        return "No mistakes."
    lines = ["The most confident mistakes"]
    for row in mistakes:
        label = "causal" if row["label"] else "not causal"
        text = row["text"][:_QUOTED] + "…" * (len(row["text"]) > _QUOTED)
        lines.append(
            f"  {_plain(row['id'])}: labelled {label}, probability {row['probability']:.3f}"
        )
        lines += textwrap.wrap(_plain(text), WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


def _plain(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)

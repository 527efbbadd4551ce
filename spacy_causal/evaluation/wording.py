"""Findings as text for a terminal."""

import shlex
from collections.abc import Iterator

from spacy_causal.evaluation.findings import Findings
from spacy_causal.evaluation.sections import NAMES, WIDTH, paragraph, sections


def describe(findings: Findings) -> str:
    """The result of `evaluate` or `evaluate_labelled`, for a person to read."""
    parts = list(sections(findings))
    if second := findings.get("second"):
        parts += ["-" * WIDTH, *sections(second), "-" * WIDTH]
        parts += [
            f"From {findings['model']} (first) to {second['model']} (second)",
            _side_by_side(findings, second, findings["difference"], ("first", "second")),
            _winner(findings),
        ]
    return "\n\n".join(parts)


def describe_adaptation(findings: Findings) -> str:
    """The result of `adapt`, for a person to read."""
    table = _side_by_side(
        findings["before"], findings["after"], findings["difference"], ("before", "after")
    )
    parts = [
        f"Adapted {findings['model']} on {findings['n']:,} rows of which {findings['causal']:,} "
        f"are causal, and wrote {findings['output']}",
        f"Cross-validated in {findings['folds']} folds: each row is scored by a model adapted "
        f"without it.\n{table}\nThe floor for F1 is {findings['floors']['f1']:.3f}.",
        *map(paragraph, _adaptation_cautions(findings)),
        _whether_it_helped(findings),
    ]
    return "\n\n".join(parts)


def _adaptation_cautions(findings: Findings) -> Iterator[str]:
    model = findings["model"]
    if findings["seen"]:
        effect = "flatter it, before and after"
        if findings["scored"] < findings["n"]:
            effect = f"are those of the other {findings['scored']:,}"
        yield f"{model} was adapted on {findings['seen']:,} of these rows, so the scores {effect}."
    if findings["only_claims"]:
        yield (
            f"{model} calls every row causal, as it does when the rows are its own claims. So its "
            "MCC is 0 whatever its worth, and a rise shows only that wrong claims are weeded out, "
            "at the price in recall above. To learn about the rest of your text, add sentences "
            "that it did not pick."
        )


def _whether_it_helped(findings: Findings) -> str:
    model = findings["model"]
    if findings["helped"] is None:
        return (
            "These rows cannot show whether adapting helped. "
            f"Add new ones, or start from the model that {model} was adapted from."
        )
    if findings["helped"]:
        option = f"--model {shlex.quote(findings['output'])}"
        return f"Adapting helped: MCC rose by more than noise. Use it with {option}"
    if findings["difference"]["mcc"]["value"] > 0:
        return (
            "Adapting did not help clearly: the rise in MCC is within noise. "
            f"Label more rows, or keep using {model}."
        )
    return f"Adapting did not help: MCC did not rise. Keep using {model}."


def _side_by_side(old: Findings, new: Findings, change: Findings, titles: tuple[str, str]) -> str:
    lines = [f"{'':13}{titles[0]:>7}{titles[1]:>8}{'change':>8}  95% interval"]
    for name, row in change.items():
        low, high = row["interval"]
        lines.append(
            f"{NAMES[name]:13}{old[name]:7.3f}{new[name]:8.3f}{row['value']:+8.3f}"
            f"  {low:+.3f} to {high:+.3f}"
        )
    return "\n".join(lines)


def _winner(findings: Findings) -> str:
    if findings["seen"] or findings["second"]["seen"]:
        return "These rows cannot show which model is better, since a model was adapted on them."
    score = "accuracy" if findings["causal"] in (0, findings["n"]) else "mcc"
    change = findings["difference"][score]
    if not change["more_than_noise"]:
        return f"The difference in {NAMES[score]} is within noise: these rows show no better model."
    better = findings["second"] if change["value"] > 0 else findings
    return f"The difference in {NAMES[score]} is more than noise: {better['model']} is better."

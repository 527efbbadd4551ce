"""A sentence cut at the edges of its cause, effect and signal, and its display in a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from spacy_causal.records import Judgement, Offsets

MOST_LINES = 50
"""A notebook shows this many claims of one Verdict."""

# Inline, because notebook viewers drop <style>. Translucent, to suit light and dark themes.
_STYLES = {
    "cause": "background-color:rgba(0,114,178,.17);border-bottom:2px solid #2b8fd0",
    "effect": "background-color:rgba(230,159,0,.22);border-bottom:2px dashed #c98500",
    "signal": "font-weight:700;font-style:italic",
}
_SMALL = "font-size:.7em;font-weight:700;font-style:normal;letter-spacing:.05em;opacity:.75"


class Run(NamedTuple):
    """A stretch of text whose roles do not change."""

    text: str
    roles: tuple[str, ...]
    opens: tuple[str, ...]
    """Those of its roles that begin here."""


def runs(text: str, spans: Mapping[str, Offsets | None]) -> list[Run]:
    """Cut `text` wherever a span starts or ends. Spans may be None, nested or overlapping."""
    found = {role: span for role, span in spans.items() if span}
    edges = sorted({0, len(text)}.union(*found.values()))
    cut = []
    for left, right in pairwise(edges):
        roles = tuple(role for role, (start, end) in found.items() if start <= left < end)
        opens = tuple(role for role in roles if found[role][0] == left)
        cut.append(Run(text[left:right], roles, opens))
    return cut


def notebook_html(judged: Sequence[tuple[str, Judgement]]) -> str:
    """One line for each claim or, where there is none, the highest-scoring sentence."""
    causal = [pair for pair in judged if pair[1].causal]
    shown = causal or [max(judged, key=lambda pair: pair[1].probability)]
    lines = [line for pair in shown for line in _lines(*pair)]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"<div><i>and {len(lines) - MOST_LINES:,} more</i></div>"]
    verdict = "Causal" if causal else "Not causal"
    count = f" · {len(causal):,} of {len(judged):,} sentences" if len(judged) > 1 else ""
    # The classes stop MathJax from setting "$5 to $6" as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:2;max-width:60em">'
        f"<div><b>{verdict}</b>{count}</div>{''.join(lines)}</div>"
    )


def _lines(text: str, judgement: Judgement) -> Iterator[str]:
    for spans in [link._asdict() for link in judgement.links] or [{}]:
        yield (
            f'<div><span style="opacity:.65;margin-right:1em">{judgement.probability:.3f}</span>'
            f"{''.join(map(_html, runs(text, spans)))}</div>"
        )


def _html(run: Run) -> str:
    if not run.roles:
        return escape(run.text)
    style = ";".join(_STYLES[role] for role in run.roles)
    labels = "".join(f'<span style="{_SMALL}">{role.upper()} </span>' for role in run.opens)
    return f'<span style="padding:.15em 0;{style}">{labels}{escape(run.text)}</span>'

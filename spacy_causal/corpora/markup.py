"""Relations written as tags in the text, one tagged copy of the sentence for each relation."""

import re
from collections.abc import Sequence

from spacy_causal.errors import InputError
from spacy_causal.records import Link, Offsets, Passage

# Ours are <c>, <e> and <s>; the Causal News Corpus has <ARG0>, <ARG1> and <SIGn>.
_TAG = re.compile(r"<(/?)(c|e|s|ARG0|ARG1|SIG\d+)>")
_ROLES = {"c": "cause", "ARG0": "cause", "e": "effect", "ARG1": "effect"}


def parse_tagged(copies: Sequence[str], id: str = "") -> Passage:
    """The passage that `copies` describe. With no tags, it is not causal."""
    parsed = [_parse(copy) for copy in copies]
    text = parsed[0][0]
    if any(other != text for other, _ in parsed):
        raise InputError(f"The tagged copies of one sentence differ: {copies[0]!r}")
    links = sorted((link for _, link in parsed if link), key=lambda link: link.position)
    return Passage(text, float(bool(links)), tuple(links), id)


def _parse(tagged: str) -> tuple[str, Link | None]:
    removed = 0
    opened: dict[str, int] = {}
    spans: dict[str, Offsets] = {}
    for tag in _TAG.finditer(tagged):
        closing, name = tag.groups()
        position = tag.start() - removed
        removed += len(tag[0])
        if not closing:
            opened[name] = position
        elif name in opened:
            # Of a signal in several parts, the first part stands for the whole.
            spans.setdefault(_ROLES.get(name, "signal"), (opened[name], position))
    if removed and not {"cause", "effect"} <= spans.keys():
        raise InputError(f"A relation needs a cause and an effect: {tagged!r}")
    return _TAG.sub("", tagged), Link(**spans) if spans else None

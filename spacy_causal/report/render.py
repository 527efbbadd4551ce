"""Joining the template, the style sheet, the scripts and the data into one page."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment

from spacy_causal.report.dates import Dates
from spacy_causal.report.payload import payload
from spacy_causal.report.results import Results

_SCRIPTS = ("data.js", "marks.js", "filters.js", "charts.js", "cards.js", "main.js")
"""They are joined into one module, in this order, and so share their names."""


def render(results: Results, dates: Dates | None, source: str, notes: Sequence[str]) -> str:
    data = payload(results, dates) if results.entries else {}
    script = "\n".join(map(_asset, _SCRIPTS))
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["thousands"] = "{:,}".format
    return environment.from_string(_asset("template.html")).render(
        title="Causal claims" if results.noun == "claim" else "Scored sentences",
        source=source,
        noun=results.noun,
        total=results.total,
        documents=results.documents,
        notes=notes,
        answers=data.get("answers"),
        roles=data.get("phrases"),
        timeline=data.get("timeline"),
        # With no "<" left, no text can end the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")

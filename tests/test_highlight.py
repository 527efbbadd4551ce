import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from spacy_causal.highlight import MOST_LINES, Run, notebook_html, runs
from spacy_causal.records import Judgement, Link


def shown(html):
    return unescape(re.sub("<[^>]*>", "", html))


@given(st.text(min_size=1), st.data())
def test_runs_give_back_the_text_and_every_span(text, data):
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = {role: data.draw(st.none() | offsets) for role in Link._fields}
    cut = runs(text, spans)
    assert "".join(run.text for run in cut) == text
    for role, span in spans.items():
        inside = "".join(run.text for run in cut if role in run.roles)
        assert inside == (text[slice(*span)] if span else "")
        assert sum(role in run.opens for run in cut) == bool(span)


def test_a_signal_inside_the_cause():
    assert runs("Left to eat", {"effect": (0, 4), "cause": (5, 11), "signal": (5, 7)}) == [
        Run("Left", ("effect",), ("effect",)),
        Run(" ", (), ()),
        Run("to", ("cause", "signal"), ("cause", "signal")),
        Run(" eat", ("cause",), ()),
    ]


def test_a_verdict_shows_its_claims_with_their_roles_in_words(nlp):
    doc = nlp("He left. Prices rose because supply fell.")
    text = shown(doc._.causal._repr_html_())
    assert text.startswith("Causal · 1 of 2 sentences")
    assert "EFFECT Prices rose" in text
    assert "CAUSE supply fell" in text
    assert "He left" not in text


def test_a_verdict_without_claims_says_so(nlp):
    verdict = nlp("He left.")._.causal
    assert shown(verdict._repr_html_()) == f"Not causal{verdict.probability:.3f}He left."


def test_markup_stays_text_inside_and_outside_the_spans():
    judgement = Judgement(0.9, True, {}, (Link((0, 5), (6, 11)),))
    html = notebook_html([("<img> <svg> <script>&amp;", judgement)])
    assert not re.search("<(img|svg|script)", html)
    assert shown(html).endswith("CAUSE <img> EFFECT <svg> <script>&amp;")


def test_a_long_verdict_is_cut_short():
    text = shown(notebook_html([("Rain hurts.", Judgement(0.9, True, {}))] * (MOST_LINES + 7)))
    assert text.count("Rain hurts.") == MOST_LINES
    assert text.endswith("and 7 more")

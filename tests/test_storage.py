import pytest
from spacy.tokens import Doc

from spacy_causal.errors import FormatVersionError

TEXT = "He left. Prices rose because supply fell. The shop is shut."


def claims(within):
    return [(r.cause.text, r.effect.text) for r in within._.causal.relations]


def test_from_docs(nlp):
    joined = Doc.from_docs(list(nlp.pipe([TEXT, "Rain caused floods."])))
    assert claims(joined) == [("supply fell", "Prices rose"), ("Rain", "floods")]


def test_as_doc_holds_only_its_own_sentence(nlp):
    first, second, _ = (s.as_doc(copy_user_data=True) for s in nlp(TEXT).sents)
    assert not first._.causal
    assert claims(second) == [("supply fell", "Prices rose")]
    assert len(second._.causal.judged) == 1


def test_retokenising(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[3:5])
    assert claims(doc) == [("supply fell", "Prices rose")]


def test_a_span_of_several_sentences(nlp):
    assert claims(nlp(TEXT)[3:]) == [("supply fell", "Prices rose")]


def test_scoring_again_replaces_the_old_verdict(nlp, make_nlp):
    doc = make_nlp(unit="doc")(nlp(TEXT))
    assert [span.text for span, _ in doc._.causal.judged] == [TEXT]


def test_a_record_of_format_1_opens(nlp):
    doc = nlp.make_doc("Rain caused floods.")
    record = [1, [0.9, True, {"news": 0.9}, [[0, 4, 12, 18, 5, 11]]]]
    doc.user_data["._.", "causal:349013a8", 0, 19] = record
    assert claims(doc) == [("Rain", "floods")]
    record[0] = 2
    with pytest.raises(FormatVersionError, match="Upgrade"):
        claims(doc)

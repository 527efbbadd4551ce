import json
import random
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_causal.corpora.published import read_tagged

TEXT = "Prices rose because supply fell. He left."


@pytest.fixture(scope="module")
def sentences():
    path = Path(__file__).parents[1] / "assets/sentences/markets.txt"
    return [passage.text for passage in read_tagged(path)[:80]]


def test_verdict(nlp):
    doc = nlp(TEXT)
    verdict = doc._.causal
    first, second = doc.sents
    (relation,) = verdict.relations
    assert verdict and first._.causal and not second._.causal
    assert verdict.sentences == [first]
    assert verdict.probability == first._.causal.probability > second._.causal.probability
    assert verdict.scores == {"news": pytest.approx(verdict.probability)}
    spans = relation.cause, relation.effect, relation.signal
    assert [span.text for span in spans] == ["supply fell", "Prices rose", "because"]
    plain = json.loads(json.dumps(verdict.to_dict()))
    assert plain["relations"][0]["cause"] == {"text": "supply fell", "start": 20, "end": 31}


def test_what_was_never_scored_has_no_verdict(nlp):
    assert nlp.make_doc(TEXT)._.causal is None
    assert nlp(TEXT)[1:3]._.causal is None


def test_an_answer_does_not_depend_on_batch_order_or_threads(nlp, make_nlp, sentences):
    alone = {text: nlp(text)._.causal for text in sentences}
    shuffled = random.Random(0).sample(sentences * 2, 2 * len(sentences))
    for other, size in ((nlp, 7), (make_nlp(threads=3), 1000)):
        assert all(doc._.causal == alone[doc.text] for doc in other.pipe(shuffled, batch_size=size))


def test_a_probability_does_not_depend_on_threshold_or_relations(nlp, make_nlp, sentences):
    def probabilities(pipeline):
        return [doc._.causal.probability for doc in pipeline.pipe(sentences)]

    assert probabilities(nlp) == probabilities(make_nlp(threshold=0.0))
    assert probabilities(nlp) == probabilities(make_nlp(relations=False))


def test_pipe_streams(nlp):
    def endless():
        while True:
            yield TEXT

    assert next(nlp.pipe(endless(), batch_size=4))._.causal


@pytest.fixture(scope="module")
def eager(make_nlp):
    return make_nlp(threshold=0.0)


@given(
    st.lists(
        st.sampled_from(
            [
                "rain",
                "U.S.",
                "é",
                "🚨",
                "\u200b",
                ",",
                ".",
                "n't",
                "[SEP]",
                " ",
                " ",
                "\n",
                "\xa0",
                "\0",
            ]
        ),
        max_size=14,
    )
)
def test_every_causal_sentence_of_two_words_has_well_formed_relations(eager, parts):
    for sentence in eager("".join(parts))._.causal.sentences:
        relations = sentence._.causal.relations
        assert bool(relations) == (len(sentence.text.split()) > 1)
        for relation in relations:
            cause, effect = relation.cause, relation.effect
            assert cause.end <= effect.start or effect.end <= cause.start
            for span in (cause, effect):
                assert sentence.start <= span.start < span.end <= sentence.end
                assert span.text == span.text.strip()


def test_only_causal_windows_of_a_long_sentence_give_relations(eager):
    doc = eager("the hall is new and the door is red and " * 30 + "the heavy rain caused floods")
    assert doc._.causal.relations
    assert all("floods" in relation.effect.text for relation in doc._.causal.relations)


def test_a_tie_is_causal(nlp, make_nlp):
    probability = nlp("He left.")._.causal.probability
    assert make_nlp(threshold=probability)("He left.")._.causal


def test_relations_can_be_skipped(make_nlp):
    verdict = make_nlp(relations=False)(TEXT)._.causal
    assert verdict and verdict.relations == []


def test_spans_key(make_nlp):
    doc = make_nlp(spans_key="claims")(TEXT)
    assert [span.label_ for span in doc.spans["claims"]] == ["EFFECT", "SIGNAL", "CAUSE"]
    assert "CAUSE" in spacy.displacy.render(doc, "span", options={"spans_key": "claims"})


def test_unit_doc_scores_one_passage(make_nlp):
    assert [span.text for span in make_nlp(unit="doc")(TEXT)._.causal.sentences] == [TEXT]


def test_the_docs_own_sentences_are_kept(nlp):
    words = ["Rain", "caused", "floods", "he", "left"]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True, False, False, True, False]))
    assert [span.text for span in doc._.causal.sentences] == ["Rain caused floods"]


def test_members_are_weighted_and_the_heaviest_gives_relations(nlp, make_nlp):
    members = {"f": {"bundled": "finance", "weight": 1}, "n": {"bundled": "news", "weight": 3}}
    verdict = make_nlp(members=members)(TEXT)._.causal
    assert verdict.probability == pytest.approx((verdict.scores["f"] + 3 * verdict.scores["n"]) / 4)
    assert verdict.to_dict()["relations"] == nlp(TEXT)._.causal.to_dict()["relations"]


def test_score(nlp):
    labels = {"Rain caused floods.": 1, "He left.": 0, "The bus is red.": 1}
    examples = [
        Example.from_dict(nlp.make_doc(text), {"cats": {"CAUSAL": label}})
        for text, label in labels.items()
    ]
    scores = nlp.evaluate(examples)
    assert (scores["causal_p"], scores["causal_r"]) == (1.0, 0.5)


def test_a_saved_pipelines_disabled_component_stays_out(make_nlp, tmp_path):
    text = "The picnic was cancelled because of rain."
    saved = make_nlp()
    saved.add_pipe("causal_fusion", "off", config={"members": {"f": {"bundled": "finance"}}})
    saved.disable_pipe("off")
    saved.to_disk(tmp_path)
    member = make_nlp(members={"saved": {"path": str(tmp_path)}})
    assert member(text)._.causal.probability == saved(text)._.causal.probability > 0.5


def test_a_threshold_is_as_exact_as_a_probability(make_nlp):
    assert make_nlp(threshold=0.7000000000000001).get_pipe("causal_fusion").threshold == 0.7

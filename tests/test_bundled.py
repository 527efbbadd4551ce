"""The shipped model, and the data behind it."""

import csv

import pytest

from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.corpora.splits import fingerprint
from spacy_causal.evaluation import evaluate
from spacy_causal.manifest import BUNDLED, Manifest
from spacy_causal.records import Passage
from spacy_causal.training.teacher_labels import Teacher, TeacherLabels
from spacy_causal.workflows.bundled import mixture, model_labels, publish, teacher_text


def test_the_card_is_that_of_the_manifest():
    card = (BUNDLED / publish.CARD).read_text(encoding="utf-8")
    assert card == publish.render(Manifest.read(BUNDLED))


def test_finance_wants_a_quantified_effect_and_reads_across_sentences(make_nlp):
    nlp = make_nlp(members={"finance": {"bundled": "finance"}}, unit="doc")
    assert not nlp("The picnic was cancelled because of rain.")._.causal
    doc = nlp("The firm closed two plants in May. As a result, revenue fell 12% to $40 million.")
    (relation,) = doc._.causal.relations
    assert "plants" in relation.cause.text and "12%" in relation.effect.text


def test_a_rating_is_fused_with_the_teachers_label_and_takes_its_links():
    rated = [Passage("Prices rose because supply fell.", 0.55), Passage("He left.", 0.05)]
    teacher = TeacherLabels()
    teacher.add([rated[0].text], Teacher("news"))
    (taught,) = teacher.passages([rated[0].text])
    fused, alone = model_labels.with_teacher(rated, teacher)
    assert fused.label == pytest.approx(0.6 * 0.55 + 0.4 * taught.label)
    assert fused.links == taught.links != () and alone == rated[1]


@pytest.mark.corpus
def test_the_cards_scores_hold(data):
    recorded = Manifest.read(BUNDLED).about["scores"]["cnc"]
    found = evaluate("news", read_labelled(data / mixture.CNC_DEV))
    # Processors differ in the last bits, which can move a verdict or two.
    assert found["f1"] == pytest.approx(recorded["f1"], abs=0.01)
    spans = [scores["spans"]["official"]["f1"] for scores in (found, recorded)]
    assert spans[0] == pytest.approx(spans[1], abs=0.01)


@pytest.mark.corpus
def test_every_case(nlp, data):
    with (data.parent / "cases/sentences.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert cases
    for case in cases:
        verdict = nlp(case["text"])._.causal
        assert bool(verdict) == (case["causal"] == "1"), case["text"]
        assert not verdict or any(
            case["in_cause"] in found.cause.text and case["in_effect"] in found.effect.text
            for found in verdict.relations
        ), case["text"]


@pytest.mark.corpus
def test_no_test_text_is_trained_on(data):
    written = mixture.written(mixture.SENTENCES.glob("*.txt"))
    splits = [*mixture.news(data), mixture.finance(data), written]
    texts = [passage.text for split in splits for passage in split.train + split.validation]
    texts += [passage.text for passage in mixture.rated(data)]
    texts += [text for corpus in teacher_text.corpora(data, []) for text in corpus]
    assert not {fingerprint(p.text) for p in mixture.tests(data)} & set(map(fingerprint, texts))

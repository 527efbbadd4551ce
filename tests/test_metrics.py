import ast

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_causal import metrics
from spacy_causal.corpora.markup import parse_tagged
from spacy_causal.corpora.published import read_cnc
from spacy_causal.corpora.tables import read_rows
from spacy_causal.records import Passage

probabilities = st.floats(0, 1) | st.sampled_from([0.0, 0.25, 0.5, 1.0])
scored = st.lists(st.tuples(st.booleans(), probabilities), min_size=1, max_size=40).map(
    lambda rows: tuple(map(np.array, zip(*rows, strict=True)))
)


@pytest.fixture(scope="module")
def sklearn():
    return pytest.importorskip("sklearn.metrics")


@pytest.mark.filterwarnings("ignore:A single label")
@given(rows=scored)
def test_scores_agree_with_scikit_learn(sklearn, rows):
    gold, predicted = rows[0], rows[1] >= 0.5
    assert metrics.classification(gold, predicted) == pytest.approx(
        {
            "precision": sklearn.precision_score(gold, predicted, zero_division=0),
            "recall": sklearn.recall_score(gold, predicted, zero_division=0),
            "f1": sklearn.f1_score(gold, predicted, zero_division=0),
            "weighted_f1": sklearn.f1_score(gold, predicted, average="weighted", zero_division=0),
            "accuracy": sklearn.accuracy_score(gold, predicted),
            "mcc": sklearn.matthews_corrcoef(gold, predicted),
        }
    )
    table = sklearn.confusion_matrix(gold, predicted, labels=[False, True])
    assert metrics.confusion(gold, predicted).tolist() == table.ravel().tolist()


@given(rows=scored)
def test_auc_agrees_with_scikit_learn(sklearn, rows):
    assume(len(set(rows[0])) == 2)
    assert metrics.auc(*rows) == pytest.approx(sklearn.roc_auc_score(*rows))


@given(scored, st.sampled_from(["f1", "mcc"]))
def test_no_threshold_beats_the_best(rows, score):
    gold, values = rows
    best = metrics.classification(gold, values >= metrics.best_threshold(gold, values, score))
    assert best[score] == max(metrics.classification(gold, values >= t)[score] for t in values)


def test_calibration():
    gold, values = [0, 1, 1, 1], [0.1, 0.1, 0.9, 1.0]
    assert [(row["low"], row["n"], row["causal"]) for row in metrics.reliability(gold, values)] == [
        (0.1, 2, 0.5),
        (0.9, 2, 1.0),
    ]
    assert metrics.calibration_error(gold, values) == pytest.approx((0.4 + 0.05) / 2)


def test_each_floor_is_the_better_constant_answer():
    floors = metrics.floors([1, 0, 0, 0])
    assert (floors["f1"], floors["accuracy"], floors["mcc"]) == (0.4, 0.75, 0)


def test_the_interval_of_accuracy_is_the_binomial_one():
    gold = np.arange(400) % 2 == 0
    low, high = metrics.intervals(gold, gold ^ (np.arange(400) < 80))["accuracy"]
    assert (low, high) == pytest.approx((0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02), abs=0.005)


def test_the_difference_is_paired():
    gold = np.arange(400) % 2 == 0
    better, worse = (gold ^ (np.arange(400) < wrong) for wrong in (80, 90))
    assert metrics.difference(gold, better, better)["mcc"] == (0, 0)
    low, high = metrics.difference(gold, better, worse)["accuracy"]
    assert 0 < low < 10 / 400 < high < 0.05


GOLD = parse_tagged(["<c>a b</c> <s>c</s> <e>d e</e> f g"])
TWO = parse_tagged(["<c>a b</c> c <e>d e</e> f g", "a b c <c>d e</c> f <e>g</e>"])


@pytest.mark.parametrize(
    ("tagged", "precision", "recall"),
    [
        ("<c>a b</c> <s>c</s> <e>d e</e> f g", 1, 1),
        ("<c>a b</c> c <e>d e</e> f g", 1, 2 / 3),
        ("a <c>b</c> <s>c</s> <e>d e</e> f g", 2 / 2.5, 2 / 2.5),
        ("<e>a b</e> <s>c</s> <c>d e</c> f g", 1 / 2, 1 / 2),
        ("<c>a b</c> <s>c</s> d e <e>f g</e>", 2 / 3, 2 / 3),
        ("<c>a b</c> <e>c</e> <s>d e</s> f g", 1 / 3, 1 / 3),  # Signals are a sequence apart.
    ],
)
def test_faireval_counts_half_of_a_near_miss(tagged, precision, recall):
    scores = metrics.span_scores([GOLD], [parse_tagged([tagged]).links])
    assert (scores["precision"], scores["recall"]) == pytest.approx((precision, recall))


def test_relations_are_matched_in_their_best_order_and_padded():
    assert metrics.span_scores([TWO], [TWO.links[::-1]])["f1"] == 1
    assert metrics.span_scores([TWO], [TWO.links[1:]])["recall"] == 0.5


def test_only_the_unofficial_score_counts_surplus_predictions():
    gold = [GOLD, Passage(GOLD.text, 0), Passage(GOLD.text, 1)]
    predicted = [GOLD.links + TWO.links[1:], GOLD.links, GOLD.links]
    assert metrics.span_scores(gold, predicted)["f1"] == 1
    assert metrics.span_scores(gold, predicted, official=False)["precision"] == 3 / 8


def test_the_fincausal_measure_is_weighted_f1_over_tokens(sklearn):
    predicted = parse_tagged(["a <c>b c</c> <e>d e f</e> g"]).links
    expected = sklearn.f1_score(list("CC-EE--"), list("-CCEEE-"), average="weighted")
    assert metrics.fincausal_spans([GOLD], [predicted]) == pytest.approx(
        {"f1": expected, "exact_match": 0}
    )
    assert metrics.fincausal_spans([TWO], [TWO.links[1:] + TWO.links[:1]])["exact_match"] == 1
    assert metrics.fincausal_spans([TWO], [TWO.links[1:]])["exact_match"] == 0.5


@pytest.mark.corpus
@pytest.mark.parametrize(("relations", "expected"), [(1, 0.853), (2, 0.974), (9, 1.0)])
def test_perfect_spans_on_cnc_dev(data, relations, expected):
    # The figures are for a sentence's first relations in the file's order. They count each part
    # of the three signals that have several, where a Link keeps one: that is worth 0.001.
    path = data / "cnc/V2/dev_subtask2_grouped.csv"
    copies = (ast.literal_eval(row["causal_text_w_pairs"]) for row in read_rows(path))
    first = [[parse_tagged([copy]).links[0] for copy in row[:relations]] for row in copies]
    assert metrics.span_scores(read_cnc(path), first)["f1"] == pytest.approx(expected, abs=0.0015)

import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from spacy_causal import metrics
from spacy_causal.cli import app
from spacy_causal.corpora.labelled import Labelled, read_labelled
from spacy_causal.corpora.markup import parse_tagged
from spacy_causal.errors import InputError, SettingError
from spacy_causal.evaluation import describe, evaluate, evaluate_labelled
from spacy_causal.evaluation.findings import change
from spacy_causal.evaluation.judge import Judge
from spacy_causal.records import Passage

EXAMPLE = Path(__file__).parents[1] / "examples/labelled.csv"
CAUSAL = parse_tagged(["<e>Prices rose</e> <s>because</s> <c>supply fell</c>."])
PLAIN = Passage("The office is on the third floor.", 0)


def run(*arguments):
    return (
        CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout
    )


def test_the_command_scores_what_the_component_says(make_nlp):
    passages = read_labelled(EXAMPLE).passages
    docs = make_nlp(unit="doc").pipe(passage.text for passage in passages)
    expected = metrics.classification([p.label for p in passages], [bool(d._.causal) for d in docs])
    findings = json.loads(run(EXAMPLE, "--json"))
    assert findings["n"] == 48
    assert {name: findings[name] for name in expected} == expected
    assert findings["intervals"]["mcc"][0] <= findings["mcc"] <= findings["intervals"]["mcc"][1]
    assert findings["mcc"] > 0.4
    assert "spans" not in findings


def test_the_text_shows_mistakes_without_control_characters(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(f"text,label\n{CAUSAL.text}\x1b[2J,no\n{PLAIN.text},no\n{CAUSAL.text},yes\n")
    text = run(path)
    for part in ("95% interval", "floor", "judged causal", "Calibration", "would do best"):
        assert part in text
    assert "rows.csv:2: labelled not causal" in text
    assert "\x1b" not in describe(evaluate("news", read_labelled(path)))


def test_a_pipeline_scores_whole_rows_and_is_left_as_it_was(nlp):
    passages = [Passage(f"{CAUSAL.text} {PLAIN.text}", 0), Passage("", 1), CAUSAL]
    assert evaluate(nlp, passages) == evaluate("news", passages)
    component = nlp.get_pipe("causal_fusion")
    assert (component.unit, component.relations) == ("sentence", True)


def test_a_saved_pipeline_keeps_its_threshold(make_nlp, tmp_path):
    make_nlp(threshold=0.0).to_disk(tmp_path)
    assert evaluate(tmp_path, [CAUSAL, PLAIN])["accuracy"] == 0.5
    assert evaluate(tmp_path, [CAUSAL, PLAIN], threshold=0.5)["accuracy"] == 1


def test_only_the_official_span_score_ignores_the_threshold(nlp, make_nlp):
    usual, strict = (evaluate(one, [CAUSAL, PLAIN]) for one in (nlp, make_nlp(threshold=1.0)))
    assert usual["spans"]["official"] == strict["spans"]["official"]
    assert usual["spans"]["at_threshold"]["f1"] > 0 == strict["spans"]["at_threshold"]["f1"]
    assert "FairEval" in describe(usual)


def test_signals_count_only_in_a_file_that_marks_some(nlp):
    (links,) = Judge(nlp).links([CAUSAL])
    assert links[0].signal
    unmarked = CAUSAL._replace(links=tuple(link._replace(signal=None) for link in links))
    spans = evaluate(nlp, [unmarked])["spans"]
    assert spans["official"]["f1"] == spans["at_threshold"]["f1"] == 1
    assert evaluate(nlp, [unmarked, CAUSAL._replace(links=links)])["spans"]["official"]["f1"] < 1


def test_fincausal_spans_and_one_class(nlp):
    findings = evaluate(nlp, Labelled([CAUSAL], fincausal=True))
    assert findings["spans"]["official"].keys() == {"f1", "exact_match"}
    assert findings["auc"] is findings["best_threshold"] is None
    assert json.loads(json.dumps(findings, allow_nan=False)) == findings
    assert "could be as high as 95.0%" in " ".join(describe(findings).split())
    assert "Every row has the same label" in describe(findings)


def test_the_share_of_denials_rejected(nlp):
    denials = [PLAIN, Passage(CAUSAL.text, 0)]
    findings = evaluate(nlp, Labelled([CAUSAL, *denials], denials))
    assert findings["denials"] == {"n": 2, "rejected": 0.5}
    assert "50.0% were judged not causal" in describe(findings)


def test_two_models(nlp, make_nlp):
    labelled = read_labelled(EXAMPLE)
    findings = evaluate_labelled([make_nlp(threshold=0.0), nlp], labelled)
    assert findings["difference"]["mcc"]["value"] == findings["second"]["mcc"] > findings["mcc"]
    assert "is more than noise" in describe(findings)
    assert "The model calls every row causal" in describe(findings)
    assert "is within noise" in run(EXAMPLE, "--model", "news", "--model", "news")


@pytest.mark.parametrize(("mended", "expected"), [(5, False), (6, True)])
def test_a_handful_of_rows_is_noise(mended, expected):
    gold = np.arange(40) % 2 == 0
    assert change(gold, gold ^ (np.arange(40) < mended), gold)["mcc"]["more_than_noise"] is expected


def test_what_cannot_be_evaluated(nlp):
    with pytest.raises(SettingError, match="3 models"):
        evaluate_labelled([nlp] * 3, Labelled([PLAIN]))
    with pytest.raises(InputError, match="nothing to evaluate"):
        evaluate(nlp, [])
    with pytest.raises(InputError, match="row 7 has 1,000,002 characters"):
        evaluate(nlp, [Passage("a " * 500_001, 0, id="row 7")])

import json
import random
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from spacy_causal.cli import app
from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.errors import ModelError, SettingError
from spacy_causal.evaluation import describe, describe_adaptation, evaluate
from spacy_causal.evaluation.judge import Judge
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import BUNDLED, Exit, Head, Manifest
from spacy_causal.members.folder import read_folder, restore
from spacy_causal.records import Passage

pytest.importorskip("torch")
from spacy_causal.training import weights
from spacy_causal.training.adapt import adapt, cross_verdicts, refit
from spacy_causal.training.adapt_layers import TopLayers, Tuning, split

EXAMPLE = Path(__file__).parents[1] / "examples/labelled.csv"
QUICK = Tuning(layers=1, most_epochs=1, fewest_steps=1)


def outcomes(crops):
    """A new question, which the news model answers no better than chance."""
    return [
        Passage(f"{crop} {verb}.", label)
        for crop in crops.split()
        for verb, label in (("rose", 1), ("gained", 1), ("fell", 0), ("dropped", 0))
    ]


TRAIN = outcomes("Wheat Barley Rice Sugar Coffee Cotton Corn Tea Oil Gold Silver Copper")


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapt")
    lines = ["text,label", *(f"{passage.text},{passage.label}" for passage in TRAIN)]
    (folder / "rows.csv").write_text("\n".join(lines))
    arguments = ["adapt", str(folder / "rows.csv"), "-o", str(folder / "model"), "--json"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return folder / "model", json.loads(result.stdout)


def test_it_learns_and_says_so(adapted):
    folder, findings = adapted
    assert findings["before"]["mcc"] == evaluate("news", TRAIN)["mcc"]
    assert findings["after"]["mcc"] > 0.7
    assert "Adapting helped" in describe_adaptation(findings)
    assert evaluate(folder, outcomes("Zinc Wool Milk Steel Beef"))["mcc"] > 0.7


def test_the_folder_holds_one_head_and_none_of_the_text(adapted, make_nlp):
    folder, findings = adapted
    assert sorted(path.name for path in folder.parent.iterdir()) == ["model", "rows.csv"]
    assert [head.exits for head in Manifest.read(folder).heads.values()] == [[]]
    assert "Barley" not in (folder / "manifest.json").read_text()
    nlp = make_nlp(members={"mine": {"path": str(folder)}})
    assert nlp.get_pipe("causal_fusion").threshold == pytest.approx(findings["threshold"])


def test_spans_stay_as_they_were(adapted):
    causal = [passage for passage in read_labelled(EXAMPLE).passages if passage.label]
    links = Judge("news").links(causal)
    before = [passage._replace(links=found) for passage, found in zip(causal, links, strict=True)]
    assert evaluate(adapted[0], before)["spans"]["official"]["f1"] > 0.9


def test_scores_on_the_training_rows_are_called_flattering(adapted):
    findings = evaluate(adapted[0], TRAIN[:5] + outcomes("Zinc"))
    assert findings["seen"] == 5
    assert "adapted on 5 of these rows" in describe(findings)


def test_noise_does_not_help_an_adapted_model(adapted, tmp_path):
    rng = random.Random(0)
    crops = "Zinc Wool Milk Steel Beef Lead Salt Coal"
    noise = [passage._replace(label=rng.random() < 0.5) for passage in outcomes(crops)]
    findings = adapt(adapted[0], noise + TRAIN[:8], tmp_path, tuning=QUICK)
    assert "Adapting did not help" in describe_adaptation(findings)
    assert findings["before"]["mcc"] == evaluate(adapted[0], noise)["mcc"]
    assert "those of the other 32" in " ".join(describe_adaptation(findings).split())
    assert evaluate(tmp_path, TRAIN + noise)["seen"] == len(TRAIN + noise)


def test_rows_already_learned_cannot_show_whether_it_helped(adapted, tmp_path):
    findings = adapt(adapted[0], TRAIN[:30], tmp_path, tuning=QUICK)
    assert findings["helped"] is None
    assert "cannot show whether adapting helped" in describe_adaptation(findings)


def test_marks_on_a_models_own_claims_get_a_caution(tmp_path):
    claims = [p._replace(text=f"{p.text[:-1]} because the drought cut supply.") for p in TRAIN[:30]]
    assert "own claims" in " ".join(
        describe_adaptation(adapt("news", claims, tmp_path, tuning=QUICK)).split()
    )


def test_from_finance_to_a_folder_with_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    findings = adapt("finance", TRAIN[:32], Path("finance"), tuning=QUICK)
    assert list(Manifest.read(tmp_path / "finance").heads) == ["finance"]
    assert "--model ./finance" in describe_adaptation(findings | {"helped": True})
    models = "./finance", Path("finance"), "finance"
    assert [evaluate(model, TRAIN[:2])["seen"] for model in models] == [2, 2, 0]


@pytest.fixture(scope="module")
def smoothed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoothed")
    weights.save(weights.load(BUNDLED)[0], folder, {"news": Head()}, {})
    return folder


def test_the_weights_that_are_scored_are_those_that_are_saved(smoothed, tmp_path, monkeypatch):
    def tuned(*arguments):
        tops.append(tune(*arguments))
        return tops[-1]

    tops, tune = [], TopLayers.tuned
    monkeypatch.setattr(TopLayers, "tuned", tuned)
    adapt(smoothed, TRAIN[:30], tmp_path, tuning=QUICK)
    (_, encoder, start, _), saved = read_folder(smoothed), read_folder(tmp_path)[2]
    top = f"bert.encoder.layer.{encoder.layers - 1}"
    for name, weight in tops[-1].encoder.layer[0].named_parameters(top):
        np.testing.assert_allclose(restore(saved, name), weight.detach(), rtol=1e-5)
    changed = [name for name in saved if not np.array_equal(saved[name], start[name])]
    assert changed
    assert all(name.startswith((top, "heads.news.exists")) for name in changed)


def test_training_reads_a_long_text_as_the_engine_does(smoothed):
    texts = ["Prices rose because supply fell.", "He left. " * 60 + "Rain caused the [SEP] flood."]
    network, _ = weights.load(smoothed)
    top = TopLayers(network, "news", Tuning(), read_folder(smoothed)[2])
    logits = top.logits(top.read(network, [split(network.tokenizer, text, 128) for text in texts]))
    judged = Judge(smoothed).judge([Passage(text, 1) for text in texts])
    expected = [judgement.probability for judgement in judged]
    assert calibrated(logits, Head().calibration) == pytest.approx(expected, abs=0.08)


def test_a_rare_class_gets_a_low_threshold_and_no_exits():
    rng = np.random.default_rng(0)
    gold = np.arange(400) < 24
    head = refit(Head(exits=[Exit(layer=1, below=0.1)]), rng.normal(2.0 * gold), gold)
    assert 0.1 < head.threshold < 0.45
    assert not head.exits


def test_a_fold_does_not_calibrate_itself():
    rng = np.random.default_rng(0)
    gold = np.arange(60) % 2 == 0
    logits, halves = rng.normal(1.0 * gold), np.split(np.arange(60), 2)
    folds = [tuple(halves), tuple(halves[::-1])]
    relabelled = gold | (np.arange(60) < 25)
    one, other = (cross_verdicts(Head(), logits, labels, folds) for labels in (gold, relabelled))
    assert one[:30].tolist() == other[:30].tolist()
    assert one[30:].tolist() != other[30:].tolist()


def test_an_existing_folder_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for output in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(SettingError, match="already exists"):
            adapt("news", TRAIN, output)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_models_that_cannot_be_adapted(tmp_path):
    Manifest(kind="fusion", members={"a": 1}).write(tmp_path / "fusion")
    (tmp_path / "config.cfg").touch()
    cases = {"fusion": "holds a fusion model", ".": "is a spaCy pipeline", "x": "no model folder"}
    for name, message in cases.items():
        with pytest.raises(ModelError, match=message):
            adapt(tmp_path / name, TRAIN, tmp_path / "out")
    assert not (tmp_path / "out").exists()

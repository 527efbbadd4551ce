"""The steps that rebuild the bundled model, on a tiny encoder and the project's own sentences."""

import csv
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
import srsly
from transformers import AutoConfig, AutoModel

from spacy_causal.corpora.published import read_tagged
from spacy_causal.errors import InputError
from spacy_causal.manifest import Manifest
from spacy_causal.members.folder import read_folder
from spacy_causal.records import Passage, Prediction
from spacy_causal.training import teacher_labels
from spacy_causal.workflows.bundled import mixture, model_labels, publish, steps

ASSETS = Path(__file__).parents[1] / "assets"
TAGGED = (ASSETS / "sentences/everyday.txt").read_text("utf-8").splitlines()
MARKETS = [p for p in read_tagged(ASSETS / "sentences/markets.txt") if ";" not in p.text]
ARTICLES = [passage.text for passage in read_tagged(ASSETS / "sentences/newswire.txt")[:40]]
DATA, LABELS, TEXTS = Path("data"), Path("labels.npz"), [Path("wikinews.jsonl")]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def write_news(cnc, denials, lines, denial):
    rows = [
        (0, number, re.sub("</?.>", "", copies[0]), copies if "<c>" in copies[0] else [])
        for number, copies in enumerate(line.split(" ||| ") for line in lines)
    ]
    write(DATA / cnc, ["doc_id,sent_id,text,causal_text_w_pairs"])
    with (DATA / cnc).open("a", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    row = {"index": "ccnc_0_1_0", "text": denial, "relations": [{"relationship": 2}]}
    write(DATA / denials, [srsly.json_dumps(row)])


def write_finance(name, passages):
    stem = DATA / f"fincausal/fnp2020-{name}"
    rows = [f"1.{i}; {p.text}; {p.label:.0f}" for i, p in enumerate(passages)]
    write(Path(f"{stem}-task1.csv"), ["Index; Text; Gold", *rows])
    rows = [
        f"1.{i}; {p.text}; {p.text[slice(*link.cause)]}; {p.text[slice(*link.effect)]}"
        for i, p in enumerate(passages)
        for link in p.links
    ]
    write(Path(f"{stem}-task2.csv"), ["Index; Text; Cause; Effect", *rows])


def write_ratings(ratings):
    labels = {teacher_labels.text_hash(text): Prediction(p) for text, p in ratings.items()}
    teacher_labels._write(model_labels.RATINGS, "a test", labels)


@pytest.fixture(scope="module")
def project(tiny_encoder, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("bundled")):
        train = "cnc/V2/train_subtask2_grouped.csv", "ccnc/train.jsonl"
        write_news(*train, TAGGED[:90], "Rain did not cause the delay.")
        write_news(mixture.CNC_DEV, mixture.DENIALS_DEV, TAGGED[90:110], "Age played no part.")
        write_finance("fincausal2", MARKETS[:80])
        write_finance("fincausal", MARKETS[80:100])
        write(DATA / "fincausal/task1_blind.csv", ["Index; Text", f"1.1; {MARKETS[100].text}"])
        write(mixture.SENTENCES / "everyday.txt", TAGGED[110:150])
        write(mixture.RATED / "own.txt", ["Fog grounded the ferry. | 9", "The ferry is blue. | 0"])
        srsly.write_jsonl(TEXTS[0], [{"text": text} for text in ARTICLES])
        write_ratings(dict.fromkeys(ARTICLES[:20], 0.55))
        shutil.copytree(tiny_encoder, "encoder")
        sizes = {"num_hidden_layers": len(steps.UNITS) + 1, "intermediate_size": max(steps.UNITS)}
        config = AutoConfig.from_pretrained("encoder", num_attention_heads=8, **sizes)
        AutoModel.from_config(config).save_pretrained("encoder")
        steps.label(DATA, "news", LABELS, TEXTS)
        yield


def test_the_steps_give_a_narrowed_model_with_its_card(project, make_nlp, monkeypatch):
    monkeypatch.setattr(publish, "BUNDLED", shipped := Path("shipped"))
    steps.student(DATA, LABELS, Path("student"), TEXTS, "encoder")
    steps.narrow(DATA, LABELS, Path("student"), Path("narrow"), TEXTS)
    publish.publish(DATA, Path("narrow"))

    _, encoder, arrays, _ = read_folder(shipped)
    inner = "bert.encoder.layer.{}.intermediate.dense.bias"
    assert tuple(len(arrays[inner.format(n)]) for n in range(encoder.layers)) == steps.UNITS
    assert encoder.attention_heads == steps.ATTENTION_HEADS
    scores = Manifest.read(shipped).about["scores"]
    assert (scores["cnc"]["n"], scores["fincausal"]["n"]) == (20, 20)
    assert f"{scores['cnc']['auc']:.3f}" in (shipped / publish.CARD).read_text("utf-8")
    for head in ("news", "finance"):
        nlp = make_nlp(members={head: {"path": str(shipped), "head": head}}, threshold=0)
        assert nlp("Fog grounded the ferry.")._.causal.relations


def test_an_encoder_of_fewer_layers_keeps_them_all(project):
    config = AutoConfig.from_pretrained(shutil.copytree("encoder", "shallow"), num_hidden_layers=2)
    AutoModel.from_config(config).save_pretrained("shallow")
    steps.student(DATA, LABELS, Path("short"), TEXTS, "shallow")
    steps.narrow(DATA, LABELS, Path("short"), Path("short-narrow"), TEXTS)
    assert Manifest.read(Path("short-narrow")).encoder.layers == 2


def test_other_texts_than_the_teacher_read_are_refused(project):
    srsly.write_jsonl(many := Path("many.jsonl"), [{"text": p.text} for p in MARKETS[200:700]])
    steps.label(DATA, "news", labels := Path("many.npz"), [many])
    with pytest.raises(InputError, match="Name the labelled files"):
        steps.student(DATA, labels, Path("other"), TEXTS, "encoder")


def test_a_rating_softens_a_persons_label_and_never_overturns_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_ratings({"Doubted.": 0.05, "Suspected.": 0.95})
    labelled = [Passage("Doubted.", 1), Passage("Suspected.", 0), Passage("Unrated.", 1)]
    found = [passage.label for passage in model_labels.with_ratings(labelled)]
    assert found == pytest.approx([0.62, 0.38, 1], abs=1e-3)

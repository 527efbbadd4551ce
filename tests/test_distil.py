import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_causal.cli import app
from spacy_causal.corpora.published import read_tagged
from spacy_causal.errors import CausalError
from spacy_causal.training.teacher_labels import Teacher, TeacherLabels


@pytest.fixture(scope="module")
def sentences():
    path = Path(__file__).parents[1] / "assets/sentences/everyday.txt"
    return [passage.text for passage in read_tagged(path)[:160]]


def distil(tmp_path, texts, *options):
    source = tmp_path / "texts.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    arguments = ["distil", source, "-o", tmp_path / "student", "--epochs", "1", *options]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return {"student": {"path": str(tmp_path / "student")}}


def test_a_saved_pipeline_teaches_the_bundled_model(nlp, make_nlp, sentences, tmp_path):
    nlp.to_disk(tmp_path / "teacher")
    student = make_nlp(members=distil(tmp_path, sentences, "--teacher", tmp_path / "teacher"))
    doc = student("Prices rose because supply fell. He left.")
    assert [relation.cause.text for relation in doc._.causal.relations] == ["supply fell"]


def test_a_student_from_an_encoder(make_nlp, sentences, tiny_encoder, tmp_path):
    members = distil(tmp_path, sentences, "--teacher", "news", "--student", tiny_encoder)
    assert make_nlp(members=members, threshold=0.0)("Rain caused floods.")._.causal.relations


def test_a_student_that_is_not_there(sentences, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(CausalError, match="could not be opened"):
        distil(tmp_path, sentences, "--teacher", "news", "--student", tmp_path / "empty")


def test_empty_cells_are_no_text(tmp_path):
    with pytest.raises(CausalError, match="1 different sentences"):
        distil(tmp_path, ["He left.", None, float("nan")], "--teacher", "news")


def test_too_little_text(tmp_path):
    with pytest.raises(CausalError, match="1 different sentences"):
        distil(tmp_path, ["He left."] * 200, "--teacher", "news")
    assert not (tmp_path / "student").exists()


def test_a_folder_is_not_overwritten(sentences, tmp_path):
    (tmp_path / "student").mkdir()
    (tmp_path / "student/notes.txt").write_text("mine")
    with pytest.raises(CausalError, match="already exists"):
        distil(tmp_path, sentences, "--teacher", "news")


def test_labels_are_kept_without_the_teacher_or_the_text(tmp_path):
    text = "Prices rose because supply fell."
    TeacherLabels(tmp_path / "labels.npz").add([text], Teacher("news"))
    (passage,) = TeacherLabels(tmp_path / "labels.npz").passages([text, "Never labelled."])
    assert passage.label > 0.5
    with pytest.raises(CausalError, match="another teacher"):
        TeacherLabels(tmp_path / "labels.npz").add([text], Teacher("finance"))
    assert passage.links == (((20, 31), (0, 11), (12, 19)),)

import json
import shutil

import onnxruntime
import pytest

from spacy_causal.errors import CausalError
from spacy_causal.manifest import BUNDLED, MANIFEST, TOKENIZER, WEIGHTS


def member(**settings):
    return {"members": {"m": settings}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"members": {}}, "at least one named member"),
        ({"members": ["news"]}, "at least one named member"),
        ({"members": {"m": "news"}}, "'m'.*Give it a dict"),
        ({"members": {"a.b": {"bundled": "news"}}}, "'a.b'.*no dot"),
        (member(bundled="news", weight=-1), "'m' has the weight -1"),
        (member(bundled="news", weight="1"), "'m' has the weight '1'"),
        (member(bundled="news", weight=0), "weight is zero"),
        (member(bundled="news", wieght=1), "unknown key 'wieght'.*weight"),
        (member(bundled="sport"), "'sport'.*news, finance"),
        (member(bundled="news", label="YES"), "label 'YES'"),
        (member(weight=1), "0 sources"),
        (member(bundled="news", path="x"), "2 sources"),
        (member(path="no/such/folder"), "no model folder at .*folder"),
        (member(component="textcat"), "no textcat named 'textcat'"),
        ({"unit": "page"}, "'unit' is 'page'"),
        ({"threshold": 1.5}, "'threshold' is 1.5"),
        ({"threads": 0}, "'threads' is 0"),
        ({"device": "tpu"}, "'device' is 'tpu'"),
    ],
)
def test_a_bad_setting_is_named(make_nlp, config, message):
    with pytest.raises(CausalError, match=message):
        make_nlp(**config)("Rain caused floods.")


def test_an_unknown_setting_is_named(make_nlp):
    with pytest.raises(ValueError, match="treshold"):
        make_nlp(treshold=0.4)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="GPU")
def test_cuda_without_a_gpu(make_nlp):
    with pytest.raises(CausalError, match="onnxruntime-gpu"):
        make_nlp(device="cuda")("Rain caused floods.")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


@pytest.mark.parametrize("name", [MANIFEST, WEIGHTS, TOKENIZER])
@pytest.mark.parametrize("harm", ["delete", "truncate"])
def test_a_damaged_folder_is_named(make_nlp, folder, name, harm):
    path = folder / name
    path.unlink() if harm == "delete" else path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(CausalError, match=f"{name} is missing or damaged"):
        make_nlp(**member(path=str(folder)))("Rain caused floods.")


def test_weights_that_were_altered_are_refused(make_nlp, folder):
    with (folder / WEIGHTS).open("r+b") as file:
        file.seek(15_000_000)
        file.write(bytes(4096))
    with pytest.raises(CausalError, match=f"{WEIGHTS} is missing or damaged"):
        make_nlp(**member(path=str(folder)))("Rain caused floods.")


def test_a_newer_folder_is_refused(make_nlp, folder):
    (folder / MANIFEST).write_text(json.dumps({"format": 2, "kind": "unheard of"}))
    with pytest.raises(CausalError, match=r"format version 2.*Upgrade"):
        make_nlp(**member(path=str(folder)))("Rain caused floods.")

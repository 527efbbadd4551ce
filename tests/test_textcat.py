import multiprocessing
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from textcats import (
    TEXTS,
    add_textcat,
    add_transformer,
    cats,
    examples,
    first_token_textcat,
    listening_textcat,
    probabilities,
    saved,
    twitter_shaped,
)
from thinc.api import Adam

from spacy_causal.errors import ModelError, SettingError

torch = pytest.importorskip("torch")


def same(values):
    return pytest.approx(values, abs=1e-4)


@pytest.fixture(scope="module")
def other_encoder(tiny_encoder, tmp_path_factory):
    return twitter_shaped(tiny_encoder, tmp_path_factory.mktemp("twitter"))


@pytest.fixture(scope="module")
def textcat(tiny_encoder):
    return first_token_textcat(tiny_encoder)


@pytest.fixture(scope="module")
def folder(textcat, tmp_path_factory):
    return saved(textcat, tmp_path_factory.mktemp("textcat"))


@pytest.fixture(scope="module", params=["first token", "transformer listener", "tok2vec listener"])
def any_textcat(request, textcat, tiny_encoder, tmp_path_factory):
    """A folder, and what its pipeline says of TEXTS on its own."""
    nlp = textcat
    if request.param != "first token":
        nlp = listening_textcat(tiny_encoder if "transformer" in request.param else None)
    assert np.ptp(cats(nlp)) > 0.05
    return saved(nlp, tmp_path_factory.mktemp("any")), cats(nlp)


def fusing(source, folder):
    """A pipeline whose one member is the folder's textcat, by path or as a component."""
    nlp = spacy.load(folder) if source == "component" else spacy.blank("en")
    member = {source: "textcat" if source == "component" else str(folder)}
    nlp.add_pipe("causal_fusion", config={"members": {"own": member}, "unit": "doc"})
    return nlp


by_both = pytest.mark.parametrize("source", ["path", "component"])


def test_the_head_is_a_linear_layer_on_the_first_token(textcat):
    model = textcat.get_pipe("textcat").model
    encoder, output = model.get_ref("encoder"), model.get_ref("output_layer")
    pieces = encoder.tokenizer(TEXTS[2], return_tensors="pt")
    assert pieces["input_ids"][0, 0] == encoder.tokenizer.bos_token_id
    first = encoder.transformer.eval()(**pieces).last_hidden_state[0, 0].detach().numpy()
    odds = np.exp(output.get_param("W") @ first + output.get_param("b"))
    assert cats(textcat, TEXTS[2:3]) == same([odds[0] / odds.sum()])


def test_training_fits_the_encoder_but_not_its_word_embeddings(tiny_encoder):
    nlp = first_token_textcat(tiny_encoder)
    transformer = nlp.get_pipe("textcat").model.get_ref("encoder").transformer
    before = {name: value.clone() for name, value in transformer.state_dict().items()}
    optimizer = Adam(0.002)
    for _ in range(40):
        nlp.update(examples(nlp), sgd=optimizer)
    assert [p > 0.5 for p in cats(nlp)] == [True, False] * 4
    kept = {name for name, value in transformer.state_dict().items() if value.equal(before[name])}
    assert "embeddings.word_embeddings.weight" in kept
    assert "encoder.layer.0.intermediate.dense.weight" not in kept


def test_a_checkpoint_like_the_twitter_one_loads_whole(textcat, other_encoder, tmp_path):
    nlp = spacy.load(saved(first_token_textcat(other_encoder), tmp_path))
    ours, theirs = (n.get_pipe("textcat").model.get_ref("encoder") for n in (nlp, textcat))
    assert ours.tokenizer(TEXTS)["input_ids"] == theirs.tokenizer(TEXTS)["input_ids"]
    assert ours.tokenizer.model_max_length == 48
    published = torch.load(other_encoder / "pytorch_model.bin")
    for name, value in ours.transformer.state_dict().items():
        assert name.startswith("pooler.") or value.equal(published[f"roberta.{name}"])


@pytest.mark.parametrize("lost", [["pytorch_model.bin"], ["vocab.json", "merges.txt"]])
def test_an_incomplete_encoder_is_named(other_encoder, tmp_path, lost):
    partial = shutil.copytree(other_encoder, tmp_path / "partial", ignore=lambda *_: lost)
    with pytest.raises(ModelError, match=r"encoder '.*partial'"):
        first_token_textcat(partial)


@by_both
def test_a_member_keeps_its_score_beside_another_transformer(any_textcat, other_encoder, source):
    folder, own = any_textcat
    nlp = fusing(source, folder)
    add_transformer(nlp, "other", other_encoder, before="causal_fusion").initialize(
        lambda: examples(nlp), nlp=nlp
    )
    assert probabilities(nlp) == same(own)


def test_two_textcats_keep_their_own_scores_and_the_docs_cats(textcat, folder, other_encoder):
    nlp = add_textcat(spacy.load(folder), "second", other_encoder, seed=1)
    first, second = cats(textcat), cats(nlp)
    members = {"a": {"component": "textcat", "weight": 3}, "b": {"component": "second"}}
    nlp.add_pipe("causal_fusion", config={"members": members, "unit": "doc"})
    assert first != same(second)
    assert probabilities(nlp, member="a") == same(first)
    assert probabilities(nlp) == same(0.75 * np.array(first) + 0.25 * np.array(second))
    assert cats(nlp) == same(second)


def test_a_disabled_textcat_is_still_a_member(any_textcat):
    folder, own = any_textcat
    nlp = spacy.load(folder, disable=["textcat"])
    nlp.add_pipe("causal_fusion", config={"members": {"own": {"component": "textcat"}}})
    assert probabilities(nlp) == same(own)
    assert nlp(TEXTS[0]).cats == {}


@by_both
def test_a_saved_pipeline_needs_no_original_folder(any_textcat, source, tmp_path):
    folder, own = any_textcat
    original = shutil.copytree(folder, tmp_path / "original")
    fusing(source, original).to_disk(tmp_path / "saved")
    shutil.rmtree(original)
    assert probabilities(spacy.load(tmp_path / "saved")) == same(own)


@by_both
def test_pickle(textcat, folder, source):
    nlp = fusing(source, folder)
    nlp(TEXTS[0])
    assert probabilities(pickle.loads(pickle.dumps(nlp))) == same(cats(textcat))


TWO_PROCESSES = """
import multiprocessing, sys, time
import numpy, spacy, torch
from textcats import probabilities

folder, method = sys.argv[1:]
multiprocessing.set_start_method(method)
nlp = spacy.load(folder)
members = {"a": {"component": "textcat"}, "b": {"path": folder}}
nlp.add_pipe("causal_fusion", config={"members": members, "threads": 2})
alone = probabilities(nlp)
torch.ones(1_000_000).exp()  # The tiny encoder alone may not start torch's threads.
time.sleep(2)
assert numpy.allclose(probabilities(nlp, n_process=2, batch_size=4), alone, atol=1e-4)
"""


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_two_processes_after_the_parent_has_used_torch(folder, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"This system has no {method}")
    command = [sys.executable, "-c", TWO_PROCESSES, folder, method]
    subprocess.run(command, cwd=Path(__file__).parent, check=True, timeout=600)


@by_both
def test_a_long_sentence_gets_the_score_of_its_best_window(textcat, folder, source):
    words = " ".join(TEXTS * 9).split()
    text = " ".join([*words, "so", "prices", "rose"])
    nlp = fusing(source, folder)
    member = nlp.get_pipe("causal_fusion").fusion.members["own"]
    windows = member._windows(nlp.make_doc(text)[:])
    assert text.startswith(windows[0])
    assert windows[-1].endswith("so prices rose")
    assert max(map(len, member.encoder.tokenizer(windows)["input_ids"])) <= 48
    assert probabilities(nlp, [text]) == same([max(cats(textcat, windows))])


@by_both
def test_empty_docs_and_huge_tokens_harm_no_neighbour(textcat, folder, source):
    texts = [
        "",
        TEXTS[0],
        " \n",
        "x" * 600,
        "The bridge closed because\r\nthe river rose overnight.",
    ]
    empty, first, blank, _, wrapped = probabilities(fusing(source, folder), texts)
    assert empty == blank == 0
    assert [first, wrapped] == same(cats(textcat, [TEXTS[0], TEXTS[2]]))


def test_the_label_is_checked_and_may_be_named(tiny_encoder, make_nlp, tmp_path):
    nlp = first_token_textcat(tiny_encoder, labels=("no", "yes"))
    member = {"path": str(saved(nlp, tmp_path))}
    with pytest.raises(SettingError, match=r"no label 'CAUSAL'.*\['no', 'yes'\]"):
        make_nlp(members={"own": member})(TEXTS[0])
    named = make_nlp(members={"own": member | {"label": "yes"}})
    assert probabilities(named) == same(cats(nlp, label="yes"))


@pytest.mark.parametrize("any_textcat", ["transformer listener", "tok2vec listener"], indirect=True)
def test_a_listener_without_its_encoder_is_refused(any_textcat):
    nlp = spacy.blank("en")
    nlp.add_pipe("textcat", source=spacy.load(any_textcat[0]))
    fusion = nlp.add_pipe("causal_fusion", config={"members": {"own": {"component": "textcat"}}})
    with pytest.raises(SettingError, match="listens to an encoder"):
        fusion(nlp.make_doc(TEXTS[0]))


def test_a_missing_textcat_is_refused(make_nlp, tmp_path):
    with pytest.raises(SettingError, match="no textcat named 'gone'"):
        make_nlp(members={"own": {"component": "gone"}})(TEXTS[0])
    with pytest.raises(ModelError, match="has no textcat"):
        make_nlp(members={"own": {"path": str(saved(spacy.blank("en"), tmp_path))}})(TEXTS[0])


def test_a_damaged_textcat_is_refused(folder, make_nlp, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "textcat/model").write_bytes((folder / "textcat/model").read_bytes()[:1000])
    with pytest.raises(ModelError, match="missing or damaged"):
        make_nlp(members={"own": {"path": str(copy)}})(TEXTS[0])

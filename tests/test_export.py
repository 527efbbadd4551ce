import subprocess
import sys

import numpy as np
import pytest
import spacy
from textcats import (
    LABELS,
    TEXTS,
    cats,
    first_token_textcat,
    listening_textcat,
    probabilities,
    saved,
)
from typer.testing import CliRunner

from spacy_causal.cli import app
from spacy_causal.errors import ModelError, SettingError
from spacy_causal.manifest import Manifest
from spacy_causal.members.textcat import TextcatMember

torch = pytest.importorskip("torch")
INT8_GAP = 0.08


def export(pipeline, output, *options):
    arguments = ["export", str(pipeline), "-o", str(output), *options]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return output


@pytest.fixture(scope="module")
def textcat(tiny_encoder, tmp_path_factory):
    return saved(first_token_textcat(tiny_encoder), tmp_path_factory.mktemp("textcat"))


@pytest.fixture(scope="module")
def opened(make_nlp):
    return lambda folder: make_nlp(members={"exported": {"path": str(folder)}})


@pytest.fixture(scope="module")
def fusion(textcat, tiny_encoder, tmp_path_factory):
    """A pipeline with a member of each source, and its export."""
    folder = tmp_path_factory.mktemp("fusion")
    nlp = first_token_textcat(tiny_encoder, labels=("no", "yes"), seed=1)
    members = {
        "own": {"component": "textcat", "label": "yes", "weight": 3},
        "saved": {"path": str(textcat), "weight": 2},
        "news": {"bundled": "news"},
    }
    nlp.add_pipe("causal_fusion", config={"members": members, "threshold": 0.1})
    return nlp, export(saved(nlp, folder / "pipeline"), folder / "exported")


@pytest.mark.parametrize("labels", [LABELS, LABELS[::-1]])
def test_before_rounding_the_network_is_the_textcat(tiny_encoder, labels):
    from spacy_causal.training.export import compile_textcat

    nlp = first_token_textcat(tiny_encoder, labels=labels)
    network = compile_textcat(TextcatMember(nlp, "textcat", None))
    rows = (torch.tensor([network.tokenizer.encode(text).ids]) for text in TEXTS)
    found = [network("causal", row, row >= 0).exists[0, 0].sigmoid().item() for row in rows]
    assert found == pytest.approx(cats(nlp), abs=1e-4)


def test_a_lone_textcat(textcat, opened, tmp_path):
    expected = cats(spacy.load(textcat))
    assert np.ptp(expected) > 6 * INT8_GAP
    nlp = opened(export(textcat, tmp_path / "new/model"))
    assert probabilities(nlp) == pytest.approx(expected, abs=INT8_GAP)
    assert Manifest.read(tmp_path / "new/model/members/0").heads["causal"].window == 48
    assert 0 < nlp("rain " * 600)._.causal.probability < 1


def test_a_lone_textcat_with_its_own_label(tiny_encoder, opened, tmp_path):
    nlp = first_token_textcat(tiny_encoder, labels=("no", "yes"))
    with pytest.raises(SettingError, match="no label 'CAUSAL'"):
        export(saved(nlp, tmp_path / "in"), tmp_path / "out")
    found = probabilities(opened(export(tmp_path / "in", tmp_path / "out", "--label", "yes")))
    assert found == pytest.approx(cats(nlp, label="yes"), abs=INT8_GAP)


def test_a_fusion_keeps_its_weights_threshold_and_relations(fusion, opened):
    original, folder = fusion
    manifest = Manifest.read(folder)
    assert (manifest.kind, manifest.threshold) == ("fusion", 0.1)
    assert manifest.members == {"own": 3, "saved": 2, "news": 1}
    nlp = opened(folder)
    assert probabilities(nlp) == pytest.approx(probabilities(original), abs=INT8_GAP)
    found, expected = (n(TEXTS[2])._.causal.to_dict()["relations"] for n in (nlp, original))
    assert found == expected != []


# `spacy.blank` would load the entry points of spacy-transformers, which need torch.
WITHOUT_TORCH = """
import sys
sys.modules.update(torch=None, transformers=None, spacy_transformers=None)
import spacy
from spacy_causal.component import CausalFusion

fusion = CausalFusion(None, members={"exported": {"path": sys.argv[1]}})
doc = spacy.tokens.Doc(spacy.Vocab(), ["He", "left", "."], [True, False, False])
print(fusion.predict([doc])[0][0][1].probability)
"""


def test_an_export_runs_without_torch(fusion, opened):
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH, fusion[1]])
    assert [float(output)] == probabilities(opened(fusion[1]), ["He left."])


@pytest.mark.parametrize("kind", ["listener", "three labels", "distilbert"])
def test_a_textcat_that_cannot_be_compiled_is_named(kind, tiny_encoder, tmp_path):
    if kind == "distilbert":
        from transformers import AutoTokenizer, DistilBertConfig, DistilBertModel

        AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path / "encoder")
        config = DistilBertConfig(vocab_size=1500, dim=8, n_layers=1, n_heads=1, hidden_dim=8)
        DistilBertModel(config).save_pretrained(tmp_path / "encoder")
        nlp = first_token_textcat(tmp_path / "encoder")
    elif kind == "listener":
        nlp = listening_textcat(tiny_encoder)
    else:
        nlp = first_token_textcat(tiny_encoder, labels=(*LABELS, "DENIED"))
    with pytest.raises(ModelError, match=r"member 'textcat'\. The int8 engine runs"):
        export(saved(nlp, tmp_path / "in"), tmp_path / "outputs/out")
    assert list((tmp_path / "outputs").iterdir()) == []


def test_nothing_is_overwritten(textcat, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for output in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(SettingError, match="already exists"):
            export(textcat, output)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_what_is_not_a_trained_pipeline_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no spaCy pipeline"):
        export(tmp_path / "gone", tmp_path / "out")
    with pytest.raises(ModelError, match="has no textcat"):
        export(saved(spacy.blank("en"), tmp_path / "blank"), tmp_path / "out")

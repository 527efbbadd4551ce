import random
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel

from spacy_causal.corpora.markup import parse_tagged
from spacy_causal.corpora.published import read_rated, read_tagged
from spacy_causal.errors import InputError
from spacy_causal.fusion import sigmoid
from spacy_causal.manifest import BUNDLED, Head
from spacy_causal.members.engine import Engine, Request
from spacy_causal.members.folder import read_folder
from spacy_causal.members.protocol import Hardware
from spacy_causal.training import weights
from spacy_causal.training.augment import squeeze, vary
from spacy_causal.training.calibration import LOST_BY_AN_EXIT, fit_exits, platt
from spacy_causal.training.joint import Recipe, Source, logits, train
from spacy_causal.training.loop import fit
from spacy_causal.training.network import as_bert, new_network

SENTENCES = Path(__file__).parents[1] / "assets/sentences"


@pytest.mark.parametrize("path", sorted(SENTENCES.glob("*.txt")), ids=lambda path: path.stem)
def test_the_written_sentences_are_well_formed(path):
    for passage in read_tagged(path):
        assert passage.text.strip() and "<" not in passage.text.replace("< ", "")
        assert all(c[1] <= e[0] or e[1] <= c[0] for c, e, _ in passage.links), passage.text


@pytest.mark.parametrize("path", sorted(SENTENCES.parent.glob("rated/*")), ids=lambda p: p.stem)
def test_the_rated_sentences_are_well_formed(path):
    for passage in read_rated(path):
        assert passage.text.strip() and 0 < passage.label < 1, passage.text


def test_half_a_relation_is_refused():
    with pytest.raises(InputError, match="cause and an effect"):
        parse_tagged(["<c>Rain</c> fell."])


@given(st.integers(0, 100))
def test_rewriting_keeps_links_on_their_words(seed):
    tagged = "  `` <e>We did n't  go</e> , '' <s>as</s> <c>the 3 - day fair ( Pune ) was off</c> ."
    passage = vary(squeeze(parse_tagged([tagged])), random.Random(seed))
    found = [passage.text[start:end] for start, end in passage.links[0]]
    assert found in (
        ["the 3 - day fair ( Pune ) was off", "We did n't go", "as"],
        ["the 3-day fair (Pune) was off", "We didn't go", "as"],
    )


def test_roberta_as_bert_is_the_same_function(tiny_encoder):
    roberta = AutoModel.from_pretrained(tiny_encoder).eval()
    pieces = torch.tensor([[0, 40, 300, 7, 2]])
    torch.testing.assert_close(as_bert(roberta).eval()(pieces)[0], roberta(pieces)[0])


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.03)])
@pytest.mark.parametrize("relations", [True, False])
def test_the_engine_agrees_with_torch(int8, tolerance, relations):
    """Without int8, this is the graph that a GPU runs."""
    texts = [passage.text for passage in read_tagged(SENTENCES / "newswire.txt")[:16]]
    _, encoder, arrays, tokenizer = read_folder(BUNDLED)
    engine = Engine(encoder, arrays, "news", Head(relations=relations), Hardware(), int8)
    requests = (Request(tokenizer.encode(text).ids, 0, text) for text in texts)
    found = {request.origin: reading.probability for request, reading in engine.read(requests)}
    expected = sigmoid(logits(weights.load(BUNDLED)[0], "news", texts, 128)[:, -1])
    assert np.abs(expected - [found[text] for text in texts]).mean() < tolerance


def test_a_network_learns_verdicts_and_spans_and_keeps_them_in_int8(
    tiny_encoder, make_nlp, tmp_path
):
    lines = ["<c>Rain</c> <s>caused</s> <e>the flood</e>.", "The bus is red."]
    network = new_network(str(tiny_encoder), ["toy"])
    passages = [parse_tagged([line]) for line in lines] * 4
    train(network, [Source("toy", passages)], Recipe(60, rate=3e-3, head_rate=1e-2))
    weights.save(network, tmp_path, {"toy": Head()}, {})
    doc = make_nlp(members={"toy": {"path": str(tmp_path)}})(
        "Rain caused the flood. The bus is red."
    )
    (relation,) = doc._.causal.relations
    assert [str(span) for span in vars(relation).values()] == ["Rain", "the flood", "caused"]


def test_a_stopped_run_carries_on_to_the_same_weights(tmp_path):
    def run(checkpoint, stop_after=None, name="", rate=0.1):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1))
        fit(
            network,
            [list(torch.randn(5, 8, 4))] * 3,
            lambda batch: network(batch).square().mean(),
            [{"params": list(network.parameters()), "lr": rate}],
            after_epoch=lambda epoch: epoch == stop_after,
            checkpoint=checkpoint,
            run=name,
        )
        return network[1].weight

    stopped = run(tmp_path / "checkpoint", stop_after=1)
    assert not torch.equal(stopped, run(None))
    assert torch.equal(run(tmp_path / "checkpoint"), run(None))
    assert torch.equal(run(tmp_path / "checkpoint", name="other", rate=0.2), run(None, rate=0.2))


def test_a_checkpoint_is_carried_on_only_from_the_same_start(tiny_encoder, tmp_path, caplog):
    def carries_on(origin):
        caplog.clear()
        sources = [Source("toy", [parse_tagged(["The bus is red."])])]
        network = new_network(str(tiny_encoder), ["toy"])
        train(network, sources, Recipe(1, rate=1e-3), tmp_path / "checkpoint", origin)
        return "Carrying on" in caplog.text

    caplog.set_level("INFO", "spacy_causal")
    assert [carries_on(origin) for origin in ("a", "a", "b")] == [False, True, False]
    # Checkpoints of format 1 hold a digest of this text.
    fields = "epochs=1, rate=0.1, head_rate=0.0005, batch_size=16, window=192, seed=0"
    assert repr(Recipe(1, rate=0.1)) == f"Recipe({fields})"


def test_calibration_recovers_scale_and_shift():
    found = np.linspace(-6, 6, 2000)
    calibration = platt(found, sigmoid(0.5 * found - 1))
    assert (calibration.scale, calibration.shift) == pytest.approx((0.5, -1), abs=0.01)


def test_exits_skip_many_passages_and_lose_few_claims():
    rng = np.random.default_rng(0)
    final = rng.normal(-1, 4, 20_000)
    early = final[:, None] + rng.normal(0, [3, 1], (len(final), 2))
    exits = fit_exits([1, 2], early, sigmoid(final), 0.5)
    gone = np.any(
        [sigmoid(x * e.scale + e.shift) < e.below for e, x in zip(exits, early.T, strict=True)], 0
    )
    assert gone.mean() > 0.3
    assert gone[final >= 0].mean() <= 2.2 * LOST_BY_AN_EXIT
    assert fit_exits([1, 2], early[:50], sigmoid(final[:50]), 0.5) == []

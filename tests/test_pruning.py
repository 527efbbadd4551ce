import copy
from pathlib import Path

import numpy as np
import pytest
import torch

from spacy_causal.corpora.published import read_tagged
from spacy_causal.fusion import sigmoid
from spacy_causal.manifest import BUNDLED, Head, Manifest
from spacy_causal.records import Passage
from spacy_causal.training import weights
from spacy_causal.training.joint import Recipe, Source, logits, train
from spacy_causal.training.network import new_network
from spacy_causal.training.pruning import prune


@pytest.fixture(scope="module")
def texts():
    path = Path(__file__).parents[1] / "assets/sentences/newswire.txt"
    return [passage.text for passage in read_tagged(path)[:60]]


def test_units_that_repeat_others_go_at_no_cost(tiny_encoder, texts):
    network = new_network(str(tiny_encoder), ["toy"]).eval()
    config = network.bert.config
    half = config.intermediate_size // 2
    with torch.no_grad():
        for layer in network.bert.encoder.layer:
            layer.output.dense.weight.mul_(50)
            for values in layer.intermediate.dense.parameters():
                values[1::2] = values[::2]
    pieces = torch.tensor([network.tokenizer.encode(texts[-1]).ids])
    before = network.bert(pieces)[0]
    prune(network, texts[:-1], config.num_attention_heads, [half, half])
    assert network.bert.encoder.layer[0].output.dense.in_features == half
    torch.testing.assert_close(network.bert(pieces)[0], before, atol=0.05, rtol=0)


def test_a_pruned_model_runs_on_the_engine_and_opens_for_training(make_nlp, texts, tmp_path):
    network, manifest = weights.load(BUNDLED)
    heads = manifest.encoder.attention_heads - 1
    units = [layer.output.dense.in_features - 32 for layer in network.bert.encoder.layer]
    unseen = texts[40:]
    before = sigmoid(logits(network, "news", unseen, 128)[:, -1])
    prune(network, texts[:40], heads, units)
    weights.save(network, tmp_path, {"news": Head()}, {})
    assert Manifest.read(tmp_path).encoder.attention_heads == heads
    nlp = make_nlp(members={"pruned": {"path": str(tmp_path)}}, unit="doc")
    on_engine = np.array([doc._.causal.probability for doc in nlp.pipe(unseen)])
    reopened = sigmoid(logits(weights.load(tmp_path)[0], "news", unseen, 128)[:, -1])
    assert np.abs(on_engine - reopened).mean() < 0.02
    assert np.abs(on_engine - before).mean() < 0.1


def test_a_pruned_network_learns_back_its_guides_states_and_pointers(tiny_encoder, texts):
    guide = new_network(str(tiny_encoder), ["toy"]).eval()
    before = copy.deepcopy(guide.state_dict())
    pieces = torch.tensor([guide.tokenizer.encode(texts[-1]).ids])

    def distances(with_guide):
        network = copy.deepcopy(guide)
        prune(network, texts[:-1], 1, [8, 16])
        network.freeze(0)
        sources = [Source("toy", [Passage(text, 0.5) for text in texts[:-1]])]
        train(network, sources, Recipe(10, rate=3e-3), guide=guide if with_guide else None)
        ours, theirs = (each("toy", pieces, pieces >= 0) for each in (network, guide))
        pairs = [(ours.layers[-1], theirs.layers[-1]), (ours.pointers, theirs.pointers)]
        return np.array([torch.dist(*pair).item() for pair in pairs])

    assert (distances(True) < 0.8 * distances(False)).all()
    torch.testing.assert_close(guide.state_dict(), before)

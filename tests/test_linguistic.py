"""The SVD, the frozen encoder and the dense layers."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from spacy_causal.errors import InputError, ModelError, SettingError
from spacy_causal.members.linguistic import causal_probabilities
from spacy_causal.members.linguistic_inputs import FrozenEncoder
from spacy_causal.training.linguistic import Recipe, fit_classifier, fit_projection, oversampled


def test_the_projection_is_the_truncated_svd_of_the_common_features():
    dense = np.random.default_rng(0).integers(0, 3, (40, 8)).astype(float)
    passages = [dict(zip("abcdefgh", row, strict=True)) for row in dense]
    passages[0]["rare"] = 1
    projection = fit_projection(passages, 3)
    left, values, _ = np.linalg.svd(dense)
    assert abs(projection(passages)) == pytest.approx(abs(left[:, :3] * values[:3]), abs=1e-3)
    assert not projection([{"rare": 1, "unseen": 1}, {}]).any()
    assert fit_projection(passages, 2000).matrix.shape == (8, 8)


@given(st.lists(st.booleans()))
def test_oversampling_keeps_every_row_and_balances_the_classes(others):
    labels = np.array([True, *others])
    rows = oversampled(labels, np.random.default_rng(5050))
    assert set(rows) == set(range(len(labels)))
    assert (~labels[rows]).sum() == (~labels).sum()
    assert labels[rows].sum() == max(labels.sum(), (~labels).sum())


def test_the_classifier_learns_and_keeps_its_best_epoch(caplog):
    inputs = np.random.default_rng(0).normal(size=(600, 4)).astype(np.float32)
    labels = inputs[:, 0] > 1
    train, validation = (inputs[:400], labels[:400]), (inputs[400:], labels[400:])
    recipe = Recipe(width=32, rate=0.02, epochs=50)
    with caplog.at_level("INFO", "spacy_causal"):
        weights, epoch = fit_classifier(train, validation, recipe)
    assert caplog.text.count("validation accuracy") == epoch + recipe.patience
    assert ((causal_probabilities(weights, validation[0]) >= 0.5) == validation[1]).mean() > 0.9
    stopped, _ = fit_classifier(train, validation, Recipe(width=32, rate=0.02, epochs=epoch))
    assert all((weights[name] == stopped[name]).all() for name in weights)


def test_what_cannot_train_is_refused():
    one_class = np.zeros((4, 2), np.float32), np.zeros(4, bool)
    with pytest.raises(InputError, match="causal passages"):
        fit_classifier(one_class, one_class, Recipe())
    with pytest.raises(SettingError, match="dropout"):
        Recipe(dropout=1)


def test_the_vector_is_the_first_tokens_whatever_the_batch(tiny_encoder, tmp_path):
    texts = ["It rained all day. " * 200, "Prices rose because supply fell.", "No.", ""]
    encoder = FrozenEncoder(tiny_encoder)
    vectors = encoder(texts)
    assert vectors == pytest.approx(np.vstack([encoder([text]) for text in texts]), abs=1e-5)
    batch = AutoTokenizer.from_pretrained(tiny_encoder)(texts[1], return_tensors="pt")
    with torch.no_grad():
        expected = AutoModel.from_pretrained(tiny_encoder)(**batch).last_hidden_state[0, 0]
    assert vectors[1] == pytest.approx(expected.numpy(), abs=1e-5)
    assert not np.allclose(vectors[0], encoder([texts[0] + "So the roads flooded."]), atol=1e-5)
    with pytest.raises(ModelError, match="cannot be opened"):
        FrozenEncoder(tmp_path)

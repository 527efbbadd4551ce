import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some tests import onnxruntime themselves.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def make_nlp():
    def make(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("causal_fusion", config=config)
        return nlp

    return make


@pytest.fixture(scope="session")
def nlp(make_nlp):
    """The default pipeline. Tests must not change it."""
    return make_nlp()


@pytest.fixture(scope="session")
def data():
    """The folder of published corpora, for tests marked `corpus`."""
    return Path(os.environ["SPACY_CAUSAL_DATA"])


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a randomly initialised two-layer RoBERTa and its tokenizer."""
    import torch
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    blank = RobertaTokenizer(vocab={piece: i for i, piece in enumerate(specials)}, merges=[])
    lines = (Path(__file__).parents[1] / "assets/sentences/everyday.txt").read_text("utf-8")
    tokenizer = blank.train_new_from_iterator(lines.splitlines(), 1500, show_progress=False)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=258,
        type_vocab_size=1,
        initializer_range=0.1,
    )
    RobertaModel(config).save_pretrained(folder)
    return folder

"""Constituency features, from real benepar parsers."""

import shutil
import string

import nltk
import pytest
import spacy
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from linguistics import english, needs_english, write_lexicons, write_treebank
from nltk import Tree
from transformers import BertConfig, BertModel, BertTokenizer, T5Config, T5Model, T5Tokenizer

from spacy_causal.errors import InputError, ModelError
from spacy_causal.features.benepar_files import build_network, open_network, save_network
from spacy_causal.features.parser import MOST_WORDS, Parser, Word
from spacy_causal.training.parser import train_parser
from spacy_causal.training.parser_treebank import bracket_f1, read_trees

TEXT = "prices rose because sales fell."
LETTERS = string.ascii_letters + string.digits + string.punctuation


@pytest.fixture(scope="module")
def lexicons(tmp_path_factory):
    return write_lexicons(tmp_path_factory.mktemp("lexicons"))


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    return list(read_trees(write_treebank(tmp_path_factory.mktemp("treebank"))))


@pytest.fixture(scope="module")
def trained(trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    words = sorted({word for tree in trees for word in tree.leaves()} | set(LETTERS))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"##{c}" for c in LETTERS)]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(pieces), hidden_size=32, **shape)).save_pretrained(folder)
    return train_parser(trees, str(folder), epochs=10)


@pytest.fixture(scope="module")
def nltk_data(tmp_path_factory):
    """Holds a `benepar_en3` with the published one's architecture and files, but tiny."""
    root = tmp_path_factory.mktemp("nltk_data")
    folder = root / "models/benepar_en3"
    pieces = [(piece, -1.0) for piece in ["<pad>", "</s>", "<unk>", "▁", *LETTERS]]
    T5Tokenizer(vocab=pieces, extra_ids=0, model_max_length=512).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    T5Model(T5Config(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    rates = ("morpho_emb", "relu", "residual", "attention")
    hparams = {
        **shape,
        **{f"{name}_dropout": 0.1 for name in rates},
        **dict.fromkeys(["use_pretrained", "use_encoder", "predict_tags"], True),
        **{"use_chars_lstm": False, "force_root_constituent": True, "tag_loss_scale": 5.0},
        **{"d_label_hidden": 8, "d_tag_hidden": 8, "encoder_max_len": 512},
        "pretrained_model": str(folder),
    }
    labels = {"": 0, "NP": 1, "S": 2, "S::VP": 3}
    network = build_network(hparams, tag_vocab={"UNK": 0}, label_vocab=labels, char_vocab=None)
    network.pretrained_model.config.benepar = network.config
    network.pretrained_model.config.save_pretrained(folder)
    torch.save(network.state_dict(), folder / "benepar_model.bin")
    (folder / "model.safetensors").unlink()
    return root


@pytest.fixture(scope="module")
def t5(nltk_data):
    return Parser(*open_network(str(nltk_data / "models/benepar_en3")))


def test_trees_lose_their_traces_and_function_tags(trees, tmp_path):
    assert trees[0] == Tree.fromstring("(TOP (S (NP (NNS prices)) (VP (VBD rose)) (. .)))")
    with pytest.raises(InputError, match=r"nltk\.downloader"):
        list(read_trees(tmp_path))


def test_the_bracket_score():
    gold = Tree.fromstring("(TOP (S (NP (N a) (N b)) (VP (V c) (PRT (R d))) (. .)))")
    found = Tree.fromstring("(TOP (S (NP (N a)) (N b) (VP (V c) (ADVP (R d)) (. .))))")
    assert bracket_f1([gold], [[gold]]) == 1
    assert bracket_f1([gold], [[found]]) == 3 / 4


@needs_english
def test_a_trained_parser_gives_the_rules_of_its_treebank(trained, lexicons, tmp_path):
    assert trained.about["bracket_f1"] > 0.9
    save_network(trained.network, trained.about, tmp_path)
    nlp = english(lexicons, tmp_path)
    doc = nlp(TEXT + " \n")
    phrases = {"S -> NP VP .", "S -> NP VP", "NP -> NNS", "VP -> VBD SBAR", "SBAR -> IN S"}
    assert phrases | {"VBD -> 'rose'"} <= set(doc._.causal_features["constituency"])
    assert set(doc[3:4]._.causal_features["constituency"]) == {"NP -> NNS", "NNS -> 'sales'"}
    texts = [TEXT, "", " \n", "wages grew.\n\ncosts fell."]
    forked = [doc._.causal_features for doc in nlp.pipe(texts, n_process=2, batch_size=2)]
    assert forked == [nlp(text)._.causal_features for text in texts]


@needs_english
def test_the_default_is_benepar_en3_and_is_saved_with_the_pipeline(nltk_data, lexicons, tmp_path):
    shutil.copytree(nltk_data, tmp_path / "nltk_data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
        nlp = spacy.load("en_core_web_sm")
        nlp.add_pipe("causal_features", config={"lexicons": str(lexicons)})
        features = nlp(TEXT)._.causal_features
    assert "VBD -> 'rose'" in features["constituency"]
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "nltk_data")
    assert not list((tmp_path / "saved").rglob("benepar_model.bin"))
    assert spacy.load(tmp_path / "saved")(TEXT)._.causal_features == features


def test_t5_starts_at_the_decoders_pad_and_stops_at_its_end_token(t5):
    encoded = t5.network.retokenizer(["a", "b"], [True, False])
    assert encoded["input_ids"][-1] == 1
    assert encoded["words_from_tokens"] == [0, 2, 4, 5]


@given(st.lists(st.tuples(st.text(min_size=1, max_size=3), st.booleans()), max_size=4))
@example([("a", False), ("\u200b", True), ("\ufffd", False), ("\u0301", False)])
@example([("x" * 5000, True), ("[SEP]", True), ("</s>", False)])
def test_any_words_are_parsed_in_order(trained, t5, pairs):
    words = [Word(text, space, "NN") for text, space in pairs]
    for parser in (trained, t5):
        leaves = [leaf for tree in parser.parse([words])[0] for leaf in tree.leaves()]
        assert leaves == sorted(set(leaves))
        assert {i for i, w in enumerate(words) if w.text[0] in LETTERS} <= set(leaves)


@pytest.mark.parametrize(("word", "count"), [("a", MOST_WORDS + 1), ("abcdefghijklmno", 40)])
def test_a_long_sentence_is_parsed_in_parts(trained, word, count):
    (parts,) = trained.parse([[Word(word, True, "NN")] * count])
    assert len(parts) == 2
    assert [leaf for part in parts for leaf in part.leaves()] == list(range(count))


def test_a_missing_or_damaged_parser_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"benepar_absent.*benepar\.download"):
        open_network("benepar_absent")
    with pytest.raises(ModelError, match="missing or damaged"):
        open_network(str(tmp_path))

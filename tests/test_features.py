"""The lexical and dependency features, which need no torch."""

import codecs
import pickle
import shutil

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from linguistics import LEXICONS, english, needs_english, write_lexicons
from spacy.tokens import Doc, DocBin

from spacy_causal.errors import FormatVersionError, InputError, MissingExtraError, SettingError
from spacy_causal.features.component import CausalFeatures
from spacy_causal.features.lexicons import Lexicons

pytestmark = needs_english
EXAMPLE = (
    "The New York Times estimates that at least 10,000 people became millionaires just from "
    "plunking a few dollars in the wildly profitable stock."
)
EXAMPLE_TAGS = {"Econ@", "ComForm", "EndsLw", "FormLw", "COM"}
TWO = "Prices rose 4% because supply fell.\n\nThey may climb to $30.  "


@pytest.fixture(scope="module")
def lexicons(tmp_path_factory):
    return write_lexicons(tmp_path_factory.mktemp("lexicons"))


@pytest.fixture(scope="module")
def nlp(lexicons):
    return english(lexicons)


def named(within, prefix):
    lexical = within._.causal_features["lexical"]
    return {n.removeprefix(prefix): v for n, v in lexical.items() if n.startswith(prefix)}


def test_the_papers_worked_example(nlp):
    doc = nlp(EXAMPLE)
    lexical, dependency, constituency = doc._.causal_features.values()
    assert named(doc, "inquirer:") == dict.fromkeys(EXAMPLE_TAGS, 1)
    assert named(doc, "polarity:") == {"positive": 1, "negative": 1, "neutral": 1}
    assert named(doc, "levin:") == {"54.4": 1}
    counts = [lexical[name] for name in ("money", "percent", "cardinal", "modal", "connective")]
    assert counts == [1, 0, 1, 0, 0]
    assert lexical["verb_phrase_length"] == pytest.approx((19 + 13 + 9) / 3)
    assert dependency["VBZ <- nsubj ccomp punct"] == dependency["DT <-"] == 1
    assert constituency == {}


@pytest.mark.corpus
def test_the_published_lexicons(data):
    nlp = english(data / "lexicons")
    assert set(named(nlp(EXAMPLE)[4:5], "inquirer:")) == EXAMPLE_TAGS
    assert named(nlp(EXAMPLE), "polarity:") == {"positive": 2, "negative": 2, "neutral": 0}
    assert list(named(nlp("Prices are high and therefore hard to pay."), "connective:")) == [
        "therefore"
    ]
    lexicons = nlp.get_pipe("causal_features").lexicons
    assert lexicons.levin["estimate"] == ["levin:54.4"]
    assert lexicons.polarity.forms["pervasive"]["adj"] == ["polarity:negative"]
    assert {"because", "consequently", "since"} <= set(lexicons.connectives)
    assert not {"and", "but", "with"} & set(lexicons.connectives)


def test_a_quantity_belongs_to_the_spans_that_hold_all_of_it(nlp):
    doc = nlp("It cost about 30 million dollars.")
    counts = [span._.causal_features["lexical"]["money"] for span in (doc[2:3], doc[3:], doc[2:])]
    assert counts == [0, 0, 1]


def test_sentences_and_other_spans_have_their_own_features(nlp):
    doc = nlp(TWO)
    first, second = (sentence._.causal_features["lexical"] for sentence in doc.sents)
    names = ("percent", "money", "modal", "connective", "levin_pairs", "polarity:negative")
    assert [first[name] for name in names] == [1, 0, 0, 1, 1, 1]
    assert [second[name] for name in names] == [0, 1, 1, 0, 0, 0]
    assert [doc._.causal_features["lexical"][name] for name in names] == [1, 1, 1, 1, 3, 1]
    assert named(doc[:2], "levin:") == {"45.6": 1, "51.1": 1}
    assert named(doc[5:-1], "levin:") == {"45.6": 2, "51.1": 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As a\nresult, we left.", ["as a result"]),
        ("We left because of the rain.", ["because of"]),
        ("We left since it was raining.", ["since"]),
        ("It rained, so we left.", ["so"]),
        ("Profits fell due to the strike.", ["due to"]),
        ("The shop is due to open in May.", []),
        ("I think so.", []),
        ("We have lived here since 2010.", []),
        ("The house is so big and old.", []),
        ("It is hard for him to pay for the house with cash.", []),
    ],
)
def test_connectives(nlp, text, expected):
    assert list(named(nlp(text), "connective:")) == expected


@given(st.lists(st.sampled_from([*TWO.split(), " ", "\n", "\t", "é", "\u200b"]), max_size=12))
def test_a_doc_is_the_sum_of_its_sentences(nlp, words):
    doc = nlp(" ".join(words))
    whole, parts = doc._.causal_features, [s._.causal_features for s in doc.sents]
    assert set(whole["dependency"]) == {rule for part in parts for rule in part["dependency"]}
    assert not any("_SP" in rule for rule in whole["dependency"])
    for name in ("money", "polarity:negative", "levin:45.6"):
        assert whole["lexical"].get(name, 0) == sum(p["lexical"].get(name, 0) for p in parts)


def test_features_survive_storage_and_processes(nlp):
    docs = [nlp(text) for text in (TWO, EXAMPLE, "")]
    expected = [doc._.causal_features for doc in docs]
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    for copies in (
        stored.get_docs(spacy.blank("en").vocab),
        nlp.pipe([doc.text for doc in docs], n_process=2, batch_size=1),
    ):
        assert [doc._.causal_features for doc in copies] == expected
    assert Doc.from_docs(docs[:2])[len(docs[0]) :]._.causal_features == expected[1]


def test_a_doc_that_was_never_read_has_none(nlp):
    doc = nlp.make_doc(TWO)
    assert doc._.causal_features is None
    assert doc[:2]._.causal_features is None


def test_a_saved_pipeline_needs_no_lexicon_folder(nlp, tmp_path):
    fresh = english(write_lexicons(tmp_path / "lexicons"))
    fresh.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "lexicons")
    assert spacy.load(tmp_path / "saved")(TWO)._.causal_features == nlp(TWO)._.causal_features
    component = fresh.get_pipe("causal_features")
    blank = CausalFeatures("copy", tmp_path / "gone", None)
    assert blank.from_bytes(component.to_bytes()).lexicons == component.lexicons
    assert pickle.loads(pickle.dumps(component)).lexicons == component.lexicons
    (tmp_path / "features.json").write_text('{"format": 99, "parser": false}')
    with pytest.raises(FormatVersionError):
        blank.from_disk(tmp_path)


@pytest.mark.parametrize(("part", "word"), [("parser", "dependency parser"), ("ner", "NER")])
def test_a_missing_component_is_named(nlp, part, word):
    with pytest.raises(SettingError, match=f"{word}.*spacy download"):
        nlp(TWO, disable=[part])


@pytest.mark.parametrize("name", LEXICONS)
@pytest.mark.parametrize("content", [None, b"", b"404: Not Found\nTry later\n", b"\xff\xfe"])
def test_a_bad_lexicon_is_named(tmp_path, name, content):
    file = write_lexicons(tmp_path) / name
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*fetch-lexicons"):
        Lexicons.read(tmp_path)


def test_lexicons_saved_on_windows_read_the_same(lexicons, tmp_path):
    for name, text in LEXICONS.items():
        (tmp_path / name).write_bytes(codecs.BOM_UTF8 + "\r\n".join(text.splitlines()).encode())
    assert Lexicons.read(tmp_path) == Lexicons.read(lexicons)


@pytest.fixture
def no_benepar(monkeypatch):
    for module in ("errors", "features.benepar_files", "features.component"):
        monkeypatch.setattr(f"spacy_causal.{module}.find_spec", lambda name: None)


@pytest.mark.parametrize("setting", [None, "auto"])
def test_without_benepar_it_says_so_once(nlp, lexicons, no_benepar, caplog, setting):
    component = CausalFeatures("causal_features", lexicons, setting)
    assert "leaves out" in caplog.text  # Before any process is started.
    for text in (TWO, EXAMPLE):
        assert component(nlp(text))._.causal_features["dependency"]
    assert caplog.text.count("leaves out the constituency features") == 1


def test_a_named_parser_needs_the_extra(nlp, lexicons, no_benepar):
    with pytest.raises(MissingExtraError, match=r"pip install .*linguistic"):
        CausalFeatures("causal_features", lexicons, "benepar_en3")(nlp(TWO))

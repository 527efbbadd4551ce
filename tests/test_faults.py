"""The faults that spaCy components and causal extractors are known for.

The one that needs two transformers is in test_textcat.py.
"""

import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_causal.manifest import BUNDLED

TEXTS = ["Prices rose because supply fell. He left.", "", "The hall is new.", "Rain caused floods."]


def verdicts(docs):
    return [doc._.causal.to_dict() for doc in docs]


def causes(doc):
    return [relation.cause.text for relation in doc._.causal.relations]


def run_python(tmp_path, code):
    script = tmp_path / "script.py"
    script.write_text(code)
    done = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_registration_in_a_fresh_process(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    code = """
import spacy
print(bool(spacy.load("saved")("Rain caused floods.")._.causal))
nlp = spacy.blank("en")
nlp.add_pipe("causal_fusion")
print(bool(nlp("Rain caused floods.")._.causal))
"""
    assert run_python(tmp_path, code) == ["True", "True"]


def test_docbin(nlp):
    docs = list(nlp.pipe(TEXTS))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    assert verdicts(DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)) == verdicts(docs)


def test_pickle(nlp):
    docs = list(nlp.pipe(TEXTS))
    assert verdicts(pickle.loads(pickle.dumps(docs))) == verdicts(docs)
    assert verdicts(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS)) == verdicts(docs)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_after_the_parent_has_idled(tmp_path, method):
    code = f"""
import multiprocessing, time, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy.blank("en")
    nlp.add_pipe("causal_fusion", config={{"threads": 2}})
    expected = [doc._.causal for doc in nlp.pipe({TEXTS!r})]
    time.sleep(3)
    print([doc._.causal for doc in nlp.pipe({TEXTS!r}, n_process=2, batch_size=1)] == expected)
"""
    assert run_python(tmp_path, code) == ["True"]


def test_a_saved_pipeline_is_self_contained(make_nlp, tmp_path):
    original = shutil.copytree(BUNDLED, tmp_path / "original")
    members = {"z/copy": {"path": str(original), "weight": 3}, "money": {"bundled": "finance"}}
    nlp = make_nlp(members=members, threshold=0.3)
    expected = verdicts(nlp.pipe(TEXTS))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(original)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    assert verdicts(loaded.pipe(TEXTS)) == expected
    assert (
        verdicts(make_nlp(members=members, threshold=0.3).from_bytes(nlp.to_bytes()).pipe(TEXTS))
        == expected
    )


def test_an_empty_text_in_a_batch(nlp):
    claim, empty = nlp.pipe(["Rain caused floods.", ""])
    assert claim._.causal == nlp("Rain caused floods.")._.causal
    assert empty._.causal is not None and not empty._.causal


def test_whitespace_is_never_a_claim(make_nlp):
    nlp = make_nlp(threshold=0.0)
    assert [s.text.strip() for s in nlp("Oil fell.\n\n \n\n")._.causal.sentences] == ["Oil fell."]
    assert not nlp(" \n\n ")._.causal


def test_a_huge_token(nlp):
    huge, later = nlp.pipe(["x" * 5000 + ". Rain caused floods.", TEXTS[0]])
    assert [span.text for span in huge._.causal.sentences] == ["Rain caused floods."]
    assert later._.causal == nlp(TEXTS[0])._.causal


@pytest.mark.parametrize(
    "filler",
    ["word ", "the town has a park and a small museum and ", "apples, pears, tin, rope, salt, "],
)
def test_a_claim_at_the_end_of_600_words(nlp, filler):
    start = filler * (600 // len(filler.split()))
    doc = nlp(start + "and the match was cancelled because of heavy rain")
    assert any("rain" in cause for cause in causes(doc))


def test_a_headline(nlp):
    doc = nlp("Storm shuts port\n\nFerries stopped because of high winds.")
    assert [sentence[0].text for sentence in doc.sents] == ["Storm", "Ferries"]


@pytest.mark.parametrize("wrap", ["\n", "\r\n", " \n  "])
def test_a_hard_wrap(nlp, wrap):
    doc = nlp(f"Ferries stopped because of{wrap}high winds in{wrap}Oban.")
    plain = nlp("Ferries stopped because of high winds in Oban.")
    assert len(list(doc.sents)) == 1
    assert doc._.causal.probability == plain._.causal.probability
    assert [" ".join(cause.split()) for cause in causes(doc)] == causes(plain)


def test_an_opening_quote(nlp):
    doc = nlp('He left. "We closed because of the fire," she said.')
    assert [sentence[0].text for sentence in doc.sents] == ["He", '"']


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory in kilobytes")
def test_memory_stays_flat_over_50000_texts(tmp_path):
    code = """
import resource, spacy
nlp = spacy.blank("en")
nlp.add_pipe("causal_fusion")
for count, doc in enumerate(nlp.pipe(f"{n // 250} hit {n % 250}" for n in range(50_000)), 1):
    if count in (10_000, 50_000):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, run_python(tmp_path, code))
    assert late - early < 20_000

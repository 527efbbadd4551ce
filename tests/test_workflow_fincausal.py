"""project.yml's `fincausal` workflow on a tiny corpus, with a real parser and tiny encoders."""

import hashlib
import re
import shutil
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from linguistics import needs_english, write_lexicons, write_treebank
from weasel.cli.run import project_run

from spacy_causal.corpora.published import read_tagged
from spacy_causal.errors import InputError, ModelError
from spacy_causal.members.linguistic_inputs import FrozenEncoder
from spacy_causal.members.protocol import Hardware
from spacy_causal.members.sources import open_folder
from spacy_causal.metrics import classification
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.corpus import Corpus, split
from spacy_causal.workflows.fincausal.inputs import Inputs
from spacy_causal.workflows.fincausal.paper import TABLE_1
from spacy_causal.workflows.fincausal.runs import MEMBER, final
from spacy_causal.workflows.fincausal.tables import search, table

pytestmark = needs_english
ROOT = Path(__file__).parents[1]
LINES = [p for p in read_tagged(ROOT / "assets/sentences/markets.txt") if ";" not in p.text]
TRIAL = [*LINES[:20], LINES[0]._replace(text="", label=0)]
LEAK = TRIAL[0]._replace(text=TRIAL[0].text.upper())
PRACTICE = [*LINES[20:120], LEAK]
WIDTH = 16


def write_data(folder):
    write_lexicons(folder / "lexicons")
    (folder / "fincausal").mkdir()
    for name, passages in {"fincausal": TRIAL, "fincausal2": PRACTICE}.items():
        rows = [f"0194.{i:05}; {p.text}; {p.label:.0f}\n" for i, p in enumerate(passages)]
        stem = folder / f"fincausal/fnp2020-{name}"
        Path(f"{stem}-task1.csv").write_text("".join(["Index; Text; Gold\n", *rows]), "utf-8")
        Path(f"{stem}-task2.csv").write_text("Index; Text; Cause; Effect\n0.1; a b; a; b\n")


def run(folder):
    """`spacy project run fincausal` in this process, which imports torch only once."""

    def in_process(command, **_):
        _, _, module, *arguments = command
        module += ".__main__" if module.endswith("fincausal") else ""
        import_module(module).app(arguments, standalone_mode=False)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("weasel.cli.run.run_command", in_process)
        project_run(folder, "fincausal")


@pytest.fixture(scope="module")
def finished(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write_data(data := folder / "my data")
    project = srsly.read_yaml(ROOT / "project.yml")
    project["assets"] = [
        {
            "dest": f"assets/downloads/{file.relative_to(data).as_posix()}",
            "checksum": hashlib.md5(file.read_bytes()).hexdigest(),
        }
        for file in data.glob("*/*")
    ]
    write_treebank(folder / "my trees")
    shutil.copytree(tiny_encoder, folder / "my encoder")
    project["vars"] |= {"data": "my data", "benepar": "treebank", "treebank": "my trees"}
    project["vars"] |= {"parser_encoder": "my encoder", "bert": "my encoder", "width": WIDTH}
    srsly.write_yaml(folder / "project.yml", project)
    run(folder)
    return folder


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "project"))


def rows_of(page):
    lines = (line for line in Path(page).read_text("utf-8").splitlines() if line.startswith("|"))
    return {first: rest for first, *rest in (line[2:-2].split(" | ") for line in lines)}


def test_the_tables_have_every_row_and_name_the_parser(finished):
    page = finished / "metrics/fincausal/table.md"
    rows = rows_of(page)
    assert {*TABLE_1, "Linguistic + BERT, no oversampling"} <= set(rows)
    assert rows["Floor: all causal, or none"][2] == "0.0000"
    assert rows[TRIAL[6].text.replace("$", r"\$")][0] == "0194.00006"
    assert re.search(
        r"Parser: benepar on my encoder .*bracket F1 [01]\.\d", page.read_text("utf-8")
    )
    assert "`finance` alone" in (finished / "metrics/fincausal/fusion.md").read_text()


def test_trial_is_whole_and_none_of_it_is_trained_on(finished):
    with chdir(finished):
        corpus = Corpus.read()
    assert len(corpus.rows("trial")) == len(TRIAL)
    assert len(corpus.texts) == len(TRIAL) + len(PRACTICE) - 1
    assert LEAK.text not in corpus.texts


def test_the_member_stands_alone_gives_the_tables_answers_and_fuses(project, make_nlp, tmp_path):
    expected = final(Inputs(), WIDTH, 0.1)["trial"]
    row = rows_of("metrics/fincausal/table.md")["Linguistic + BERT"]
    shutil.move(MEMBER, tmp_path / "member")
    for folder in ("assets", "corpus", "training", "my data", "my encoder"):
        shutil.rmtree(folder)
    members = {"linguistic": {"path": str(tmp_path / "member")}, "finance": {"bundled": "finance"}}
    make_nlp(members=members, unit="doc").to_disk(tmp_path / "fusion")
    shutil.rmtree(tmp_path / "member")
    nlp = spacy.load(tmp_path / "fusion")
    for processes in (1, 2):
        docs = nlp.pipe([p.text for p in TRIAL], n_process=processes, batch_size=12)
        found = np.array([doc._.causal.scores["linguistic"] for doc in docs])
        assert found == pytest.approx(expected, abs=1e-4)
    scores = classification([p.label for p in TRIAL], found >= 0.5)
    assert row[:3] == [f"{scores[name]:.4f}" for name in ("weighted_f1", "f1", "mcc")]


def test_a_damaged_member_is_named(project):
    (MEMBER / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"weights\.safetensors is missing or damaged"):
        open_folder(MEMBER, Hardware())


def test_a_second_run_computes_nothing(project, monkeypatch):
    before = Path("metrics/fincausal/table.md").read_bytes()
    for slow in ("training.parser.fit", "training.linguistic.fit", "features.parser.Parser.parse"):
        monkeypatch.setattr(f"spacy_causal.{slow}", None)
    monkeypatch.setattr(FrozenEncoder, "__call__", None)
    run(Path.cwd())
    assert Path("metrics/fincausal/table.md").read_bytes() == before


def test_the_inputs_of_other_passages_are_refused(project):
    split(limit=10)
    with pytest.raises(InputError, match="'features' step again"):
        table(WIDTH)


def test_the_search_names_its_best_pair(project):
    search([8, 16], [0.1, 0.5])
    page = Path("metrics/fincausal/search.md").read_text()
    tried = re.findall(r"^\| (\d+) \| (\S+) \| (\S+)", page, re.M)
    assert len(tried) == 4
    width, dropout, _ = max(tried, key=lambda row: row[2])
    assert f"--vars.width {width} --vars.dropout {dropout}" in page


def test_an_interrupted_stage_carries_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cache, "CHUNK", 2)
    texts, seen = ["ccc", "a", "bb", "a", "dddd"], []

    def lengths(chunk):
        seen.append(chunk)
        if len(seen) == 2:
            raise KeyboardInterrupt
        return list(map(len, chunk))

    with pytest.raises(KeyboardInterrupt):
        cache.cached_by_text("stage", "key", texts, lengths)
    assert cache.cached_by_text("stage", "key", texts, lengths) == [3, 1, 2, 1, 4]
    assert seen == [["a", "bb"], ["ccc", "dddd"], ["ccc", "dddd"]]

import csv
import json
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_causal.batch import documents, pipeline
from spacy_causal.batch.documents import Document
from spacy_causal.batch.scan import scan
from spacy_causal.batch.scanner import Scanner
from spacy_causal.batch.settings import SHAPES, Settings
from spacy_causal.cli import app
from spacy_causal.corpora.tables import read_rows
from spacy_causal.errors import CausalError

ARTICLES = Path(__file__).parents[1] / "examples/articles.jsonl"
CLAIM = "Prices rose because supply fell."


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def scanner():
    return Scanner(Settings(threshold=0), "jsonl", 1)


def corpus(*records):
    Path("in.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return ["in.jsonl"]


def scanned(inputs, output="out.jsonl", **settings):
    scan(inputs, output, Settings(**settings), overwrite=True)
    return list(read_rows(output))


def test_claims_are_those_of_the_component_in_every_format(nlp):
    expected = [
        (row["id"], row["date"], relation.cause.text, relation.effect.start_char)
        for row in read_rows(ARTICLES)
        for relation in nlp(row["text"])._.causal.relations
    ]
    rows = scanned([ARTICLES], keep=("date",))
    assert [(r["id"], r["date"], r["cause"], r["effect_start"]) for r in rows] == expected != []
    assert list(rows[0]) == [*SHAPES["claims"], "date"]
    assert scanned([ARTICLES], "out.parquet", keep=("date",)) == rows
    as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
    assert scanned([ARTICLES], "out.csv", keep=("date",)) == as_text


@given(st.lists(st.sampled_from([CLAIM, " ", "\r\n\r\n", "\0", "😀", "\u2028", "é!", "He left"])))
def test_offsets_point_into_the_text_as_given(scanner, pieces):
    text = "".join(pieces)
    result = scanner([Document(text, {"id": 1}, "in", 1)])
    assert not result.bad
    for row in map(json.loads, result.data.decode().splitlines()):
        assert row["sentence"] == row["sentence"].strip()
        for name in ("sentence", "cause", "effect", "signal"):
            assert row[name] is None or text[row[f"{name}_start"] : row[f"{name}_end"]] == row[name]


def test_sentences_documents_and_units():
    inputs = corpus({"text": f" {CLAIM} He left.\n"}, {"text": ""}, {"text": None, "id": 0})
    rows = scanned(inputs, rows="sentences")
    assert [(r["id"], r["sentence"], r["sentence_start"], r["causal"]) for r in rows] == [
        ("in.jsonl:1", CLAIM, 1, True),
        ("in.jsonl:1", "He left.", 34, False),
    ]
    rows = scanned(inputs, rows="documents")
    assert [(r["id"], r["sentences"], r["causal_sentences"], r["causal"]) for r in rows] == [
        ("in.jsonl:1", 2, 1, True),
        ("in.jsonl:2", 0, 0, False),
        (0, 0, 0, False),
    ]
    assert [r["sentence"] for r in scanned(inputs, unit="doc", rows="sentences")] == [
        f"{CLAIM} He left."
    ]


def test_bad_records_are_logged_counted_and_passed(caplog):
    corpus({"text": 7}, {"text": "\ud83d"}, {"text": CLAIM, "id": "\ud83d"}, {}, {"text": CLAIM})
    result = CliRunner().invoke(app, ["scan", "in.jsonl", "-o", "out.csv"])
    assert result.exit_code == 3
    assert [row["id"] for row in read_rows("out.csv")] == ["in.jsonl:5"]
    logged = Path("out.csv.skipped.log").read_text().splitlines()
    assert [line.split(": ")[0] for line in logged] == [f"in.jsonl:{n}" for n in (1, 2, 3, 4)]
    assert "Skipped in.jsonl:2: " in caplog.text
    assert "Skipped 4 bad records" in caplog.text
    manifest = json.loads(Path("out.csv.manifest.json").read_text())
    assert (manifest["counts"]["bad"], manifest["counts"]["documents"]) == (4, 1)
    assert len(manifest["model"]["sha256"]) == 64
    assert manifest["settings"]["unit"] == "sentence"


def test_a_text_that_the_model_fails_on_costs_only_itself(scanner):
    texts = [CLAIM, "\ud83d", CLAIM]
    result = scanner([Document(text, {"id": n}, "in", n) for n, text in enumerate(texts)])
    assert ([bad.line for bad in result.bad], result.counts["documents"]) == ([1], 2)


def test_formulas_stay_text_and_read_back():
    inputs = corpus({"id": "=1+1", "text": f"@home {CLAIM}", "=note": "-3.5"})
    [row] = scanned(inputs, "out.csv", rows="sentences", keep=("=note",))
    assert (row["id"], row["sentence"], row["=note"]) == ("=1+1", f"@home {CLAIM}", "-3.5")
    header, cells = csv.reader(Path("out.csv").read_text().splitlines())
    assert (header[-1], *cells[:2], cells[-1]) == ("'=note", "'=1+1", f"'@home {CLAIM}", "-3.5")


def test_parquet_keeps_the_types_of_kept_columns():
    kept = {"day": date(2026, 3, 2), "at": datetime(2026, 3, 2, 9, tzinfo=UTC), "words": 2**60}
    table = pa.Table.from_pylist([{"id": 7, "text": CLAIM, "causal": ["a"], **kept}])
    pq.write_table(table, "in.parquet")
    [row] = scanned(["in.parquet"], "out.parquet", rows="documents", keep=("causal", *kept))
    assert row.items() >= {"id": 7, "causal": True, "input_causal": '["a"]', **kept}.items()


def test_no_rows_still_gives_the_columns():
    assert scanned(corpus(), "out.parquet") == []
    assert pq.read_schema("out.parquet").names == list(SHAPES["claims"])


def test_a_pipe_gets_json_lines_and_a_terminal_gets_highlights(capsys, monkeypatch):
    result = CliRunner().invoke(app, ["scan", "-"], input=CLAIM)
    assert (result.exit_code, json.loads(result.stdout)["cause"]) == (0, "supply fell")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    inputs = corpus({"id": "\x1b[2J", "text": CLAIM, "causal": "yes"})
    scan(inputs, settings=Settings(keep=("causal",)))
    shown = capsys.readouterr().out
    assert "\x1b[36m[CAUSE supply fell]\x1b[0m" in shown
    assert "\x1b[2J" not in shown


def test_standard_input_to_a_file():
    CliRunner().invoke(app, ["scan", "-", "-o", "out.csv"], input=f"Text;ID\n{CLAIM};007\n")
    assert [row["id"] for row in read_rows("out.csv")] == ["007"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text_field": "body"}, "Columns found: 'id', 'date', 'outlet', 'text'.*--text-field"),
        ({"keep": ("day",)}, "no column 'day'.*--keep"),
        ({"id_field": "key"}, "no column 'key'.*--id-field"),
        ({"model": "sport"}, "no model folder"),
        ({"threshold": 2}, "0 to 1"),
    ],
)
@pytest.mark.parametrize("output", ["out.csv", None])
def test_a_mistaken_option_leaves_nothing(settings, message, output):
    with pytest.raises(CausalError, match=message):
        scan([ARTICLES], output, Settings(**settings))
    assert not list(Path().iterdir())


def test_workers_and_fresh_vocabularies_give_the_same_bytes(monkeypatch):
    scan([ARTICLES], "one.csv", workers=1)
    monkeypatch.setattr(documents, "CHUNK_RECORDS", 2)
    monkeypatch.setattr(pipeline, "MOST_NEW_STRINGS", 0)
    scan([ARTICLES], "two.csv", workers=2)
    assert json.loads(Path("two.csv.manifest.json").read_text())["engine"]["workers"] == 2
    assert Path("two.csv").read_bytes() == Path("one.csv").read_bytes()


def test_a_long_document_with_a_long_unbroken_run(scanner):
    text = f"{'!?' * 20_000}\n\n{' ' * 1_100_000}\n\n{CLAIM}"
    result = scanner([Document(text, {"id": 1}, "in", 1)])
    assert json.loads(result.data.splitlines()[-1])["sentence_end"] == len(text)


def test_a_saved_pipeline_keeps_its_settings_unless_told_otherwise(make_nlp):
    make_nlp(unit="doc").to_disk("saved")
    inputs = corpus({"text": f"{CLAIM} He left."})
    assert len(scanned(inputs, model="saved", rows="sentences")) == 1
    assert len(scanned(inputs, model="saved", rows="sentences", unit="sentence")) == 2


def test_a_textcats_causal_sentence_is_a_claim_without_spans():
    nlp = spacy.blank("en")
    nlp.add_pipe("textcat_multilabel").add_label("CAUSAL")
    nlp.initialize()
    nlp.to_disk("textcat")
    [row] = scanned(corpus({"text": CLAIM}), model="textcat", threshold=0)
    assert (row["sentence"], row["cause"], row["signal_end"]) == (CLAIM, None, None)

import csv
import errno
import gzip
import io
import json
import os
import tracemalloc
from contextlib import nullcontext
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_causal.corpora import tables
from spacy_causal.corpora.files import list_files
from spacy_causal.corpora.formulas import guard, unguard
from spacy_causal.corpora.rows import RECORD_LIMIT
from spacy_causal.corpora.tables import BadRecord, MissingColumnError, read_records, read_rows
from spacy_causal.errors import InputError

ROWS = [{"id": "007", "text": "Café prices rose, so we left."}, {"id": "8", "text": "It rained."}]
CLEAN = 'id,text\n007,"Café prices rose, so we left."\n8,It rained.\n'
LINES = "".join(f"{json.dumps(row)}\n" for row in ROWS)
SEMICOLONS = "id;text\n007;Café prices rose, so we left.\n8;It rained.\n"


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def outline(path, **options):
    """Each record's line, with its text or None if it is bad."""
    records = read_records(path, ["text"], **options)
    return [(r.line, None if isinstance(r, BadRecord) else r["text"]) for r in records]


SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": f"\ufeff{CLEAN}",
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "spaced.csv": SEMICOLONS.replace(";", "; "),
    "tabs.tsv": SEMICOLONS.replace(";", "\t"),
    "blank.csv": CLEAN.replace("\n", "\n\n,\n"),
    "title.csv": f"Articles, spring\n\n{CLEAN}",
    "close-title.csv": f"Articles, spring\n{CLEAN}",
    "wide-title.csv": f"Articles, Leeds, March 2026\n{CLEAN}",
    "tall-title.csv": f'"Articles\nof spring",\n{CLEAN}',
    "remarks.csv": CLEAN.replace("\n", ",\n").replace("rained.,", "rained.,check this"),
    "joined-bom.csv": CLEAN.replace("8,", "\ufeffid,text\n8,"),
    "note.csv": f"Exported:,Monday\n{CLEAN}",
    "excel-title.csv": f"sep=;\nArticles;\n{SEMICOLONS}",
    "case.CSV": CLEAN.replace("id,text", "ID, Text "),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "joined.csv": CLEAN.replace("8,", "id,text\n8,"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES,
    "bom.jsonl": f"\ufeff{LINES}\n",
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES,
    "array.json": json.dumps(ROWS, indent=2),
    "array.jsonl": json.dumps(ROWS),
    "unnamed-csv": CLEAN,
    "unnamed-json": LINES,
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(save, name):
    assert list(read_rows(save(name, SAVED[name]), ["text"])) == ROWS


@pytest.mark.parametrize("name", ["clean.csv", "spaced.csv", "tabs.tsv", "bom.csv"])
def test_the_header_is_found_with_no_wanted_columns(save, name):
    assert list(read_rows(save(name, SAVED[name]))) == ROWS


@given(st.lists(st.text(st.characters(codec="utf-8")), max_size=5), st.sampled_from(",;\t"))
def test_any_cells_survive_csv(save, texts, separator):
    if separator == "\t":  # A cell of several lines that all hold tabs is ambiguous.
        texts = [text.replace("\t", " ") for text in texts]
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [r["text"] for r in read_rows(save("any.csv", content.getvalue()), ["text"])] == texts


@given(st.lists(st.text('a"\\[]{},\n é'), max_size=5), st.integers(65_500, 65_530))
def test_a_json_array_is_cut_anywhere(save, texts, padding):
    rows = [{"text": text, "more": [{"x": text}]} for text in texts]
    assert list(read_rows(save("any.json", "[" + " " * padding + json.dumps(rows)[1:]))) == rows


@given(st.text("'=+-@ \t1a"))
def test_the_formula_guard_is_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(("=", "+", "@"))


def test_only_a_scans_own_csv_is_unguarded(save):
    assert next(read_rows(save("own.csv", "id,text\n1,'=x\n")))["text"] == "'=x"


def test_lines_count_quoted_breaks_and_bad_rows_cost_only_themselves(save):
    content = 'id,text\n1,"a\r\nb"\n2,c,d\n3\n4,"open\n5,e\n6,"f"\n'
    expected = [(2, "a\r\nb"), (4, None), (5, None), (6, None), (7, "e"), (8, "f")]
    assert outline(save("bad.csv", content)) == expected


def test_a_quote_in_unquoted_tsv_is_text(save):
    path = save("said.tsv", 'id\ttext\n1\t"No," she said.\n2\t"Open\n3\tplain\n')
    assert outline(path) == [(2, '"No," she said.'), (3, '"Open'), (4, "plain")]


def test_a_quotation_over_two_tsv_rows_is_not_taken_for_one_cell(save):
    path = save("two.tsv", 'id\ttext\n1\t"We left.\n2\tIt rained."\n3\t"One.\n\tTwo."\n')
    bad, good = read_records(path, ["text"])
    assert "lines 2 to 3" in bad.problem
    assert good["text"] == "One.\n\tTwo."


def test_a_data_frames_index_does_not_hide_the_header(save):
    rows = read_rows(save("frame.csv", ",id,text\n0,7,a\n1,8,b\n"))
    assert [row["text"] for row in rows] == ["a", "b"]


def test_a_header_may_be_wrapped(save):
    path = save("wrapped.csv", 'id,"Date of\r\nissue",text\r\n1,May,It rained.\r\n')
    [row] = read_rows(path, ["text"])
    assert (row, row.line) == ({"id": "1", "date of issue": "May", "text": "It rained."}, 3)


@pytest.mark.parametrize(
    "content",
    [
        ",kind,body\n0,text,It rained.\n1,video,We left.\n",
        "kind,body\nvideo,\ntext,It rained.\nphoto,We left.\n",
        "kind,body\r\r\ntext,It rained.\r\r\ntext,We left.\r\r\n",
    ],
)
def test_a_cell_that_says_text_is_no_header(save, content):
    with pytest.raises(MissingColumnError, match="'kind', 'body'"):
        outline(save("kinds.csv", content))


@pytest.mark.parametrize("indent", [None, 2])
def test_the_records_of_a_json_array_go_by_their_number(save, indent):
    path = save("numbered.json", json.dumps([{"text": "a"}, 7, {"text": "b"}], indent=indent))
    assert outline(path) == [(1, "a"), (2, None), (3, "b")]
    assert f"line {5 if indent else 1}" in list(read_records(path))[1].problem


def test_a_failing_disk_is_not_taken_for_a_damaged_file(save, monkeypatch):
    class Failing(io.BytesIO):
        def readinto(self, _):
            raise OSError(errno.EIO, os.strerror(errno.EIO))

    monkeypatch.setattr(tables, "open_bytes", lambda _: nullcontext(Failing()))
    with pytest.raises(OSError, match=r"away\.csv"):
        outline(save("away.csv", CLEAN))


def test_linked_folders_are_read_once(tmp_path):
    for name in ("corpus", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    (tmp_path / "corpus/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/round").symlink_to(tmp_path / "corpus")
    assert outline(tmp_path / "corpus") == [(1, "corpus"), (1, "elsewhere")]
    (tmp_path / "corpus/gone.txt").symlink_to(tmp_path / "nowhere")
    with pytest.raises(FileNotFoundError, match=r"gone\.txt"):
        outline(tmp_path / "corpus")


def test_one_column_keeps_its_commas(save):
    assert outline(save("one.csv", 'text\nYes, so\n"No, so"\n')) == [(2, "Yes, so"), (3, "No, so")]


def test_bad_json_lines(save):
    path = save("bad.jsonl", '{"title": "x"}\n{"text": "a"}\n{"text": \n7\n\n{"Text": "b"}\n')
    assert outline(path) == [(1, None), (2, "a"), (3, None), (4, None), (6, "b")]
    with pytest.raises(InputError, match=r"bad\.jsonl:1: the record has no field 'text'"):
        list(read_rows(path, ["text"]))


@pytest.mark.parametrize(
    ("name", "content"),
    [("body.csv", "kind,body\ntext,Hello\n"), ("body.jsonl", '{"kind": "a", "body": "b"}\n')],
)
def test_a_missing_column_names_those_found(save, name, content):
    with pytest.raises(MissingColumnError, match=r"no column 'text'.*'kind', 'body'"):
        list(read_rows(save(name, content), ["text"]))


def test_a_column_may_have_other_names_but_not_stand_twice(save):
    assert (
        next(read_rows(save("gold.csv", "text,Gold\na,1\n"), [("label", "gold")]))["label"] == "1"
    )
    with pytest.raises(InputError, match="more than one column 'text'"):
        list(read_rows(save("twice.csv", "text,Text\na,b\n"), ["text"]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(save, encoding):
    path = save("other.csv", CLEAN.encode(encoding))
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        list(read_rows(path, ["text"]))
    assert list(read_rows(path, ["text"], encoding=encoding)) == ROWS


@pytest.mark.parametrize(
    ("name", "template", "piece"),
    [
        ("big.jsonl", '{"text": "%s"}\n{"text": "next"}\n', "word "),
        ("big.json", '[{"text": "%s"},\n{"text": "next"}]', "word "),
        ("big.csv", 'id,text\n1,"%s"\n2,next\n', "word "),
        ("tall.csv", 'id,text\n1,"%s"\n2,next\n', "word " * 200 + "\n"),
    ],
    ids=["jsonl", "json", "csv", "csv-lines"],
)
def test_a_record_over_the_limit_is_not_held(save, name, template, piece):
    path = save(name, template % (piece * (12 * RECORD_LIMIT // len(piece))))
    tracemalloc.start()
    bad, good = read_records(path, ["text"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert "over the limit" in bad.problem
    assert good["text"] == "next"
    assert peak < 9 * RECORD_LIMIT  # The csv module takes four bytes a character, and doubles.


def test_a_very_long_cell(save):
    text = "word, " * 200_000
    assert outline(save("long.csv", f'id,text\n1,"{text}"\n')) == [(2, text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.jsonl.gz", gzip.compress(LINES.encode() * 5000)[:-40]),
        ("cut.json", json.dumps(ROWS)[:-1]),
        ("cut.parquet", b"PAR1"),
        ("cut.xlsx", b"PK"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_cut_short_is_never_taken_for_whole(save, name, content):
    with pytest.raises(InputError, match="damaged or cut short"):
        list(read_rows(save(name, content), ["text"]))


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Data")
    for row in (["Articles"], [], ["ID", "Text", "Date"], [7, "a", datetime(2026, 3, 2)], [8.0]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    rows = list(read_rows(tmp_path / "a.xlsx", ["text"]))
    assert [list(row.values()) for row in rows] == [["007", "a", "2026-03-02"], ["8", "", ""]]
    assert [row.line for row in rows] == [4, 5]


def test_a_folder_of_parts_and_a_docbin(tmp_path):
    for number, row in enumerate(ROWS):
        pq.write_table(pa.Table.from_pylist([row]), tmp_path / f"part-{number}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert list(read_rows(tmp_path)) == ROWS
    docs = list(spacy.blank("en").pipe(row["text"] for row in ROWS))
    for doc, row in zip(docs, ROWS, strict=True):
        doc.user_data["id"] = row["id"]
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "docs.spacy")
    assert list(read_rows(tmp_path / "docs.spacy")) == ROWS


def test_plain_text_is_one_document_unless_lines_are_asked_for(save):
    path = save("a.txt", "One.\r\n\r\nTwo.\r\n")
    assert outline(path) == [(1, "One.\r\n\r\nTwo.\r\n")]
    assert outline(path, format="lines") == [(1, "One."), (3, "Two.")]


def test_listing_skips_what_is_not_data(tmp_path):
    for name in (
        "b.csv",
        "a/c.txt",
        ".d.csv",
        "e.csv.manifest.json",
        "f.csv.partial/identity.json",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    expected = [tmp_path / "a/c.txt", tmp_path / "b.csv"]
    assert list_files([tmp_path, tmp_path / "b.csv"]) == expected
    assert list_files([f"{tmp_path}/**/*"]) == expected
    with pytest.raises(InputError, match="no file at"):
        list_files([tmp_path / "*.xlsx"])


def test_an_unknown_suffix_is_refused(save):
    with pytest.raises(InputError, match="--format"):
        list(read_rows(save("a.pdf", "%PDF")))


def test_input_with_no_suffix(save):
    prose = "Images, text, and film all rose in price.\nHe left."
    assert outline(save("prose", prose)) == [(1, prose)]
    assert outline(save("broken", '{"text": "a\n{"text": "b"}\n')) == [(1, None), (2, "b")]
    with pytest.raises(MissingColumnError):
        outline(save("table", "id,body\n1,Hello\n"))

"""The command, and what it accepts. The page's behaviour is in test_report_browser.py."""

import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_causal.cli import app
from spacy_causal.errors import InputError, SettingError
from spacy_causal.report import write_report
from spacy_causal.report.results import read_results

ARTICLES = Path(__file__).parents[1] / "examples/articles.jsonl"
CLAIM = {
    "id": "007",
    "sentence": "Rain, rain and rain caused floods.",
    "sentence_start": 10,
    "probability": 0.9,
    "cause": "rain",
    "cause_start": 25,
    "effect": "floods",
    "effect_start": 37,
}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def scanned(output, *options):
    assert run("scan", ARTICLES, "-o", output, "--workers", 1, *options).exit_code == 0
    return output


def saved(folder, *rows):
    path = folder / "claims.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@pytest.mark.parametrize("rows", ["claims", "sentences"])
def test_every_format_of_a_scan_gives_the_same_page(tmp_path, rows):
    pages = set()
    for name in ("out.jsonl", "out.csv", "out.parquet"):
        results = scanned(tmp_path / name, "--rows", rows, "--keep", "date", "--keep", "outlet")
        assert run("report", results, "-o", tmp_path / "page.html", "--overwrite").exit_code == 0
        pages.add((tmp_path / "page.html").read_text("utf-8").replace(name, ""))
    (page,) = pages
    assert f"{rows.capitalize()} over time" in page
    assert "gale-force winds" in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_documents_have_no_report(tmp_path, name):
    with pytest.raises(InputError, match=r"one row for each document.*--rows claims"):
        write_report(scanned(tmp_path / name, "--rows", "documents"), tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()


def test_articles_are_not_a_scan(tmp_path):
    with pytest.raises(InputError, match="spacy-causal scan"):
        write_report(ARTICLES, tmp_path / "page.html")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_scan_that_found_nothing(tmp_path, name):
    articles = saved(tmp_path, {"text": "He left."})
    run("scan", articles, "-o", tmp_path / name, "--workers", 1)
    write_report(tmp_path / name, tmp_path / "page.html", date_field="date")
    assert "No causal claims" in (tmp_path / "page.html").read_text("utf-8")


def test_nothing_is_overwritten_unasked(tmp_path):
    results, page = saved(tmp_path, CLAIM), tmp_path / "page.html"
    page.write_text("mine")
    with pytest.raises(SettingError, match="--overwrite"):
        write_report(results, page)
    with pytest.raises(SettingError, match="also the input"):
        write_report(page, page, format="jsonl", overwrite=True)
    with pytest.raises(SettingError, match=r"page\.html"):
        write_report(results, results, overwrite=True)
    assert page.read_text() == "mine"
    assert json.loads(results.read_text()) == CLAIM


def test_offsets_choose_among_equal_phrases_and_survive_a_data_frame(tmp_path):
    path = tmp_path / "claims.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([CLAIM, (CLAIM | {"cause_start": 25.0}).values()])
    spans = {"cause": (15, 19), "effect": (27, 33), "signal": None}
    assert read_results(path).entries[0].spans == spans
    moved = CLAIM | {"effect_start": 38, "effect": "floods ", "signal": float("nan")}
    assert read_results(saved(tmp_path, moved)).entries[0].spans == spans


@pytest.mark.parametrize(
    "change", [{"probability": "0,9"}, {"probability": 90}, {"probability": None}, {"cause": "sun"}]
)
def test_a_bad_cell_is_named_with_its_row(tmp_path, change):
    with pytest.raises(InputError, match=rf"claims\.jsonl:2: the {next(iter(change))}"):
        read_results(saved(tmp_path, CLAIM, CLAIM | change))


def test_a_large_scan_is_sampled_from_end_to_end_and_says_so(tmp_path, caplog):
    results = saved(tmp_path, *(CLAIM | {"id": number} for number in range(1000)))
    ids = [int(entry.fields["id"]) for entry in read_results(results, 200).entries]
    assert ids == sorted(set(ids))
    assert len(ids) == 200
    assert 80 < sum(number < 500 for number in ids) < 120
    for most, sampled in [(1000, False), (200, True)]:
        write_report(results, page := tmp_path / f"{most}.html", most_rows=most)
        assert ("random sample of" in page.read_text("utf-8")) == sampled
    assert "random sample of 200 of the 1,000 claims" in caplog.text

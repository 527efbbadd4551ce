"""The page in Chromium. Every test also fails on a script error or a request for anything else."""

import codecs
import csv
import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from spacy_causal.cli import app
from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.report import write_report

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def claim(sentence, cause=None, effect=None, signal=None, probability=0.9, **kept):
    row = {"id": "1", "sentence": sentence, "sentence_start": 5, "probability": probability}
    for role, phrase in {"cause": cause, "effect": effect, "signal": signal}.items():
        row |= {role: phrase, f"{role}_start": phrase and 5 + sentence.index(phrase)}
    return row | kept


RAIN = "The rain caused floods and delays."
CLAIMS = [
    claim(RAIN, "The rain", "floods", "caused", 0.99, date="2026-03-01", outlet="Post"),
    claim(RAIN, "The rain", "delays", "caused", 0.99, date="2026-03-01", outlet="Post"),
    claim("😀 Zoë left to eat.", "to eat", "Zoë left", "to", 0.6, id="2", date="2026-03-03"),
    claim("Rain spoiled it.", "Rain", "it", None, 0.8999, id="3", date="2026-03-03", outlet="Sun"),
    claim("Hence!", probability=0.5, id="4", date=None, outlet="Sun"),
    claim(RAIN.upper(), "THE RAIN", "FLOODS", "CAUSED", 1.0, id="5", date="2026-03-02"),
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    context = browser.new_context()
    context.set_default_timeout(120_000)
    page = context.new_page()
    faults, pages = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url in pages or faults.append(request.url))

    def show(rows):
        results, output = tmp_path / "claims.jsonl", tmp_path / f"{len(pages)}.html"
        results.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        write_report(results, output)
        pages.append(output.as_uri())
        page.goto(pages[-1])
        return page

    yield show
    context.close()
    assert not faults


def ids(page):
    return "".join(page.locator('.fields [title="id"]').all_text_contents()).replace("id ", "")


def mark(page, card, answer):
    page.locator(".card").nth(card).get_by_role("button", name=answer, exact=True).click()


def download(page, path):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CSV").click()
    started.value.save_as(path)
    return [(passage.text, passage.label) for passage in read_labelled(path).passages]


def test_claims_are_highlighted_and_fit_a_phone(show):
    page = show(CLAIMS)
    assert ids(page) == "12345"
    assert page.locator(".readings p").all_text_contents() == [row["sentence"] for row in CLAIMS]
    first, second = page.locator(".card").all()[:2]
    assert first.locator(".effect").all_text_contents() == ["floods", "delays"]
    assert second.locator(".effect").all_text_contents() == ["Zoë left"]
    assert second.locator(".cause").all_text_contents() == ["to", " eat"]
    assert second.locator(".signal").all_text_contents() == ["to"]
    label = "(span) => getComputedStyle(span, '::before').content"
    assert second.locator(".cause").first.evaluate(label) == '"CAUSE"'
    assert second.locator(".effect").evaluate(label) == '"EFFECT"'
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_search_filters_and_order(show):
    page = show(CLAIMS)
    for query, found in [("ZOE", "2"), ("floods rain", "15"), ('"floods rain"', ""), (".*", "")]:
        page.fill("#search", query)
        assert ids(page) == found
    expect(page.get_by_text("No claim matches")).to_be_visible()
    page.fill("#search", "rain")
    page.get_by_label("Lowest probability").fill("0.9")
    assert ids(page) == "15"
    page.get_by_label("outlet").select_option(label="Post")
    assert page.inner_text("#count") == "2 of 6 claims"
    page.get_by_role("button", name="Clear filters").click()
    page.select_option("#order", "highest")
    assert ids(page) == "51324"
    page.get_by_label("id", exact=True).fill("3")
    assert ids(page) == "3"


def test_rankings_and_bars_lead_to_their_claims(show):
    page = show(CLAIMS)
    assert page.locator("#causes button").all_text_contents() == ["The rain4", "to eat1"]
    page.locator("#causes button").first.click()
    assert ids(page) == "135"
    page.get_by_title("3 Mar 2026: 1 claim").click()
    assert ids(page) == "3"
    expect(page.get_by_title("1 Mar 2026: 2 claims")).to_be_enabled()
    page.get_by_role("button", name="cause: The rain").click()
    assert ids(page) == "23"
    page.get_by_title("3 Mar 2026: 2 claims").click()
    page.get_by_title("0.975 to 1: 3 claims").click()
    assert ids(page) == "15"


def test_marks_survive_a_reload_and_evaluate_reads_them(show, tmp_path):
    page = show(CLAIMS)
    for card, answer in [(4, "Wrong"), (0, "Right"), (1, "Wrong"), (2, "Right"), (2, "Right")]:
        mark(page, card, answer)
    page.reload()
    assert page.inner_text("#tally") == "1 right, 1 wrong"
    page.select_option("#marked", "1")
    assert ids(page) == "15"
    marks = tmp_path / "marks.csv"
    assert download(page, marks) == [(RAIN, 1), ("😀 Zoë left to eat.", 0)]
    assert marks.read_bytes().startswith(codecs.BOM_UTF8 + b"text,label\r\n")
    assert json.loads(CliRunner().invoke(app, ["evaluate", str(marks), "--json"]).stdout)["n"] == 2

    assert show(CLAIMS[2:]).inner_text("#tally") == "No marks yet"
    assert show(CLAIMS).inner_text("#tally") == "1 right, 1 wrong"
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear marks").click()
    page.reload()
    expect(page.get_by_role("button", name="Download CSV")).to_be_disabled()


def test_text_stays_text_in_the_page_and_in_a_spreadsheet(show, tmp_path):
    markup = "</script><!--<script><img src=x.png onerror=console.log(1)> {{ 7 }} &amp;"
    texts = ["=1+1", "-5% was the fall", "'@home", 'a, "b"\r\nc;\u2028d', "'Tis so", markup]
    page = show([claim(text, text, **{"<b>x</b>": markup}) for text in texts])
    assert page.locator(".readings p").all_text_contents() == texts
    assert markup in page.locator("#columns option").all_text_contents()
    assert page.locator("img, #columns b").count() == 0
    page.locator(".card").first.focus()
    page.keyboard.type("1" * len(texts))
    marks = tmp_path / "marks.csv"
    read_back = download(page, marks)
    with marks.open(encoding="utf-8-sig", newline="") as stream:
        cells = [row["text"] for row in csv.DictReader(stream)]
    assert cells[:3] == ["'=1+1", "'-5% was the fall", "''@home"]
    assert read_back == [(text, 1) for text in texts]


def test_sentences_are_marked_causal_or_not_and_come_fifty_at_a_time(show, tmp_path):
    rows = [
        {"id": "1", "sentence": f"Line {n}.", "probability": n / 60, "causal": n >= 55}
        for n in range(60)
    ]
    page = show(rows)
    assert page.locator(".card").count() == 50
    page.get_by_role("button", name="Show more").click()
    assert page.locator(".card").count() == 60
    page.get_by_label("causal", exact=True).select_option(label="true")
    assert page.inner_text("#count") == "5 of 60 sentences"
    mark(page, 0, "Not causal")
    assert download(page, tmp_path / "marks.csv") == [("Line 55.", 0)]


def test_two_tabs_share_their_marks(show):
    page = show(CLAIMS)
    other = page.context.new_page()
    other.goto(page.url)
    mark(other, 1, "Wrong")
    mark(page, 0, "Right")
    for tab in (page, other):
        tab.get_by_text("1 right, 1 wrong").wait_for()
    assert page.locator(".card").nth(1).get_attribute("data-mark") == "0"


def test_marking_works_and_warns_where_storage_is_full(show, tmp_path):
    page = show(CLAIMS)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    mark(page, 0, "Right")
    expect(page.get_by_role("alert")).to_contain_text("not keeping your marks")
    assert download(page, tmp_path / "marks.csv") == [(RAIN, 1)]

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_causal.errors import SettingError
from spacy_causal.report.charts import MOST_BARS, histogram, timeline
from spacy_causal.report.dates import find_dates


def days(values, **options):
    dates, doubts = find_dates({"date": values}, **options)
    assert not doubts
    return [moment and moment.day for moment in dates.moments]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-17",
        "2026/3/17",
        "2026-03-17T23:30:00-05:00",
        "2026-03-17 08:00:00",
        "17/03/2026",
        "17.03.2026 08:00",
        "3/17/26",
        "17 March 2026",
        "17-Mar-26",
        "Tue, 17 Mar 2026 08:00:00 GMT",
        "Mar. 17th, 2026",
        "20260317",
        "20260317080000",
        "1773734400",
        "1773734400000",
    ],
)
def test_dates_as_people_write_them(written):
    assert days([written, ""]) == [date(2026, 3, 17), None]


def test_one_clear_date_settles_the_order_of_its_column():
    assert days(["03/04/2026", "17/04/2026"])[0] == date(2026, 4, 3)
    assert days(["03/04/2026", "04/17/2026"])[0] == date(2026, 3, 4)
    dates, _ = find_dates({"date": ["03/04/2026", "17/04/2026"]})
    assert "read as day/month/year" in timeline(dates)["caption"]


@pytest.mark.parametrize(
    "values", [["03/04/2026"], ["03/04/2026", "2026-04-17"], ["03/04/26", "17/04/26", "04/17/26"]]
)
def test_an_unclear_order_is_never_guessed(values):
    dates, (doubt,) = find_dates({"date": values})
    assert dates is None
    assert "--date-order" in doubt
    assert find_dates({"date": values}, order="dmy")[0].moments[0].day == date(2026, 4, 3)
    assert find_dates({"date": values}, order="mdy")[0].moments[0].day == date(2026, 3, 4)


def test_unreadable_dates_are_counted():
    dates, (doubt,) = find_dates({"date": ["2026-03-01", "2026-02-30", "2026-03-02", "soon", ""]})
    assert "leaves out 2" in doubt
    assert "2026-02-30" in doubt
    assert timeline(dates)["caption"] == "by day; 3 undated"
    assert "'soon' is not a date" in find_dates({"date": ["soon"]})[1][0]


def test_which_column_is_charted():
    columns = {"id": ["2026-01-01"], "words": ["2026"], "seen": ["2026-01-02"], "outlet": ["May"]}
    assert find_dates(columns)[0].column == "seen"
    columns["published"] = ["2026-01-03"]
    assert find_dates(columns)[0].column == "published"
    assert find_dates(columns, "Seen")[0].column == "seen"
    assert find_dates({"year": ["2026"], "seen": ["2026-01-02"]})[0].column == "seen"
    for name in ("words", "sentiment", "candidate", "publisher", "created_by", "reading_time"):
        assert find_dates({name: ["2026", "Smith", "2025"], "date": [""] * 3}) == (None, [])
    with pytest.raises(SettingError, match="--keep when"):
        find_dates(columns, "when")
    with pytest.raises(SettingError, match="dmy or mdy"):
        find_dates(columns, order="uk")


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["2026-02-28", "2026-03-02"], ["28 Feb 2026", "1 Mar 2026", "2 Mar 2026"]),
        (["2025-12", "February 2026"], ["Dec 2025", "Jan 2026", "Feb 2026"]),
        (["2025", "2026"], ["2025", "2026"]),
    ],
)
def test_bars_include_gaps_and_are_no_finer_than_the_dates(values, labels):
    chart = timeline(find_dates({"date": values})[0])
    assert [bar["label"] for bar in chart["bins"]] == labels


@given(st.lists(st.dates() | st.dates(date(2025, 1, 1), date(2027, 1, 1)), min_size=1))
def test_each_date_falls_in_its_own_bar(values):
    chart = timeline(find_dates({"date": [str(value) for value in values]})[0])
    assert len(chart["bins"]) <= MOST_BARS or chart["caption"] == "by century"
    for value, code in zip(values, chart["day"], strict=True):
        bar = chart["bins"][chart["bin"][code]]
        assert bar["first"] <= str(value) == chart["days"][code] <= bar["last"]


@given(st.lists(st.integers(0, 1000), min_size=1))
def test_each_probability_falls_in_its_own_bar(thousandths):
    chart = histogram(thousandths)
    for value, position in zip(thousandths, chart["bin"], strict=True):
        bar = chart["bins"][position]
        assert float(bar["first"]) <= value / 1000 <= float(bar["last"])

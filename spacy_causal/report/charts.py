"""The bins of the histogram and the timeline. The page counts the rows that pass its filters."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

from spacy_causal.report.dates import MONTHS, ORDERS, Dates

MOST_BARS = 80
_BIN_WIDTH = 25
"""In thousandths."""


class _Period(NamedTuple):
    number: Callable[[date], int]
    """Counts the periods, one after another."""
    start: Callable[[int], date]
    label: str


def _years(span: int, label: str) -> _Period:
    return _Period(lambda day: day.year // span, lambda n: date(max(n * span, 1), 1, 1), label)


_PERIODS = {
    "day": _Period(date.toordinal, date.fromordinal, "{day} {month} {year}"),
    # Day 1 of the calendar is a Monday.
    "week": _Period(
        lambda day: (day.toordinal() - 1) // 7,
        lambda n: date.fromordinal(n * 7 + 1),
        "Week of {day} {month} {year}",
    ),
    "month": _Period(
        lambda day: day.year * 12 + day.month - 1,
        lambda n: date(n // 12, n % 12 + 1, 1),
        "{month} {year}",
    ),
    "year": _years(1, "{year}"),
    "decade": _years(10, "{year}s"),
    "century": _years(100, "{year}s"),
}


def histogram(thousandths: Sequence[int]) -> dict[str, Any]:
    """Bins of equal width up to 1, from the tenth that holds the lowest probability or from 0.5."""
    low = min(*thousandths, 500) // 100 * 100
    starts = range(low, 1000, _BIN_WIDTH)
    ends = [start - 1 for start in starts[1:]] + [1000]
    limits = [(f"{a / 1000:g}", f"{b / 1000:g}") for a, b in zip(starts, ends, strict=True)]
    return {
        "bins": [{"label": f"{a} to {b}", "first": a, "last": b} for a, b in limits],
        "ticks": [f"{tick / 1000:g}" for tick in (low, (low + 1000) / 2, 1000)],
        "bin": [bisect_right(starts, value) - 1 for value in thousandths],
    }


def timeline(dates: Dates) -> dict[str, Any]:
    """Bins of the shortest period that the dates are exact to and that needs few enough bars."""
    known = {moment for moment in dates.moments if moment}
    days = sorted({moment.day for moment in known})
    names = list(_PERIODS)
    for name in names[max(names.index(moment.precision) for moment in known) :]:
        period = _PERIODS[name]
        numbers = range(period.number(days[0]), period.number(days[-1]) + 1)
        if len(numbers) <= MOST_BARS:
            break
    bins = [_bin(period, number) for number in numbers]
    ticks = sorted({0, len(bins) // 2 if len(bins) % 2 else 0, len(bins) - 1})
    codes = {day: code for code, day in enumerate(days, 1)}
    order = f", read as {ORDERS[dates.order]}" if dates.order else ""
    undated = f"; {count:,} undated" if (count := dates.moments.count(None)) else ""
    source = "" if dates.column == "date" else f" of {dates.column}"
    return {
        "column": dates.column,
        "caption": f"by {name}{source}{order}{undated}",
        "bins": bins,
        "ticks": [bins[tick]["label"].removeprefix("Week of ") for tick in ticks],
        "day": [codes[moment.day] if moment else 0 for moment in dates.moments],
        # These two are indexed by the codes in "day".
        "days": [None, *map(date.isoformat, days)],
        "bin": [None, *(period.number(day) - numbers.start for day in days)],
    }


def _bin(period: _Period, number: int) -> dict[str, str]:
    first, last = period.start(number), date.max
    if number < period.number(last):
        last = date.fromordinal(period.start(number + 1).toordinal() - 1)
    label = period.label.format(day=first.day, month=MONTHS[first.month - 1], year=first.year)
    return {"label": label, "first": first.isoformat(), "last": last.isoformat()}

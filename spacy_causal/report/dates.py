"""Finding the kept column that holds dates, and reading it without guessing."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from spacy_causal.corpora.rows import column_name
from spacy_causal.errors import SettingError

ORDERS = {"dmy": "day/month/year", "mdy": "month/day/year"}
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE_NAME = re.compile(
    r"(?<![a-z])(?:pub|publish|date)?(?:date|timestamp|published|created|year)(?:at|time)?"
    r"(?![a-z]|[_ ]by)"
)
_NAME = rf"(?P<name>{'|'.join(MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = r"(?:(?:T|,? (?:at )?)\d.*|Z)?"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.]{_DAY}{_TIME}",
        rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_DAY}[- ]{_NAME},?[- ]{_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}{_TIME}",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
        rf"{_NAME} (?P<year>\d{{4}})",
    )
]
# Bare numbers are dates only in a column that is named or chosen as one.
_NUMBER_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<year>[12]\d{3})(?:(?P<month>\d\d)(?P<day>\d\d)(?:T?\d{6}Z?)?)?(?:\.0)?",
        r"(?P<seconds>1?\d{9})(?:\d{3})?(?:\.\d+)?",
    )
]


class Moment(NamedTuple):
    day: date
    precision: str
    """The period that was given, of which `day` is the start: a day, month or year."""


class Dates(NamedTuple):
    column: str
    moments: list[Moment | None]
    """One for each row."""
    order: str | None
    """How dates such as 17/03/2026 were read, if there are any."""


def find_dates(
    columns: Mapping[str, Sequence[str]], field: str | None = None, order: str | None = None
) -> tuple[Dates | None, list[str]]:
    """The dates of `field` or else of the likeliest column, and what the user should be told."""
    if order not in (None, *ORDERS):
        raise SettingError(f"The date order '{order}' is unknown. Use dmy or mdy.")
    names = sorted((n for n in columns if n != "id"), key=_rank)
    if field is not None and columns:
        names = [column_name(field)]
        if names[0] not in columns:
            raise SettingError(
                f"The scan kept no column '{field}'. It has: {', '.join(columns)}. "
                f"Choose one of those, or scan again with --keep {field}."
            )
    doubts: list[str] = []
    for name in names:
        dates, doubt = _read_column(name, columns[name], order, bool(field) or _is_named(name))
        if dates:
            return dates, [*doubts, doubt] if doubt else doubts
        if doubt:
            doubts.append(doubt)
    return None, doubts


def _rank(name: str) -> tuple[bool, ...]:
    return name != "date", "year" in name, not _is_named(name)


def _is_named(name: str) -> bool:
    return bool(_DATE_NAME.search(name))


def _read_column(
    name: str, values: Sequence[str], order: str | None, expected: bool
) -> tuple[Dates | None, str | None]:
    forms = _FORMS + _NUMBER_FORMS if expected else _FORMS
    parts = {value: _parts(value, forms) for value in dict.fromkeys(values) if value}
    numeric = {value: found for value, found in parts.items() if "first" in found}
    if sum(bool(value and parts[value]) for value in values) * 2 <= sum(map(bool, values)):
        example = next((value for value, found in parts.items() if not found), None)
        advice = f"The column '{name}' is not charted: '{example}' is not a date like 2026-03-17."
        return None, advice if example and expected else None

    if numeric and not order:
        day_first, month_first = (
            {value: _moment(found, each) for value, found in numeric.items()} for each in ORDERS
        )
        proofs = {
            "dmy" if day_first[value] else "mdy": value
            for value in numeric
            if bool(day_first[value]) != bool(month_first[value])
        }
        if len(proofs) == 1:
            (order,) = proofs
        elif day_first != month_first:
            example = next(value for value in numeric if day_first[value] != month_first[value])
            reason = f"'{example}' could have the day or the month first"
            if proofs:
                reason = "'{dmy}' has the day first and '{mdy}' the month".format(**proofs)
            return None, (
                f"The column '{name}' is not charted: {reason}. "
                "Make the report with --date-order dmy or --date-order mdy."
            )

    known = {value: _moment(found, order) for value, found in parts.items()}
    unread = [value for value in values if value and not known[value]]
    doubt = None
    if unread:
        doubt = (
            f"The chart over time leaves out {len(unread):,} of the rows, whose '{name}' "
            f"could not be read as a date, such as '{unread[0]}'."
        )
    moments = [known.get(value) for value in values]
    return Dates(name, moments, order if numeric else None) if any(moments) else None, doubt


def _parts(value: str, forms: Sequence[re.Pattern[str]]) -> dict[str, str]:
    for form in forms:
        if match := form.fullmatch(value):
            return {part: text for part, text in match.groupdict().items() if text}
    return {}


def _moment(parts: dict[str, str], order: str | None) -> Moment | None:
    if not parts:
        return None
    if "seconds" in parts:
        return Moment(datetime.fromtimestamp(int(parts["seconds"]), UTC).date(), "day")
    day, month = parts.get("day"), parts.get("month")
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: -1 if order == "mdy" else 1]
    if "name" in parts:
        month = str(MONTHS.index(parts["name"].title()) + 1)
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # As strptime does.
    try:
        first = date(year, int(month or 1), int(day or 1))
    except ValueError:
        return None
    return Moment(first, "day" if day else "month" if month else "year")

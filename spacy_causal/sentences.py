"""Sentence boundaries in news text."""

import re

from spacy.lang.en.stop_words import STOP_WORDS

# These are followed by a name, a number or an example, so never end a sentence.
_LEADING = frozenset(
    """
    adm amb approx atty brig capt cf cmdr col cpl det dr e.g fr gen gov hon i.e insp lt maj messrs
    mlle mme mr mrs ms mt pres prof pvt rep reps rev rs rt sen sens sgt supt v viz vs
    """.split()  # noqa: SIM905
)
# These may end one.
_TRAILING = frozenset(
    """
    al assn ave bhd bldg blvd bros cie co corp cos dept etc ft govt hwy inc intl jr ltd mfg oz pct
    pte pty rd sdn sq sr st ste univ ph.d
    jan feb apr jun jul aug sep sept oct nov dec
    ala ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo
    """.split()  # noqa: SIM905
)
# The same, but also ordinary words in lower case.
_CAPITALISED = frozenset("Ark Del Ill Ind La Mar Mass Miss Mo Ore Pa Tex Wash".split())  # noqa: SIM905
_ALSO_NOUNS = frozenset({"gen", "ms", "rep", "reps", "rev"})
_BEFORE_NUMBER = frozenset("art c ca ch est fig no nos p pp sec vol".split())  # noqa: SIM905
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
# Capitalised after an abbreviation, these start a sentence; other capitals may be names.
_OPENERS = (STOP_WORDS | {"mr", "mrs", "ms", "dr"}) - {"may", "first", "third", "one", "do", "us"}

_BREAK = r"(?:\r\n|\r(?!\n)|[\n\x85\u2028])"
_CANDIDATE = re.compile(
    r"""
    (?P<stop>[.!?…])
    (?P<closers>(?:["'”’»)\]]|\[\d{1,3}\]|\ (?:''|["”’)](?=\s|$))){0,4})
    (?P<gap>\s+)
    | (?P<line>[\r\n\x85\u2028\u2029\f]\s*)
    """,
    re.VERBOSE,
)
_PARAGRAPH = re.compile(rf"{_BREAK}[^\S\r\n]*{_BREAK}|[\u2029\f]")
_LINE_BREAK = re.compile(_BREAK)
_BULLET = re.compile(r"[•▪●*]\s|(?:[-–]|\d\d?\)) +[A-Z]")
_CLEAR_OPENING = re.compile(r"(?:The|An?|It|He|She|They|We|This|There) [a-z]")
_LAST_WORD = re.compile(r"[\w.&'’]*$")
_NEXT_WORD = re.compile(r"""[`"'“‘«(\[ ]{0,4}(\w*)(\.?)""")
_LONGEST_WORD = 12
_LONGEST_HEADLINE = 120
_UNWRAPPED_LINE = 200


def sentence_starts(text: str) -> list[int]:
    """Where each sentence after the first begins. Whitespace stays with the sentence before."""
    starts: list[int] = []
    start = len(text) - len(text.lstrip())
    for found in _CANDIDATE.finditer(text, start):
        if found.end() < len(text) and _is_boundary(text, start, found):
            start = found.end()
            starts.append(start)
    return starts


def has_words(text: str) -> bool:
    """A passage without any is not causal, whatever the model."""
    return any(map(str.isalnum, text))


def _is_boundary(text: str, start: int, found: re.Match[str]) -> bool:
    gap = found["gap"] or found["line"]
    if gap != " ":
        if _PARAGRAPH.search(gap):
            return True
        if _LINE_BREAK.search(gap) and _BULLET.match(text, found.end()):
            return True
    if found["stop"]:
        return _stop_ends_sentence(text, start, found)
    return _is_headline(text, start, found)


def _stop_ends_sentence(text: str, start: int, found: re.Match[str]) -> bool:
    stop, after = found.start(), found.end()
    if text[after] in ".,;:!?":
        return False
    word = _word_before(text, start, stop)
    following, initial = _NEXT_WORD.match(text, after).groups()  # type: ignore[union-attr]
    if found["stop"] != "." or word.endswith(".") or text.endswith(". ", start, stop):
        # A question or an ellipsis inside a sentence: "Why?" she asked.
        return not following[:1].islower()
    lower = word.lower()
    if found["closers"]:
        if following[:1].islower():
            return False
    elif (
        (lower in _LEADING and word not in _ALSO_NOUNS)
        or (lower in _BEFORE_NUMBER and following[:1].isdigit())
        or (word.isdigit() and len(word) < 3 and stop - len(word) == start)  # A numbered item.
    ):
        return False
    if (
        lower in _TRAILING
        or word in _CAPITALISED
        or word in _ALSO_NOUNS
        or _INITIALS.fullmatch(word)
    ):
        is_initial = len(following) == 1 and bool(initial)
        return following.istitle() and following.lower() in _OPENERS and not is_initial
    return True


def _is_headline(text: str, start: int, found: re.Match[str]) -> bool:
    """One line break is a hard wrap, unless the next line is too long or plainly starts anew."""
    end, after = found.start(), found.end()
    if end - start > _LONGEST_HEADLINE or text[after].islower():
        return False
    line = text[after : after + _UNWRAPPED_LINE]
    unwrapped = len(line) == _UNWRAPPED_LINE and not _LINE_BREAK.search(line)
    if not (unwrapped or _CLEAR_OPENING.match(line)):
        return False
    last = text[start:end].split()[-1]
    return last.lower() not in STOP_WORDS and not last.endswith((",", "-", ":", ";"))


def _word_before(text: str, start: int, end: int) -> str:
    return _LAST_WORD.search(text, max(start, end - _LONGEST_WORD), end)[0].lstrip("'’")  # type: ignore[index]

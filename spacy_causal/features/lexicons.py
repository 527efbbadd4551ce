"""The four published lexicons, read from their own files."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pydantic import BaseModel

from spacy_causal.errors import InputError

FOLDER = "assets/downloads/lexicons"
_FIRST_LEVIN_CLASS = 9  # The sections before it are alternations.
_ALSO_CONNECTIVES = (["due", "to"], ["owing", "to"], ["thanks", "to"])  # DiMLex lacks them.
_POLARITIES = {
    "positive": ["polarity:positive"],
    "negative": ["polarity:negative"],
    "weakneg": ["polarity:negative"],
    "neutral": ["polarity:neutral"],
    "both": ["polarity:positive", "polarity:negative"],
}


class Polarity(BaseModel):
    """MPQA: the features of a word, by part of speech."""

    forms: dict[str, dict[str, list[str]]]
    lemmas: dict[str, dict[str, list[str]]]


class Lexicons(BaseModel):
    polarity: Polarity
    inquirer: dict[str, list[str]]
    levin: dict[str, list[str]]
    connectives: dict[str, list[list[str]]]
    """By first word, longest first."""

    @classmethod
    def read(cls, folder: Path) -> "Lexicons":
        return cls(
            polarity=_read(folder / "subjclueslen1-HLTEMNLP05.tff", _mpqa),
            inquirer=_read(folder / "HIV-4.csv", _inquirer),
            levin=_read(folder / "levin_verbs.txt", _levin),
            connectives=_read(folder / "en_dimlex.xml", _connectives),
        )


def _read(path: Path, parse: Callable[[str], dict[str, Any]]) -> Any:
    try:
        if entries := parse(path.read_text(encoding="utf-8-sig")):
            return entries
        raise ValueError("it has no entries")
    except (OSError, ValueError, LookupError, csv.Error, ElementTree.ParseError) as error:
        raise InputError(
            f"The lexicon {path} is missing or damaged ({error}). In the spacy-causal source "
            f"folder, run `spacy project run fetch-lexicons`, and set 'lexicons' to its {FOLDER}."
        ) from error


def _mpqa(text: str) -> dict[str, Any]:
    tables: dict[str, Any] = defaultdict(lambda: defaultdict(dict))
    for line in filter(str.strip, text.splitlines()):
        entry = dict(re.findall(r"(\w+)=(\S+)", line))
        for table in ("forms",) if entry["stemmed1"] == "n" else ("forms", "lemmas"):
            tables[table][entry["word1"]][entry["pos1"]] = _POLARITIES[entry["priorpolarity"]]
    return {"lemmas": {}, **tables} if tables else {}


def _inquirer(text: str) -> dict[str, list[str]]:
    """The tags of each word's first sense, as in the paper's example."""
    words: dict[str, list[str]] = {}
    for row in csv.DictReader(text.splitlines()):
        word = row.pop("Entry").partition("#")[0].lower()
        tags = (tag for tag in row if row[tag] and tag not in ("Source", "Othtags", "Defined"))
        words.setdefault(word, [f"inquirer:{tag}" for tag in tags])
    return words


def _levin(text: str) -> dict[str, list[str]]:
    verbs = defaultdict(list)
    for number, body in re.findall(r"^ *(\d[\d.]*)\s.*\n((?:(?! *\d).*\n?)*)", text, re.M):
        if int(number.partition(".")[0]) >= _FIRST_LEVIN_CLASS:
            for verb in dict.fromkeys(re.findall(r"[a-z][a-z-]*", body.lower())):
                verbs[verb].append(f"levin:{number.lstrip('0')}")
    return verbs


def _connectives(text: str) -> dict[str, list[list[str]]]:
    """Those that signal Contingency at least half of the time. Others include "and" and "but"."""
    phrases = defaultdict(list)
    for entry in ElementTree.fromstring(text).iter("entry"):
        words = entry.attrib["word"].lower().split()
        # Entries added after PDTB 2.0 have no counts. Trust "because of", but not "with".
        uncounted = int(len(words) > 1)
        uses: Counter[bool] = Counter()
        for use in entry.iter("pdtb2_relation"):
            uses["Contingency" in use.attrib["sense"]] += int(use.get("pdtb_freq", uncounted))
        if uses[True] >= max(uses[False], 1):
            phrases[words[0]].append(words)
    for words in _ALSO_CONNECTIVES if phrases else ():
        phrases[words[0]].append(words)
    return {first: sorted(found, key=len, reverse=True) for first, found in phrases.items()}

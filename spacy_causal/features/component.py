"""The `causal_features` pipeline component."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, Span, Token

from spacy_causal import storage
from spacy_causal.errors import SettingError, check_version
from spacy_causal.features.benepar_files import DEFAULT_PARSER, locate, open_network, save_network
from spacy_causal.features.constituency import constituency_findings
from spacy_causal.features.dependency import dependency_findings
from spacy_causal.features.lexical import lexical_findings
from spacy_causal.features.lexicons import Lexicons
from spacy_causal.features.parser import Parser, Word
from spacy_causal.features.summary import RECORD, Findings
from spacy_causal.folders import staged
from spacy_causal.manifest import damaged
from spacy_causal.piping import ChunkedPipe

FORMAT = 1
_STATE = "features.json"
_NEEDED = {
    "DEP": "a dependency parser",
    "ENT_IOB": "a named entity recogniser (NER)",
    "TAG": "a tagger",
    "POS": "an attribute ruler or a morphologizer",
    "LEMMA": "a lemmatizer",
}

log = logging.getLogger("spacy_causal")


class CausalFeatures(ChunkedPipe):
    """Its files are opened on first use: `spacy.load` builds a component before it loads it."""

    def __init__(self, name: str, lexicons: str | Path, benepar: str | Path | None):
        self.name = name
        self._folder = Path(lexicons).expanduser().absolute()
        self._benepar = benepar
        self._has_said = False
        # As early as possible, so that each process of `n_process` does not say it again.
        if not benepar or (benepar == "auto" and find_spec("benepar") is None):
            self._say_what_is_left_out()

    @cached_property
    def lexicons(self) -> Lexicons:
        return Lexicons.read(self._folder)

    @cached_property
    def parser(self) -> Parser | None:
        if self._benepar != "auto":
            return Parser(*open_network(str(self._benepar))) if self._benepar else None
        if locate(DEFAULT_PARSER):
            return Parser(*open_network(DEFAULT_PARSER))
        self._say_what_is_left_out()
        return None

    def predict(self, docs: Sequence[Doc]) -> list[list[tuple[Span, Findings]]]:
        for doc in docs:
            _require_annotations(doc)
        found = [[(s, self._find(s)) for s in (doc.sents if doc else [doc[:]])] for doc in docs]
        if self.parser:
            flat = [pair for pairs in found for pair in pairs]
            sentences = [list(map(_word, sentence)) for sentence, _ in flat]
            for (sentence, findings), trees in zip(flat, self.parser.parse(sentences), strict=True):
                findings["constituency"] = list(constituency_findings(trees, sentence))
        return found

    def set_annotations(
        self, docs: Sequence[Doc], predictions: Sequence[list[tuple[Span, Findings]]]
    ) -> None:
        for doc, records in zip(docs, predictions, strict=True):
            storage.write_records(doc, RECORD, records)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the lexicons and the parser, so that the saved pipeline needs neither source."""
        state = {
            "format": FORMAT,
            "lexicons": self.lexicons.model_dump(),
            "parser": bool(self.parser),
        }
        with staged(Path(path), replace=True) as new:
            srsly.write_json(new / _STATE, state, indent=0)
            if self.parser:
                save_network(self.parser.network, self.parser.about, new)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "CausalFeatures":
        file = Path(path, _STATE)
        try:
            state: Any = srsly.read_json(file)
            version, has_parser = state["format"], state["parser"]
        except (ValueError, KeyError) as error:
            raise damaged(file, error) from error
        check_version(str(file), version, FORMAT)
        self.lexicons = Lexicons(**state["lexicons"])
        self.parser = Parser(*open_network(str(path))) if has_parser else None
        if not has_parser:
            self._say_what_is_left_out()
        return self

    def _say_what_is_left_out(self) -> None:
        if not self._has_said:
            log.warning(
                "causal_features has no benepar parser, so it leaves out the constituency "
                "features. For those, install the 'linguistic' extra, run benepar.download('%s'), "
                "and set 'benepar' to that name.",
                DEFAULT_PARSER,
            )
        self._has_said = True

    def _find(self, sentence: Span) -> Findings:
        words = [token for token in sentence if not token.is_space]
        findings = lexical_findings(words, sentence.start_char, self.lexicons)
        return findings | {"dependency": dependency_findings(words, sentence.start_char)}


def _word(token: Token) -> Word:
    spaced = token.whitespace_ or (token.i + 1 < len(token.doc) and token.nbor().is_space)
    return Word(token.text, bool(spaced), token.tag_)


def _require_annotations(doc: Doc) -> None:
    if missing := [part for name, part in _NEEDED.items() if not doc.has_annotation(name)]:
        raise SettingError(
            f"causal_features must come after {', '.join(missing)}. Run `python -m spacy download "
            'en_core_web_sm`, and add it at the end of `spacy.load("en_core_web_sm")`.'
        )

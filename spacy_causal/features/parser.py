"""Constituency trees from benepar. Its own spaCy plugin breaks DocBin and `n_process`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import spacy_causal.features.threads  # noqa: F401  It keeps torch from hanging after a fork.

MOST_WORDS = 200
"""The chart grows with the square of the length, so a longer sentence is parsed in parts."""
_MOST_PIECES = 512
_MOST_LETTERS = 20
_BATCH_CELLS = 20_000


class Word(NamedTuple):
    text: str
    space_after: bool
    tag: str


class Parser:
    def __init__(self, network: Any, about: dict[str, Any]):
        self.network = network
        self.about = about
        config = getattr(network.pretrained_model, "config", None)
        room = min(getattr(config, "max_position_embeddings", _MOST_PIECES), _MOST_PIECES)
        # Pieces are counted word by word, and a word may split differently in its sentence.
        self._room = room * 3 // 4

    def parse(self, sentences: Sequence[Sequence[Word]]) -> list[list[Any]]:
        """For each sentence, an NLTK tree for each part. The leaves are the words' positions."""
        from benepar import InputSentence, subbatching

        readable = {word.text: _readable(word.text) for words in sentences for word in words}
        sizes = {text: self._pieces(shown) for text, shown in readable.items()}
        rows, inputs = [], []
        for row, words in enumerate(sentences):
            for part in _parts([sizes[word.text] for word in words], self._room):
                rows.append(row)
                texts, spaces, tags = zip(*(words[position] for position in part), strict=True)
                inputs.append(InputSentence([readable[t] for t in texts], spaces, tags, part))
        cells = [(len(sentence.words) + 2) ** 2 for sentence in inputs]
        parsed = subbatching.map(self._trees, inputs, costs=cells, max_cost=_BATCH_CELLS)
        trees: list[list[Any]] = [[] for _ in sentences]
        for row, tree in zip(rows, parsed, strict=True):
            trees[row].append(tree)
        return trees

    def _trees(self, inputs: list[Any]) -> list[Any]:
        with quiet_charts():
            charts = self.network.parse(inputs, return_compressed=True)
        labels = self.network.decoder.label_from_index
        return [
            chart.without_predicted_tags().to_tree(sentence.pos(), labels)
            for sentence, chart in zip(inputs, charts, strict=True)
        ]

    def _pieces(self, text: str) -> int:
        """Zero for a word that the encoder cannot see, on which benepar would fail."""
        if self.network.pretrained_model is None:
            return int(bool(text))
        tokenizer = self.network.retokenizer.tokenizer
        pieces = tokenizer.tokenize(text)
        return len(pieces) if tokenizer.convert_tokens_to_string(pieces).strip() else 0


@contextmanager
def quiet_charts() -> Iterator[None]:
    """Without the harmless warning that torch-struct gives for every chart."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*arg_constraints")
        yield


def _readable(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:_MOST_LETTERS].strip()


def _parts(sizes: Sequence[int], room: int) -> Iterator[list[int]]:
    """The positions of the visible words, in runs that the parser can take."""
    part: list[int] = []
    pieces = 0
    for position, size in enumerate(sizes):
        if part and (len(part) == MOST_WORDS or pieces + size > room):
            yield part
            part, pieces = [], 0
        if size:
            part.append(position)
            pieces += size
    if part:
        yield part

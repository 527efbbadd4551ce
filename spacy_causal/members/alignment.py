"""From pointers over word pieces to links over spaCy's tokens."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Span

from spacy_causal.members.engine import Reading
from spacy_causal.pointers import decode
from spacy_causal.records import Link, Offsets

_IMPOSSIBLE = -1e4
_SEPARATORS = frozenset(",.;:!?…-–—|")


class Words:
    """The visible tokens of a span, placed both in its own text and in its squeezed text."""

    def __init__(self, span: Span):
        self._offsets: list[Offsets] = []
        squeezed_ends, separators = [], []
        origin, position, last_end = span.start_char, 0, None
        for token in span:
            text = token.text
            if not text.isspace():
                start = token.idx - origin
                position += len(" ".join(text.split())) + (last_end not in (None, start))
                last_end = start + len(text)
                self._offsets.append((start, last_end))
                squeezed_ends.append(position)
                separators.append(_SEPARATORS.issuperset(text))
        self._ends = np.array(squeezed_ends)
        # A span starts or ends on a comma or a full stop only if there is nothing else.
        self._penalty = np.array(separators) * (_IMPOSSIBLE / 10)

    def links(self, reading: Reading, pieces: Sequence[Offsets]) -> list[Link]:
        """The links of a window, whose `pieces` lie at these offsets in the squeezed text."""
        if reading.exists is None or reading.pointers is None or len(self._offsets) < 2:
            return []
        bounds = np.array(pieces).reshape(-1, 2)
        last = len(self._offsets) - 1
        firsts = self._ends.searchsorted(bounds[:, 0], "right").clip(max=last)
        lasts = self._ends.searchsorted(bounds[:, 1], "left").clip(max=last)
        low = min(int(firsts.min(initial=last)), last - 1)
        high = max(int(lasts.max(initial=0)), low + 1) + 1
        links = []
        for slot, logits in enumerate(reading.pointers):
            if slot and reading.exists[slot] < 0:
                break
            scores = np.full((len(logits), high - low), _IMPOSSIBLE)
            np.maximum.at(scores[0::2].T, firsts - low, logits[0::2, 1:-1].T)
            np.maximum.at(scores[1::2].T, lasts.clip(min=low) - low, logits[1::2, 1:-1].T)
            cause, effect, signal = decode(scores + self._penalty[low:high], logits[4:, 0].sum())
            links.append(
                Link(
                    self._characters(cause, low),
                    self._characters(effect, low),
                    signal and self._characters(signal, low),
                )
            )
        return links

    def _characters(self, words: Offsets, low: int) -> Offsets:
        return self._offsets[low + words[0]][0], self._offsets[low + words[1] - 1][1]

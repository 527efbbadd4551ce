"""Plain data that passes between the layers. Offsets count characters."""

from collections.abc import Sequence
from typing import NamedTuple

Offsets = tuple[int, int]


class Link(NamedTuple):
    """A relation, as offsets into the text of its passage."""

    cause: Offsets
    effect: Offsets
    signal: Offsets | None = None

    @property
    def position(self) -> tuple[int, int]:
        """The key that puts links in text order."""
        first, second = sorted((self.cause[0], self.effect[0]))
        return first, second

    @property
    def flat(self) -> list[int]:
        """The offsets in one list: four, or six with a signal."""
        return [*self.cause, *self.effect, *(self.signal or ())]

    @classmethod
    def from_flat(cls, offsets: Sequence[int]) -> "Link":
        return cls(*zip(offsets[::2], offsets[1::2], strict=True))


class Passage(NamedTuple):
    """A labelled text."""

    text: str
    label: float
    """1 for causal and 0 for not, or a teacher's probability."""
    links: tuple[Link, ...] = ()
    """Empty where the spans are not labelled."""
    id: str = ""


class Prediction(NamedTuple):
    """What one member says of one passage."""

    probability: float
    links: tuple[Link, ...] = ()


class Judgement(NamedTuple):
    """What the fusion says of one passage."""

    probability: float
    causal: bool
    scores: dict[str, float]
    links: tuple[Link, ...] = ()

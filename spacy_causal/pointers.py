"""From pointer logits to the best cause, effect and signal."""

import numpy as np

from spacy_causal.records import Link, Offsets

LONGEST_SIGNAL = 6


def decode(scores: np.ndarray, no_signal: float) -> Link:
    """The best link whose cause and effect do not overlap, as ranges of positions.

    `scores` is [pointer, position], with two positions or more: the logits of the start and
    end of cause, effect and signal. `no_signal` is the score that a signal has to beat.
    """
    # Rows 0 and 1: the best cause and effect that end at or before each position.
    starts, ends = scores[0:4:2], scores[1:4:2]
    closing = np.maximum.accumulate(starts, axis=1) + ends
    opening = np.maximum.accumulate(ends[:, ::-1], axis=1)[:, ::-1] + starts
    totals = np.maximum.accumulate(closing, axis=1)[:, :-1] + opening[::-1, 1:]
    left, split = divmod(int(totals.argmax()), totals.shape[1])
    right, right_start = 1 - left, split + 1
    left_end = int(closing[left, :right_start].argmax()) + 1
    first = int(starts[left, :left_end].argmax()), left_end
    second = right_start, right_start + int(ends[right, right_start:].argmax()) + 1
    cause, effect = (second, first) if left else (first, second)
    return Link(cause, effect, _signal(scores[4], scores[5], no_signal))


def _signal(starts: np.ndarray, ends: np.ndarray, no_signal: float) -> Offsets | None:
    if starts.max() + ends.max() <= no_signal:
        return None
    reach = np.arange(len(starts))[:, None] + np.arange(LONGEST_SIGNAL)
    totals = starts[:, None] + ends[reach.clip(max=len(ends) - 1)]
    start, extra = divmod(int(totals.argmax()), LONGEST_SIGNAL)
    return (start, start + extra + 1) if totals[start, extra] > no_signal else None


def repeats(link: Link, other: Link) -> bool:
    """Whether two links say the same: their causes overlap, and so do their effects."""
    return _overlap(link.cause, other.cause) and _overlap(link.effect, other.effect)


def _overlap(one: Offsets, other: Offsets) -> bool:
    return one[0] < other[1] and other[0] < one[1]

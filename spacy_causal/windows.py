"""Overlapping windows over a passage that is too long to read at once."""

from collections.abc import Sequence


def windows(length: int, size: int) -> list[tuple[int, int]]:
    """Ranges that cover `length` items, so that any run of `size // 2` lies whole in one."""
    if length <= size:
        return [(0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    return [(start, start + size) for start in starts]


def framed(ids: Sequence[int], window: int) -> dict[tuple[int, int], list[int]]:
    """By their ranges, the windows of an encoded text, each between its two special pieces."""
    first, *pieces, last = ids
    return {(a, b): [first, *pieces[a:b], last] for a, b in windows(len(pieces), window - 2)}

"""Overlapping windows over a passage that is too long to read at once."""


def windows(length: int, size: int) -> list[tuple[int, int]]:
    """Ranges that cover `length` items, so that any run of `size // 2` lies whole in one."""
    if length <= size:
        return [(0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    return [(start, start + size) for start in starts]

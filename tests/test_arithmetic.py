from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_causal.fusion import fuse, needed
from spacy_causal.pointers import LONGEST_SIGNAL, decode
from spacy_causal.windows import windows

hundredths = st.integers(0, 100).map(lambda n: n / 100)


@given(st.integers(0, 10_000), st.integers(2, 9))
def test_decoding_finds_what_trying_everything_finds(seed, size):
    scores = np.random.default_rng(seed).normal(size=(6, size))
    spans = [(a, b + 1) for a, b in combinations_with_replacement(range(size), 2)]

    def value(span, role):
        return scores[2 * role, span[0]] + scores[2 * role + 1, span[1] - 1]

    apart = [(c, e) for c, e in product(spans, spans) if c[1] <= e[0] or e[1] <= c[0]]
    cause, effect = max(apart, key=lambda pair: value(pair[0], 0) + value(pair[1], 1))
    signal = max((s for s in spans if s[1] - s[0] <= LONGEST_SIGNAL), key=lambda s: value(s, 2))
    assert decode(scores, 2.0) == (cause, effect, signal if value(signal, 2) > 2.0 else None)


@given(st.integers(0, 300), st.integers(2, 40))
def test_every_half_window_lies_whole_in_some_window(length, size):
    found = windows(length, size)
    assert all(0 <= start <= end <= length and end - start <= size for start, end in found)
    for start in range(length):
        end = min(start + size // 2, length)
        assert any(a <= start and end <= b for a, b in found)


@given(hundredths, hundredths, hundredths, hundredths)
def test_the_last_member_is_asked_for_relations_whenever_the_fusion_is_causal(a, b, share, limit):
    weights = [1 - share, share]
    bound = needed(fuse([[a], [0.0]], weights), share, np.array([limit]))[0]
    fused = fuse([[a], [b]], weights)[0]
    assert (b >= bound) == (fused >= limit)


def test_weights_need_not_sum_to_one():
    assert fuse([[1.0], [0.0]], [3, 1]) == pytest.approx([0.75])

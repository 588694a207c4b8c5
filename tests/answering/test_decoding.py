from itertools import islice

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras.answering.decoding import spans_best_first

# Small whole numbers, so that ties are common and sums exact.
tokens = st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.sampled_from([0, 0, 0, 1, -1])), min_size=1)


def brute_force(start, end, max_tokens, k, segments):
    allowed = [
        (first, last, start[first] + end[last])
        for first in range(len(start))
        for last in range(first, min(first + max_tokens, len(start)))
        if segments[first] >= 0 and len(set(segments[first : last + 1])) == 1
    ]
    chosen = []
    for span in sorted(allowed, key=lambda span: -span[2]):
        if all(span[1] < other[0] or other[1] < span[0] for other in chosen):
            chosen.append(span)
    return chosen[:k]


@settings(max_examples=300)
@given(tokens, st.integers(1, 6), st.integers(1, 4), st.booleans())
def test_the_decoder_equals_brute_force(rows, max_tokens, k, has_segments):
    start, end, segments = np.array(rows, np.float32).T
    expected = brute_force(start, end, max_tokens, k, segments * has_segments)
    assert list(islice(spans_best_first(start, end, max_tokens, segments if has_segments else None), k)) == expected

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from parity_bench.encoding.bits import Gray, LeftPad, Pow2, RightPad
from parity_bench.errors import InputError


def signals(encoding, values):
    return [encoding(np.array([value], dtype=np.uint64))[0].tolist() for value in values]


@pytest.mark.parametrize("kind", [LeftPad, RightPad, Gray, Pow2])
@given(st.data(), st.integers(1, 64) | st.just(64))
def test_encodings_keep_their_bits(kind, data, width):
    bit = st.none() | st.integers(0, width - 1)
    settings = width, data.draw(bit), data.draw(bit) if kind is LeftPad else None
    values = [0, 2**width - 1, *data.draw(st.lists(st.integers(0, 2**width - 1)))]
    expected = [reference.signal(n, kind.__name__, *settings).tolist() for n in values]
    assert signals(kind(*settings), values) == expected


def test_the_first_studys_signals():
    assert signals(Pow2(), [0, 1, 2, 5]) == [[0], [1], [1, 0], [1, 0, 1, 0]]


def test_an_integer_too_wide_is_never_cut():
    with pytest.raises(InputError, match="256 needs 9 bits"):
        signals(LeftPad(width=8), [256])


@pytest.mark.parametrize("encoding", [RightPad(), Pow2(), Gray(mask_bit=2), LeftPad(mask_bit=0)])
def test_twins_are_the_integers_with_the_same_signal(encoding):
    found = list(map(tuple, signals(encoding, range(300))))
    keys = encoding.keys(np.arange(300, dtype=np.uint64)).tolist()
    assert len(set(found)) == len(set(keys)) == len(set(zip(found, keys, strict=True))) < 300

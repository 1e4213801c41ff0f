from hypothesis import given
from hypothesis import strategies as st

from tileglide_protocol.ticks import difference, wrap


def test_tick_zero_follows_the_last():
    assert wrap(2**32) == 0
    assert wrap(-1) == 2**32 - 1
    assert difference(0, 2**32 - 1) == 1
    assert difference(2**32 - 1, 0) == -1


def test_half_way_round_counts_as_behind():
    assert difference(2**31 - 1, 0) == 2**31 - 1
    assert difference(2**31, 0) == -(2**31)


@given(st.integers(-(2**40), 2**40), st.integers(-(2**31), 2**31 - 1))
def test_a_difference_survives_wrapping(count, ahead):
    assert difference(wrap(count + ahead), wrap(count)) == ahead

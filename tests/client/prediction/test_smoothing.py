import math

import pytest

from tileglide_client.prediction import CorrectionSmoother


def test_a_correction_starts_where_the_node_was_drawn_and_ends_on_the_truth():
    smoother = CorrectionSmoother(200)

    assert not smoother.correct((4, 0), (0, 2), now_us=1000)

    drawn = [smoother.apply((0, 2), now_us) for now_us in (900, 1000, 1100, 1200, 9000)]
    assert drawn == [(4, 0), (4, 0), (2, 1), (0, 2), (0, 2)]


def test_a_second_correction_joins_what_is_left_of_the_first():
    smoother = CorrectionSmoother(200)
    smoother.correct([4], [0], 0)

    smoother.correct([0], [10], 100)

    assert [smoother.apply([10], now_us) for now_us in (100, 200, 300)] == [(2,), (6,), (10,)]


def test_a_rollback_that_moved_nothing_does_not_prolong_the_fade():
    smoother = CorrectionSmoother(200)
    smoother.correct([4], [0], 0)

    smoother.correct([0], [0], 100)

    assert smoother.apply([0], 200) == (0,)


def test_a_correction_past_the_snap_distance_shows_at_once_and_says_so():
    smoother = CorrectionSmoother(snap_distance=4.9)

    assert smoother.correct((0, 0), (3, 4), 0)
    assert smoother.apply((3, 4), 0) == (3, 4)


@pytest.mark.parametrize("after", [(1,), (math.nan, 0)])
def test_a_bad_correction_is_refused_and_changes_nothing(after):
    smoother = CorrectionSmoother()

    with pytest.raises(ValueError, match="must be finite, and of one length"):
        smoother.correct((0, 0), after, 0)
    assert smoother.apply((1, 1), 0) == (1, 1)

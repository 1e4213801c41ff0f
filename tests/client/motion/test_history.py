import math

import pytest

from tileglide_client.motion import RenderTime, SnapReason, Transform
from tileglide_client.motion.glide import Glide
from tileglide_client.motion.history import MAX_SPANS, History


def standing_at(x, y):
    history = History()
    history.appear(Glide.at_rest(Transform(x, y)), since=0, busy_until=-math.inf, is_back=False)
    return history


def step(history, x, y, tick, duration=1.0):
    history.move(Transform(x, y), tick, duration, snap=None)


def drawn(history, tick, held=0.0):
    pose, snap = history.sample(RenderTime(tick, held))
    return (pose.x, pose.y, snap) if snap else (pose.x, pose.y)


def test_the_first_step_after_a_long_rest_takes_its_normal_time():
    history = standing_at(5, 5)
    step(history, 6, 5, tick=240)

    assert [drawn(history, tick) for tick in (239, 239.5, 240)] == [(5, 5), (5.5, 5), (6, 5)]


def test_steps_that_arrive_together_still_go_round_the_corner():
    history = standing_at(0, 0)
    for tick, tile in enumerate([(1, 0), (1, 1), (0, 1)], start=1):
        step(history, *tile, tick)

    assert [drawn(history, tick) for tick in (0.5, 1.5, 2.5)] == [(0.5, 0), (1, 0.5), (0.5, 1)]


@pytest.mark.parametrize("speed", [0.85, 0.1, 2, 4])
def test_speed_is_constant_across_tile_edges(speed):
    history = standing_at(0, 0)
    for x in range(12):  # each on the first tick after the glide before it ends
        step(history, x + 1, 0, tick=math.floor(x / speed) + 1, duration=1 / speed)
    times = [eighths / 8 / speed for eighths in range(96)]

    assert [drawn(history, time)[0] for time in times] == pytest.approx([t * speed for t in times])


def test_during_a_hold_a_glide_runs_on_to_its_tile_and_never_rewinds():
    history = standing_at(0, 0)
    step(history, 1, 0, tick=1, duration=4)

    assert drawn(history, 1) == (0.25, 0)
    assert drawn(history, 1, held=2) == (0.75, 0)
    assert drawn(history, 2) == (0.75, 0)
    assert drawn(history, 2, held=9) == (1, 0)


def test_late_news_sets_out_from_where_the_entity_is_drawn():
    history = standing_at(0, 0)
    drawn(history, 4.5)
    step(history, 1, 0, tick=5)

    assert [drawn(history, tick) for tick in (4.5, 4.75, 5)] == [(0, 0), (0.5, 0), (1, 0)]


def test_news_that_comes_after_its_whole_glide_is_a_snap():
    history = standing_at(0, 0)
    drawn(history, 5)
    step(history, 1, 0, tick=5)

    assert drawn(history, 5) == (1, 0, SnapReason.STALE_HISTORY)


def test_steps_that_outrun_their_durations_snap_rather_than_queue():
    history = standing_at(0, 0)
    step(history, 1, 0, tick=1, duration=10)
    step(history, 2, 0, tick=2, duration=10)

    assert drawn(history, 2) == (2, 0, SnapReason.BUFFER_OVERRUN)


def test_a_history_that_is_never_drawn_forgets_its_oldest_steps():
    history = standing_at(0, 0)
    for tick in range(1, MAX_SPANS + 101):
        step(history, tick, 0, tick)

    assert drawn(history, 0) == (100, 0, SnapReason.BUFFER_OVERRUN)
    assert drawn(history, 200.5) == (200.5, 0)


def test_the_distance_travelled_adds_up_over_steps():
    history = standing_at(0, 0)
    step(history, 1, 0, tick=1)
    step(history, 2, 1, tick=2)

    assert history.pose_at(1.5).travelled == pytest.approx(1 + math.sqrt(2) / 2)
    assert history.pose_at(5).rested == 3

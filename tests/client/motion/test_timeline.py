"""Ticks are 125 ms. On a steady link a frame trails by the link's delay, a tick and 2 ms."""

from itertools import pairwise
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.timing import (
    MS,
    SECOND,
    TICK_US,
    arrivals,
    delays_ms,
    frame_times,
    render_times,
    speeds,
)
from tileglide_client.motion import RenderTime, Timeline


def watch(delays, fps=60, timeline=None):
    frames = frame_times(0, (len(delays) - 1) * TICK_US, fps)
    return render_times(arrivals(delays), frames, timeline)


def hitches(times, since_us=0):
    return sum(abs(speed - 1) > 0.25 for speed in speeds(times, since_us))


def test_there_is_no_render_time_before_the_first_snapshot():
    assert Timeline().advance(0) is None


def test_the_render_time_trails_by_one_tick_and_2_ms():
    timeline = Timeline()
    timeline.commit(10, TICK_US, arrived_us=0)
    timeline.commit(11, TICK_US, arrived_us=125 * MS)

    assert timeline.advance(127 * MS) == RenderTime(10.0)
    assert timeline.advance(177 * MS) == RenderTime(10.4)
    assert timeline.delay_us == 127 * MS


def test_it_holds_at_the_newest_tick_and_says_for_how_long():
    timeline = Timeline()
    timeline.commit(10, TICK_US, arrived_us=0)
    timeline.advance(127 * MS)

    assert timeline.advance(177 * MS) == RenderTime(10.0, held=0.4)


def test_a_cut_shows_the_newest_tick_and_waits_there():
    timeline = Timeline()
    timeline.commit(10, TICK_US, arrived_us=0)
    timeline.cut()

    assert [timeline.advance(ms * MS).tick for ms in (0, 100)] == [10, 10]


def test_ticks_are_unwrapped_and_an_older_one_is_refused():
    timeline = Timeline()

    assert [timeline.commit(tick, TICK_US, 0) for tick in (2**32 - 1, 0, 0)] == [
        2**32 - 1,
        2**32,
        2**32,
    ]
    with pytest.raises(ValueError, match="older than tick 0"):
        timeline.commit(2**32 - 1, TICK_US, 0)


@pytest.mark.parametrize("cap_us", [-1, SECOND + 1])
def test_the_cap_is_from_nothing_to_one_second(cap_us):
    with pytest.raises(ValueError, match="0 to 1000000"):
        Timeline(cap_us)


@pytest.mark.parametrize("jitter_ms", [2, 50, 100, 150])
def test_bounded_jitter_costs_its_own_size_and_no_hitch(jitter_ms):
    random = Random(jitter_ms)
    times = watch([20 + random.uniform(0, jitter_ms) for _ in range(320)])

    assert hitches(times, 5 * SECOND) == 0
    assert fmean(delays_ms(times, 5 * SECOND)) == pytest.approx(20 + 125 + jitter_ms, abs=5)


def test_the_first_few_arrivals_are_not_taken_for_the_whole_spread():
    assert min(speeds(watch([20, 60, 20, 60, 20, 20, 20, 20, 90, 20, 20]), SECOND)) >= 0.79


def test_a_spike_is_remembered_for_a_minute():
    times = watch([20] * 80 + [100] + [20] * 520, fps=20)

    assert delays_ms(times, 69 * SECOND)[0] == pytest.approx(147 + 80 - 15, abs=1)
    assert delays_ms(times)[-1] == pytest.approx(147, abs=1)


@pytest.mark.parametrize("ticks_apart", [40, 120])
@pytest.mark.parametrize(("cap_ms", "hidden"), [(190, False), (400, True)])
def test_recurring_stalls_are_hidden_if_the_cap_allows(cap_ms, hidden, ticks_apart):
    times = watch([20] * 20 + ([320] + [20] * ticks_apart) * 3, timeline=Timeline(cap_ms * MS))

    assert (hitches(times, 6 * SECOND) == 0) is hidden


def test_a_route_that_grows_by_more_than_the_cap_is_followed():
    times = watch([20] * 40 + [420] * 120)

    assert hitches(times, 9 * SECOND) == 0
    assert delays_ms(times)[-1] == pytest.approx(547, abs=1)


def test_a_queue_that_grows_by_20_ms_a_second_causes_no_hitch():
    assert hitches(watch([20 + 2.5 * tick for tick in range(240)]), 2 * SECOND) == 0


def test_a_slow_first_message_is_not_taken_for_jitter():
    assert max(delays_ms(watch([800] + [40] * 60), 5 * SECOND)) < 40 + 128


@pytest.mark.parametrize("stamped_on_arrival", [True, False])
def test_the_backlog_of_five_seconds_at_1_fps_is_not_taken_for_jitter(stamped_on_arrival):
    frames = frame_times(0, 5 * SECOND) + frame_times(5 * SECOND, 10 * SECOND, fps=1)
    frames += frame_times(10 * SECOND, 15 * SECOND)
    stamps = arrivals([20] * 121)
    if not stamped_on_arrival:
        stamps = [next((now for now in frames if now >= each), each) for each in stamps]

    times = render_times(stamps, frames)

    assert max(delays_ms(times, 12 * SECOND)) <= delays_ms(times, 4 * SECOND)[0] + 10
    assert hitches(times, 10 * SECOND) == 0


def test_after_a_stall_of_46_ticks_it_jumps_once_and_is_current():
    times = watch([20] * 40 + [5770] + [20] * 70)

    assert {time.tick for now, time in times.items() if 5.1 <= now / SECOND <= 10.7} == {39}
    assert sum(time.jumped for time in times.values()) == 1
    assert delays_ms(times, 10_800 * MS) == pytest.approx([147] * 177, abs=1)


@pytest.mark.parametrize("ppm", [-200, 200])
def test_two_hours_of_drift_leave_the_delay_where_it_was(ppm):
    timeline, tick_us, delays = Timeline(), SECOND, []
    for tick in range(7200):
        arrived_us = tick * (tick_us + ppm)
        timeline.commit(tick, tick_us, arrived_us)
        delays.append(tick + 0.5 - timeline.advance(arrived_us + tick_us // 2).tick)

    assert 1 < min(delays[10:]) <= max(delays[10:]) < 1.006


def test_the_origin_of_the_clock_makes_no_difference():
    stamps, frames, hour_us = arrivals([20, 50] * 20), frame_times(0, 4 * SECOND), 3600 * SECOND

    shifted = render_times([each - hour_us for each in stamps], [each - hour_us for each in frames])

    assert list(shifted.values()) == list(render_times(stamps, frames).values())


@given(
    st.lists(st.integers(0, 200) | st.integers(0, 4000), min_size=2, max_size=40),
    st.lists(st.integers(0, 40) | st.integers(0, 1200), max_size=120),
)
def test_it_never_runs_backward_or_passes_the_newest_tick(delays, frame_gaps_ms):
    stamps = arrivals(delays)
    frames = [sum(frame_gaps_ms[:count]) * MS for count in range(len(frame_gaps_ms))]

    times = render_times(stamps, frames)

    assert all(a.tick <= b.tick for a, b in pairwise(times.values()))
    assert all(time.tick <= sum(each <= now for each in stamps) - 1 for now, time in times.items())

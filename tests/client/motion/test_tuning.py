"""Each tuning number of the clock, as the behaviour that it buys.

Ticks are 125 ms. Lists are each snapshot's delay in ms, and CALM is 10 s with none.
"""

import pytest

from tests.support.timing import MS, SECOND, TICK_US, arrivals, frame_times, render_times, speeds
from tileglide_client.motion import Timeline

CALM = [0] * 80


def fed(delays, timeline=None):
    """A timeline that has had these snapshots. One whose delay is None is lost."""
    timeline = timeline or Timeline()
    stamps = arrivals([delay or 0 for delay in delays])
    for tick, (delay, arrived_us) in enumerate(zip(delays, stamps, strict=True)):
        if delay is not None:
            timeline.commit(tick, TICK_US, arrived_us)
    return timeline


def allowance_ms(delays, timeline=None):
    return fed(delays, timeline).allowance_us / MS


def near(ms):
    """The first few samples' headroom and the drift make up the difference."""
    return pytest.approx(ms, abs=2)


def watch(delays, timeline=None):
    frames = frame_times(0, len(delays) * TICK_US, fps=100)
    return render_times(arrivals(delays), frames, timeline)


def test_a_calm_link_gets_2_ms():
    assert allowance_ms(CALM) == 2


def test_a_spike_is_covered_up_to_80_ms_and_a_tenth_of_itself():
    assert allowance_ms([*CALM, 70]) == near(70 + 2)
    assert allowance_ms([*CALM, 120]) == near(80 + 12 + 2)
    assert allowance_ms([*CALM, 1000]) == near(80 + 100 + 2)


def test_lateness_that_a_quarter_of_recent_snapshots_have_is_covered_whole():
    assert allowance_ms(CALM + [120, 0, 0, 0] * 6) == near(120 + 2)
    assert allowance_ms(CALM + [120, 0, 0, 0, 0] * 5) == near(80 + 12 + 2)


def test_the_allowance_stops_at_300_ms_or_the_cap_given():
    rough = CALM + [400, 300, 200, 100, 0] * 5

    assert allowance_ms(rough) == 300
    assert allowance_ms(rough, Timeline(50 * MS)) == 50


def test_a_raised_cap_lifts_the_budget():
    assert allowance_ms([*CALM, 280], Timeline(301 * MS)) == pytest.approx(282, abs=3)


def test_a_spike_fades_by_a_quarter_of_a_millisecond_a_second_and_is_gone_in_a_minute():
    assert allowance_ms([*CALM, 60] + [0] * 479) == pytest.approx(60 - 15 + 2, abs=0.1)
    assert allowance_ms([*CALM, 60] + [0] * 480) == 2


def test_a_longer_route_is_no_longer_jitter_after_3_s():
    assert allowance_ms(CALM + [50] * 23) == near(52)
    assert allowance_ms(CALM + [50] * 24) == 2


def test_the_spread_of_eight_samples_counts_double():
    assert allowance_ms([0] * 7 + [30]) == 2 * 30 + 2


def test_a_stall_of_over_2_5_s_is_an_outage_and_teaches_nothing():
    assert allowance_ms([*CALM, 2500] + [0] * 40) == 300
    assert allowance_ms([*CALM, 2501] + [0] * 40) == 2


def test_a_first_backlog_is_no_jitter_while_each_snapshot_makes_up_three_quarters_of_a_tick():
    assert allowance_ms([190, 95, *CALM]) == 2
    assert allowance_ms([186, 93, *CALM]) > 80


@pytest.mark.parametrize(("lost", "spare_ms"), [(1, 125), (3, 125), (4, 0)])
def test_losing_up_to_three_snapshots_buys_a_spare_tick_for_a_minute(lost, spare_ms):
    assert allowance_ms(CALM + [None] * lost + [0] * 480) == spare_ms + 2
    assert allowance_ms(CALM + [None] * lost + [0] * 481) == 2


@pytest.mark.parametrize(("since_frame_ms", "allowance"), [(250, 62), (251, 2)])
def test_an_arrival_during_a_frame_of_over_250_ms_is_no_jitter(since_frame_ms, allowance):
    timeline, arrived_us = fed(CALM), 10 * SECOND + 60 * MS
    timeline.advance(arrived_us - since_frame_ms * MS)

    timeline.commit(80, TICK_US, arrived_us)

    assert timeline.allowance_us / MS == near(allowance)


def test_after_a_stall_it_catches_up_at_7_percent():
    assert max(speeds(watch([*CALM, 500, *CALM]))) == pytest.approx(1.07)


def test_it_falls_back_at_7_percent():
    timeline = fed(CALM)
    before = timeline.advance(9875 * MS).tick
    timeline.commit(81, TICK_US, 9875 * MS + 250 * MS)  # a loss, which adds a tick of delay

    assert (timeline.advance(10_125 * MS).tick - before) / 2 == pytest.approx(0.93)


@pytest.mark.parametrize(("change_ms", "time_constant_ms"), [(10, 300), (-10, 800)])
def test_a_small_error_shrinks_by_e_in_300_ms_if_it_is_urgent_and_800_if_not(
    change_ms, time_constant_ms
):
    timeline = fed(CALM)
    timeline.advance(9875 * MS)
    for tick in range(80, 88):  # no frame runs dry, and each asks for the same new delay
        timeline.commit(tick, TICK_US, tick * TICK_US)
    timeline.commit(88, TICK_US + change_ms * MS, 88 * TICK_US)

    timeline.advance((9875 + time_constant_ms) * MS)

    assert timeline.delay_us / MS == pytest.approx(127 + change_ms * (1 - 1 / 2.718), abs=0.01)


def test_it_brakes_by_a_fifth_while_a_snapshot_is_overdue_and_so_avoids_a_hold():
    times = watch([*CALM, 80, *CALM, 95, *CALM])

    assert min(speeds(times, 11 * SECOND)) == pytest.approx(0.8)
    assert not any(time.held for now_us, time in times.items() if now_us > 11 * SECOND)


@pytest.mark.parametrize(
    ("cap_ms", "patience_ms"), [(1000, 1600), (300, 900), (100, 300), (0, 250)]
)
@pytest.mark.parametrize("over_ms", [-1, 1])
def test_it_jumps_only_when_far_behind_and_a_low_cap_makes_that_sooner(
    cap_ms, patience_ms, over_ms
):
    timeline = Timeline(cap_ms * MS)
    timeline.commit(0, TICK_US, 0)
    timeline.advance(0)
    for tick in range(1, 500):  # the rest come this much sooner, until the first is forgotten
        timeline.commit(tick, TICK_US, tick * TICK_US - (patience_ms + over_ms) * MS)

    assert timeline.advance(1).jumped is (over_ms > 0)

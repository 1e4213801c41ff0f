from statistics import fmean, median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tileglide_tools.link import NAMED_NETS, Conditions, Link, load_net

MS = 1000
MINUTE_US = 60_000_000


def link(spec, seed=0):
    return Link(load_net(spec).down, seed)


def delays_ms(link, count=4000, size=100):
    """Of messages so far apart that none waits for another."""
    times_us = range(0, count * 10 * MINUTE_US, 10 * MINUTE_US)
    return [(link.delivery_us(sent_us, size) - sent_us) / MS for sent_us in times_us]


def arrivals_ms(link, *sent_ms, size=100):
    return [link.delivery_us(round(time_ms * MS), size) / MS for time_ms in sent_ms]


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("none", 0, 0),
        ("clean", 20, 22),
        ("jitter-50", 20, 70),
        ("jitter-150", 20, 170),
        ("50-150", 50, 150),
    ],
)
def test_each_fixed_name_fills_its_range_evenly_in_both_directions(name, least, most):
    for direction in load_net(name).links(seed=1):
        delays = delays_ms(direction)
        assert least <= min(delays) <= least + 0.5
        assert most - 0.5 <= max(delays) <= most
        assert median(delays) == pytest.approx((least + most) / 2, rel=0.05)


def test_a_seed_repeats_while_seeds_directions_and_connections_differ():
    net = load_net("jitter-150")
    runs = [net.links(1), net.links(1), net.links(2), net.links(1, connection=1)]
    draws = [tuple(delays_ms(direction, 5)) for links in runs for direction in links]
    assert draws[:2] == draws[2:4]
    assert len(set(draws)) == 6


def test_a_recorded_delay_holds_for_its_125_ms_and_the_list_loops():
    recorded = Link(Conditions(recording=(10 * MS, 30 * MS)))
    assert arrivals_ms(recorded, 0, 124.999, 125, 249, 250) == [10, 134.999, 155, 279, 279]
    assert arrivals_ms(recorded, 300) == [310]


def test_a_slow_message_turns_those_behind_it_into_a_burst():
    recorded = Link(Conditions(recording=(300 * MS, 10 * MS, 10 * MS, 10 * MS)))
    assert arrivals_ms(recorded, 0, 125, 250, 375) == [300, 300, 300, 385]


def test_a_stall_holds_the_last_part_of_each_period():
    stalling = link("latency=10,stall=300/5s")
    sent = (0, 4699, 4700, 4999, 5000, 9800)
    assert arrivals_ms(stalling, *sent) == [10, 4709, 5010, 5010, 5010, 10_010]


def test_a_bandwidth_cap_queues_a_burst_and_saves_nothing_up_while_idle():
    narrow = link("latency=10,rate=80kbit")
    assert arrivals_ms(narrow, 0, 0, 0, 5000, size=1000) == [110, 210, 310, 5110]


def test_a_cap_is_exact_for_messages_that_take_under_a_microsecond():
    fast = link("rate=1gbit")
    assert [fast.delivery_us(0, 1) for _ in range(1000)][-1] == 8


def test_a_loss_costs_a_round_trip_and_200_ms_which_doubles_each_time():
    delays = delays_ms(link("latency=50,loss=20%"))
    assert sorted(set(delays))[:4] == [50, 350, 950, 2150]
    assert delays.count(50) / len(delays) == pytest.approx(0.8, abs=0.02)


def test_a_long_message_runs_the_risk_of_each_segment():
    delays = delays_ms(link("loss=2%"), size=14_600)
    assert delays.count(0) / len(delays) == pytest.approx(0.98**10, abs=0.02)


def test_what_is_sent_in_a_lost_slot_is_sent_again_until_a_slot_works():
    outage = Link(Conditions(recording=(20 * MS, None, None, *[20 * MS] * 7)))
    assert arrivals_ms(outage, 125) == [125 + 240 + 480 + 20]
    assert outage.retransmits == 2


def test_a_link_that_loses_every_try_still_delivers_in_the_end():
    assert arrivals_ms(Link(Conditions(recording=(None,))), 0) == [200 * 255]


def test_a_heavy_tail_has_its_stated_mean_a_low_median_and_rare_long_delays():
    delays = sorted(delays_ms(link("tail=20"), 20_000))
    assert fmean(delays) == pytest.approx(20, rel=0.1)
    assert median(delays) == pytest.approx(8.3, rel=0.1)
    assert delays[-200] == pytest.approx(180, rel=0.15)


SPECS = st.sampled_from([*NAMED_NETS, "rate=9kbit", "loss=90%,stall=1s/2s,tail=500"])


@given(st.lists(st.tuples(st.integers(0, 300 * MS), st.integers(0, 9000), SPECS)), st.integers())
def test_nothing_overtakes_or_beats_the_latency_even_as_conditions_change(messages, seed):
    changing, now_us, last_us = link("none", seed), 0, 0
    for gap_us, size, spec in messages:
        now_us += gap_us
        changing.conditions = load_net(spec).down
        arrival_us = changing.delivery_us(now_us, size)
        assert arrival_us >= max(last_us, now_us + changing.conditions.latency_us)
        last_us = arrival_us

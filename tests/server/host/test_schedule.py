from hypothesis import given
from hypothesis import strategies as st

from tileglide_server.host import clock
from tileglide_server.host.schedule import TickSchedule


@given(st.lists(st.tuples(st.integers(100, 200), st.integers(0, 400))))
def test_a_tick_is_due_at_the_sum_of_the_announced_durations_however_late_they_ran(ticks):
    schedule = TickSchedule(start_us=7)
    for duration_us, late_us in ticks:
        assert schedule.begin_tick(schedule.due_us + late_us, duration_us) == 0

    assert schedule.due_us == 7 + sum(duration_us for duration_us, _ in ticks)


def test_after_a_suspension_four_ticks_are_caught_up_and_the_rest_written_off():
    schedule = TickSchedule(start_us=0)
    lost = []
    while schedule.due_us <= 60_000:
        lost.append(schedule.begin_tick(now_us=60_000, duration_us=125))

    assert lost == [59_500, 0, 0, 0, 0]
    assert schedule.due_us == 60_125


def test_a_long_overload_leaves_no_more_than_four_ticks_of_debt():
    schedule = TickSchedule(start_us=0)
    for now_us in range(0, 200_001, 200):
        schedule.begin_tick(now_us, duration_us=125)

    assert schedule.due_us == 200_000 - 4 * 125 + 125


async def test_a_sleep_ends_on_time_though_the_loop_rounds_its_timers(monkeypatch):
    now_us = 0

    def nap(seconds):
        nonlocal now_us
        now_us += round(seconds * 1e6)

    async def timer(seconds):
        nap(seconds and (seconds * 1000 // 1 + 1) / 1000)

    monkeypatch.setattr(clock, "now_us", lambda: now_us)
    monkeypatch.setattr(clock.time, "sleep", nap)
    monkeypatch.setattr(clock.asyncio, "sleep", timer)
    for due_us in range(125_037, 3_000_000, 125_037):
        await clock.sleep_until(due_us)
        assert now_us == due_us

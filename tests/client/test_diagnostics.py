"""The client's own figures are true to what it draws."""

from itertools import accumulate

import pytest

from tests.support import worlds
from tests.support.timing import MS, SECOND, lab, pauses, play, press
from tileglide_client.stumbles import StumbleCounter
from tileglide_tools.link import Conditions
from tileglide_tools.outputs import summary

WALK, RUN, REST = [1] * 10, [2] * 10, [0] * 5


def stumbles(strides, presses_ms=(0,)):
    """Of a hero that moves by these strides, on frames 20 ms apart."""
    counter = StumbleCounter()
    for frame, x in enumerate(accumulate([0, *strides])):
        if frame * 20 in presses_ms:
            counter.note_press(frame * 20 * MS)
        counter.note_frame(frame * 20 * MS, x, 0, snapped=False)
    return counter.count


@pytest.mark.parametrize(
    ("strides", "presses_ms", "count"),
    [
        (REST + WALK + REST, [0], 0),
        (REST + WALK + REST + WALK + REST + WALK, [0], 2),
        ([*WALK, 0.4, *WALK], [0], 1),
        ([*WALK, 0.6, *WALK], [0], 0),
        (REST + WALK + REST + WALK, [0, 80], 0),  # two taps, both made before the first shows
        (REST + WALK + REST + WALK, [0, 20], 1),  # the two keys of a diagonal
        (RUN + [0.9] * 10 + RUN, [0, 300], 0),
        (WALK + REST * 11 + WALK, [0], 0),
        (WALK * 10 + REST + WALK, [0, 200], 1),  # a turn in mid-walk does not pay for ever
    ],
)
def test_a_stumble_is_a_short_dip_that_no_press_explains(strides, presses_ms, count):
    assert stumbles(strides, presses_ms) == count


def test_the_closing_table_counts_a_stumble_that_is_no_hitch():
    simulation = lab("input seq 4:right+run:24")
    frames = play(simulation, 12)
    simulation.up.conditions = Conditions(latency_us=400 * MS)
    frames += play(simulation, 40)

    count = pauses([frame.hero.x for frame in frames])
    assert count > 0
    assert f"0.00% of frames\nstumbles         {count} " in summary(simulation.game)


def test_taps_and_clicks_are_no_stumbles():
    simulation = lab(net="latency=150")
    for tap in range(6):
        press(simulation, "right", SECOND + tap * 450 * MS, 50 * MS)
    frames = play(simulation, 40)
    x, y, _ = frames[-1].hero.tile
    for tick, dx in [(48, 2), (56, 0), (64, 2)]:
        simulation.game.run_script(f"click {x + dx} {y}")
        frames += play(simulation, tick)

    assert pauses([frame.hero[1:3] for frame in frames]) >= 7
    assert simulation.game.diagnostics.stumbles.count == 0


def test_recent_times_forget_a_slow_start():
    simulation = lab()
    work = simulation.game.diagnostics.frame_work_us
    for frame in filter(None, simulation.frames(48)):
        work.add(9000 if frame.now_us < 1.5 * SECOND else 1000)

    assert work.recent == 1000
    assert work.value > 2000


def test_a_press_that_a_wall_stops_is_not_timed():
    simulation = lab("input seq 4:left:2/10:right:1", plan=worlds.world("#@.."))

    play(simulation, 24)

    timed = simulation.game.diagnostics.key_to_motion_us
    assert timed.count == 1
    assert timed.value < 200 * MS


def test_time_without_a_connection_is_counted_apart():
    simulation = lab("input right 400")
    play(simulation, 56)
    game, connected = simulation.game, summary(simulation.game).splitlines()

    game.disconnect()
    for frame in range(1, 601):
        game.frame(simulation.now_us + frame * 20 * MS)

    assert summary(game).splitlines() == [*connected, "disconnected     12.0 s, not counted above"]

"""The hero on links with jitter and stalls, through the real client, link and server."""

from itertools import pairwise

import pytest

from tests.support.timing import MS, SECOND, TICK_US, lab, play, press, world
from tileglide_tools.link import Conditions

FRAME_US = 33 * MS


def tiles_by_tick(simulation, first, last):
    tiles = []
    for tick in range(first, last + 1):
        play(simulation, tick)
        tiles.append(simulation.player.hero.tile)
    return tiles


def stall_once(simulation, length_us, end_us):
    """Holds up what the client sends just before `end_us`."""
    simulation.up.conditions = Conditions(stall_us=length_us, stall_period_us=end_us)

    def mend(now_us):
        if now_us >= end_us:
            simulation.up.conditions = Conditions()

    simulation.before_frame.append(mend)


@pytest.mark.parametrize("seed", range(3))
def test_under_jitter_150_no_tick_of_a_run_is_left_without_its_step(seed):
    holds = (f"{160 + 33 * n}:{('right', 'left')[n % 2]}+run:24" for n in range(6))
    simulation = lab(f"input seq {'/'.join(holds)}", net="jitter-150", seed=seed, frame_us=FRAME_US)

    tiles = tiles_by_tick(simulation, 150, 365)

    steps = "".join("x" if a != b else " " for a, b in pairwise(tiles))
    assert steps.split() == ["x" * 24] * 6


@pytest.mark.parametrize("stall_ms", [500, 1200, 3000])
@pytest.mark.parametrize("pace", ["", "input run 999"])
def test_input_is_current_within_a_second_of_a_stalls_end(pace, stall_ms):
    def first_tick_back(simulation):
        press(simulation, "right", SECOND, 5 * SECOND)
        press(simulation, "left", 6 * SECOND)  # a second after the link's return, with no gap
        tiles = tiles_by_tick(simulation, 0, 64)
        assert all(a.distance(b) <= 1 for a, b in pairwise(tiles))
        return next(tick for tick, (a, b) in enumerate(pairwise(tiles)) if b.x < a.x)

    stalled = lab(pace, frame_us=FRAME_US)
    stall_once(stalled, stall_ms * MS, 5 * SECOND)

    assert first_tick_back(stalled) <= first_tick_back(lab(pace, frame_us=FRAME_US)) + 1


def test_a_long_stall_loses_no_tap_and_no_release():
    simulation = lab("input seq 40:cast:20", frame_us=FRAME_US)
    stall_once(simulation, 7 * SECOND, 8 * SECOND)
    for tap in range(16):
        press(simulation, "right", SECOND + tap * 3 * TICK_US, 140 * MS)
        press(simulation, "space", SECOND + tap * 3 * TICK_US + 200 * MS, 20 * MS)

    tiles = tiles_by_tick(simulation, 0, 130)

    made = simulation.server.rules.attacks_made(simulation.server.rules.world.heroes[0])
    assert (simulation.player.walk.steps, made["strike"], made["cast"]) == (16, 16, 1)
    assert all(a.distance(b) <= 1 for a, b in zip(tiles, tiles[2:], strict=False))


@pytest.mark.parametrize("frame_us", [FRAME_US, SECOND])
def test_a_delay_too_short_to_be_a_stall_leaves_a_hold_exact(frame_us):
    simulation = lab("input right+run 40", frame_us=frame_us)
    stall_once(simulation, 300 * MS, 2300 * MS)
    play(simulation, 60)

    assert simulation.player.walk.steps == 40


def test_holds_are_exact_again_after_a_stall():
    simulation = lab("input seq 0:right+run:24/48:left+run:24", frame_us=SECOND)
    stall_once(simulation, 2 * SECOND, 2900 * MS)
    play(simulation, 47)
    before = simulation.player.walk.steps
    play(simulation, 90)

    assert before < 24
    assert simulation.player.walk.steps == before + 24


def test_down_held_against_the_caves_wall_slides_on_into_a_corner():
    simulation = lab("input down 60", plan=world("cave"), frame_us=TICK_US)
    play(simulation, 64)

    tile, ground = simulation.player.hero.tile, simulation.player.region.ground
    assert tile[:2] != (14, 15)
    assert ground.exits(tile)[:3] == (None, None, None)  # east, south-east and south

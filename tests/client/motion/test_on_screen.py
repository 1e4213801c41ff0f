"""What the real client draws of the real server, in virtual time."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.support.timing import MS, SECOND, TICK_US, lab, play, warped_field, world
from tileglide_client.game import GameOptions
from tileglide_client.motion import SnapReason
from tileglide_server import Server
from tileglide_tools.lab import Simulation
from tileglide_tools.link import Conditions


def ring(**settings):
    return lab(plan=world("ring"), **settings)


def runner(frame):
    return next(actor for actor in frame.actors if actor is not frame.hero)


def speeds(frames):
    """The runner's, in tiles a second. It never moves diagonally, except round a corner."""
    spots = [(frame.now_us, runner(frame)) for frame in frames]
    return [
        (abs(b.x - a.x) + abs(b.y - a.y)) * SECOND / (t1 - t0)
        for (t0, a), (t1, b) in pairwise(spots)
    ]


def snaps(frames):
    return [snap.reason for frame in frames for snap in frame.snaps]


def test_the_frame_rate_changes_neither_position_nor_animation_phase():
    def sampled(fps):
        frames = play(lab("input seq 2:right:6/9:down+run:3", frame_us=Fraction(SECOND, fps)), 16)
        return [(each.hero.x, each.hero.clip, each.hero.frame) for each in frames[:: fps // 30]]

    slowest = sampled(30)

    assert slowest[-1][0] - slowest[0][0] == 6
    assert sampled(60) == sampled(120) == sampled(240) == slowest


@pytest.mark.parametrize("speed", [0.85, 0.1])
def test_a_walker_keeps_its_speed_across_tile_edges(speed):
    plan = world("ring")
    region = replace(plan.regions[0], spawns=(plan.regions[0].spawns[0]._replace(speed=speed),))
    frames = play(lab(plan=replace(plan, regions=(region,)), frame_us=20 * MS), 32)

    assert speeds(frames[20:]) == pytest.approx([8 * speed] * len(frames[21:]), rel=0.002)


def test_a_warp_to_the_next_tile_has_no_frame_in_between():
    x, y, _ = world("field").start.tile
    frames = play(lab("input right+down 1", plan=warped_field((1, 0), (1, 1))), 8)

    assert {frame.hero.y for frame in frames} == {y, y + 1}
    landed = next(frame for frame in frames if frame.hero.y > y)
    assert (landed.hero.x, snaps([landed])) == (x + 1, [SnapReason.TELEPORT])
    assert snaps(frames) == [SnapReason.TELEPORT]


def test_speed_is_constant_through_the_wrap_and_after_the_server_restarts_at_0():
    simulation = ring(first_tick=2**32 - 6)
    wrapping = play(simulation, 2**32 + 6)
    simulation.server = Server(world("ring"))
    simulation.cut()
    restarted = play(simulation, 12)

    for frames in (wrapping[10:], restarted[20:]):
        assert speeds(frames) == pytest.approx([8] * (len(frames) - 1), rel=1e-4)
    assert restarted[-1].tick == 11  # no frame falls on the instant of tick 12


def test_a_long_stall_is_one_hold_and_one_snap():
    simulation = ring(frame_us=25 * MS)
    simulation.down.conditions = Conditions(stall_us=5750 * MS, stall_period_us=7 * SECOND)
    frames = play(simulation, 64)

    held = {(runner(each).x, runner(each).y) for each in frames if 1.3 < each.now_us / SECOND < 7}
    assert held == {(12, 5)}
    assert snaps(frames) == [SnapReason.BUFFER_OVERRUN]
    assert speeds(frames[-40:]) == pytest.approx([8] * 39)
    assert frames[-40].now_us - frames[-40].time.tick * TICK_US == pytest.approx(127 * MS)


def test_a_change_of_tick_length_settles_within_two_seconds_without_a_snap():
    simulation = ring(frame_us=20 * MS)
    play(simulation, 16)

    for tick_ms, most_held_ms in [(50, 0), (250, 200)]:
        simulation.server.tick_duration_us = tick_ms * MS
        frames = play(simulation, simulation.server.tick + 3000 // tick_ms)

        assert snaps(frames) == []
        assert speeds(frames).count(0) * 20 <= most_held_ms
        assert speeds(frames[-50:]) == pytest.approx([1000 / tick_ms] * 49, rel=0.01)


def test_a_tick_that_shortens_by_over_the_jump_distance_is_one_snap():
    options = GameOptions(max_allowance_us=100 * MS)  # so it jumps from 300 ms behind
    simulation = Simulation(world("ring"), options=options, frame_us=20 * MS, tick_us=500 * MS)
    play(simulation, 2)
    simulation.server.tick_duration_us = 100 * MS
    frames = play(simulation, 16)

    assert snaps(frames) == [SnapReason.BUFFER_OVERRUN]
    assert speeds(frames[-20:]) == pytest.approx([10] * 19)

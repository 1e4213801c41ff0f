"""From a key to the server's tick, through the real client, link and server."""

import math
from itertools import pairwise

import pytest

from tests.support.timing import (
    MS,
    SECOND,
    TICK_US,
    lab,
    pauses,
    play,
    press,
    steps_after,
    warped_field,
    world,
)
from tileglide_client.input import Latch, ReleaseAll, TickInput
from tileglide_protocol.commands import InputFlag
from tileglide_tools.link import NAMED_NETS, Conditions

GRID = [(frame_ms, tick_ms) for frame_ms in (4, 7, 16, 33, 1000) for tick_ms in (16, 100, 125)]


def attacks(simulation, flag):
    made = simulation.server.rules.attacks_made(simulation.server.rules.world.heroes[0])
    return made["strike" if flag is InputFlag.ACTION else flag.name.lower()]


def one_frame_edges(frame_ms, tick_ms, edge):
    """Makes a one-frame press or release on every frame of a tick, in turn.

    Returns how many were made, and how many the server acted on. `action` strikes once for each
    press, and `cast` fires once for each release.
    """
    # Each edge is two ticks after the last, so that none share one, and a frame further on.
    count = max(math.ceil(tick_ms / frame_ms), 3)
    starts = [math.ceil(2 * n * max(tick_ms / frame_ms, 1)) + n for n in range(count + 1)]
    flag = InputFlag.ACTION if edge == "press" else InputFlag.CAST
    entries = "/".join(
        f"{start}:{flag:#x}:{1 if edge == 'press' else after - start - 1}"
        for start, after in pairwise(starts)
    )
    simulation = lab(f"input fseq {entries}", frame_us=frame_ms * MS, tick_us=tick_ms * MS)
    play(simulation, (starts[-1] + 2) * frame_ms // tick_ms + 3)
    return count, attacks(simulation, flag)


@pytest.mark.parametrize("edge", ["press", "release"])
@pytest.mark.parametrize(("frame_ms", "tick_ms"), GRID)
def test_a_one_frame_edge_counts_once_on_any_frame_of_a_tick(frame_ms, tick_ms, edge):
    made, counted = one_frame_edges(frame_ms, tick_ms, edge)

    assert counted == made


@pytest.mark.parametrize("edge", ["press", "release"])
@pytest.mark.parametrize(("frame_ms", "tick_ms"), [(4, 16), (7, 16), (16, 100), (33, 125)])
def test_without_the_latch_the_grid_loses_edges(frame_ms, tick_ms, edge, monkeypatch):
    consume = Latch.consume

    def read_once_a_tick(latch, events):
        before, now = consume(latch, []).held, consume(latch, events).held
        return TickInput(now, now & ~before, before & ~now)

    monkeypatch.setattr(Latch, "consume", read_once_a_tick)
    made, counted = one_frame_edges(frame_ms, tick_ms, edge)

    assert counted < made


@pytest.mark.parametrize("net", NAMED_NETS)
@pytest.mark.parametrize(
    ("frame_ms", "tick_ms", "mode"),
    [(250, 1000, "agile"), (1000, 125, "frame"), (1000, 33, "agile")],
)
def test_a_run_of_40_ticks_moves_exactly_40_tiles(net, frame_ms, tick_ms, mode):
    simulation = lab(
        "input right+run 40", net=net, mode=mode, frame_us=frame_ms * MS, tick_us=tick_ms * MS
    )
    play(simulation, 44 + 2000 // tick_ms)

    x, y, depth = world("field").start.tile
    assert simulation.player.hero.tile == (x + 40, y - 40, depth)


@pytest.mark.parametrize(("mode", "steps"), [("agile", 4), ("frame", 1)])
def test_at_1_fps_four_taps_are_four_steps_unless_they_share_a_tick(mode, steps):
    script = "input seq 0:right:1/2:right:1/4:right:1/6:right:1"

    assert steps_after(lab(script, mode=mode, frame_us=SECOND), 24) == steps


@pytest.mark.parametrize("seed", range(3))
def test_under_jitter_150_a_run_from_the_first_instant_pauses_at_most_twice(seed):
    frames = play(lab("input right+run 40", net="jitter-150", seed=seed), 47)

    assert frames[-1].hero.x - frames[0].hero.x == 40
    assert pauses(frame.hero.x for frame in frames) <= 2


def test_a_key_is_drawn_moving_within_100_ms_on_average():
    simulation = lab()
    for step in range(25):  # one tap at each 5 ms of the tick
        press(simulation, "up", SECOND + step * 630 * MS, 30 * MS)
    play(simulation, 136)

    latency = simulation.game.diagnostics.key_to_motion_us
    assert latency.count == 25
    assert latency.value <= 100 * MS


@pytest.mark.parametrize(
    ("script", "flag", "uses"),
    [
        ("input throw 4", InputFlag.THROW, 1),
        ("input throw 9", InputFlag.THROW, 3),
        ("input action 9", InputFlag.ACTION, 1),
        ("input right 9; input seq 1:action:1/2:action:1", InputFlag.ACTION, 2),
        ("input cast 9", InputFlag.CAST, 1),
        ("input cast 99", InputFlag.CAST, 0),
    ],
)
@pytest.mark.parametrize("frame_ms", [50, 1000])
def test_throw_repeats_action_does_not_and_cast_fires_on_release(script, flag, uses, frame_ms):
    simulation = lab(script, net="jitter-150", frame_us=frame_ms * MS)
    play(simulation, 28)

    assert attacks(simulation, flag) == uses


def test_a_scripted_click_walks_there():
    x, y, depth = world("field").start.tile
    simulation = lab(f"click {x + 3} {y - 2}", net="clean", frame_us=50 * MS)
    play(simulation, 10)

    assert simulation.player.hero.tile == (x + 3, y - 2, depth)


def test_a_stall_leaves_no_lag_behind_while_run_stays_down():
    simulation = lab("input run 99; input seq 20:right:1", frame_us=50 * MS)
    simulation.up.conditions = Conditions(stall_us=SECOND, stall_period_us=1500 * MS)
    play(simulation, 12)
    simulation.up.conditions = Conditions()

    assert steps_after(simulation, 22) == 1


def test_an_idle_player_sends_one_message_a_second(monkeypatch):
    simulation, sent = lab(frame_us=50 * MS), []
    monkeypatch.setattr(simulation.up, "delivery_us", lambda at_us, _: sent.append(at_us) or at_us)
    play(simulation, 24)

    assert sent == [0, SECOND, 2 * SECOND, 3 * SECOND]


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("length_ms", [1, 30])
def test_a_tap_at_any_phase_of_the_tick_is_exactly_one_step(length_ms, running):
    simulation = lab(frame_us=33 * MS)
    if running:
        press(simulation, "left-shift", 0)
    for tap in range(25):
        press(simulation, "right", tap * (4 * TICK_US + 5 * MS), length_ms * MS)

        assert steps_after(simulation, 4 * tap + 4) == tap + 1


@pytest.mark.parametrize("net", ["none", "jitter-150"])
@pytest.mark.parametrize("start_ms", [0, 45, 90])
def test_ten_taps_140_ms_apart_while_running_are_ten_tiles(start_ms, net):
    simulation = lab(net=net)
    press(simulation, "left-shift", 0)
    for tap in range(10):
        press(simulation, "right", (start_ms + 140 * tap) * MS, 30 * MS)

    assert steps_after(simulation, 20) == 10


@pytest.mark.parametrize("start_ms", [0, 45, 90])
@pytest.mark.parametrize(("script", "ticks_a_step"), [("", 2), ("input run 99", 1)])
def test_mashing_is_no_faster_than_holding_and_stops_within_a_step(script, ticks_a_step, start_ms):
    masher, holder = lab(script), lab(script)
    for tap in range(40):
        press(masher, "right", (start_ms + 50 * tap) * MS, 25 * MS)
    press(holder, "right", start_ms * MS)
    last_tick = math.ceil((start_ms + 1975) * MS / TICK_US)

    for tick in range(last_tick + 1):
        assert steps_after(masher, tick) <= steps_after(holder, tick)
    by_the_release = masher.player.walk.steps
    assert by_the_release >= 16 // ticks_a_step
    assert steps_after(masher, last_tick + 8) <= by_the_release + 1


def test_a_key_held_across_a_warp_fires_it_once():
    simulation = lab(plan=warped_field((2, 0), (0, 30)), net="latency=100")
    press(simulation, "right", 0, 2 * SECOND)
    press(simulation, "down", 0, 2 * SECOND)

    frames = play(simulation, 24)

    assert sum(len(frame.snaps) for frame in frames) == 1
    assert frames[-1].hero.y - frames[0].hero.y == 30
    assert frames[-1].hero.x > frames[0].hero.x


def test_losing_focus_with_a_key_down_stops_the_hero_for_good():
    simulation = lab()
    press(simulation, "right", 0)
    assert steps_after(simulation, 8) == 4
    simulation.game.post(ReleaseAll(simulation.now_us))

    assert steps_after(simulation, 24) == 4


@pytest.mark.parametrize(("seconds", "reconnections"), [(3, 0), (45, 1)])
def test_a_freeze_with_a_key_down_stops_the_hero_and_the_client_recovers(seconds, reconnections):
    simulation = lab(net="clean")
    press(simulation, "right", 0)
    play(simulation, 8)
    hero = simulation.player.hero
    simulation.skip_frames(seconds * SECOND)

    last = play(simulation, 8 + 8 * seconds + 8)[-1]

    assert hero.tile.distance(world("field").start.tile) == 4
    assert simulation.game.diagnostics.reconnections == reconnections
    assert last.now_us - last.time.tick * TICK_US < 160 * MS
    assert simulation.player.walk.steps == (0 if reconnections else 4)

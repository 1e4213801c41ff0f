"""A predicted hero's own blows and shots, and what its commands say that it saw."""

from itertools import groupby, pairwise
from pathlib import Path

import pytest

from tests.client.prediction.test_hero import FRAME_US, hero_of, predicting, run
from tests.support.screen import actors
from tests.support.worlds import lawn, world
from tileglide_client.game import GameOptions
from tileglide_client.input import Button
from tileglide_protocol.commands import InputFlag
from tileglide_protocol.messages import Report
from tileglide_protocol.wire import decode_client
from tileglide_server import GamePlan
from tileglide_server.rules import ClipKind, Rules, action
from tileglide_tools.lab import Simulation

RANGE = world(lawn(61), unlimited_arrows=True, view_radius=16)


def press(simulation, flag, at_us, for_us=1_000):
    waiting = [Button(at_us, "key", True, flag), Button(at_us + for_us, "key", False, flag)]

    def hands(now_us):
        while waiting and waiting[0].time_us <= now_us:
            simulation.game.post(waiting.pop(0))

    simulation.before_frame.append(hands)


def starts(frames, clip):
    """When the hero is drawn starting a clip."""
    runs = groupby(frames, lambda frame: frame.hero.clip is clip and frame.hero.frame == 0)
    return [next(each).now_us for is_first, each in runs if is_first]


@pytest.mark.parametrize("phase_us", range(0, 125_000, 40_000))
@pytest.mark.parametrize(
    ("flag", "clip", "after_us"),
    [
        (InputFlag.ACTION, ClipKind.STRIKE, 0),
        (InputFlag.THROW, ClipKind.THROW, 0),
        (InputFlag.CAST, ClipKind.CAST, 200_000),
    ],
)
def test_a_clip_starts_on_the_next_frame_and_plays_once(flag, clip, after_us, phase_us):
    simulation, at_us = predicting(RANGE), 2_000_001 + phase_us
    press(simulation, flag, at_us, 200_000)

    (started_us,) = starts(run(simulation, 32), clip)

    assert 0 <= started_us - at_us - after_us <= FRAME_US


@pytest.mark.parametrize("why", ["frozen", "arrows"])
def test_an_action_that_would_do_nothing_plays_no_clip(why):
    simulation = predicting(world(lawn(9)))
    run(simulation, 2)
    setattr(hero_of(simulation), why, {"frozen": True, "arrows": 0}[why])
    press(simulation, InputFlag.THROW, 2_000_000)

    assert starts(run(simulation, 32), ClipKind.THROW) == []


class Drill(Rules):
    hero = "hero"
    blows = 0

    @action(key="f", repeat=3, cooldown=5, clip=ClipKind.STRIKE)
    def throw(self, hero):
        self.blows += 1
        hero.animate(ClipKind.STRIKE)


@pytest.mark.parametrize("script", ["0:throw:30", "0:throw:1/2:throw:1/5:throw:1/9:throw:8"])
def test_repeats_and_cooldowns_play_as_many_clips_as_the_server_does(script):
    simulation = predicting(GamePlan("drill", Drill, world(lawn(9)), Path()))
    run(simulation, 16)
    simulation.game.run_script(f"input seq {script}")

    frames = run(simulation, 60)

    assert len(starts(frames, ClipKind.STRIKE)) == simulation.server.rules.blows > 2


def test_a_shot_on_the_run_leaves_the_hand_and_stays_ahead_of_it():
    simulation = predicting(RANGE)
    simulation.game.run_script("input seq 16:right+run:20/22:throw:1")

    flight = [(f.hero.x, shot.x) for f in run(simulation, 44) for shot in actors(f, "arrow")]

    assert 0 <= flight[0][1] - flight[0][0] < 0.3
    assert all(shot >= hero for hero, shot in flight[:24])
    assert all(0 <= b[1] - a[1] < 0.4 for a, b in pairwise(flight))


def test_a_shot_that_left_the_hand_does_not_pass_the_wall_that_stops_it():
    simulation = predicting(world("@.........#....", unlimited_arrows=True, view_radius=16))
    simulation.game.run_script("input seq 16:right+run:20/20:throw:1")

    flight = [shot.x for frame in run(simulation, 44) for shot in actors(frame, "arrow")]

    assert flight[0] > 6
    assert max(flight) <= 9


def test_damage_is_never_predicted():
    def first_mark(predict):
        simulation = predicting(world("@d"))
        simulation.game.controls.menu.predict = predict
        simulation.game.run_script("input seq 8:right:1/16:action:1")
        return next(frame.now_us for frame in run(simulation, 32) if frame.effects)

    assert first_mark(True) == first_mark(False)


def reports_of(simulation):
    sent, outgoing = [], simulation.game.outgoing

    def noting(now_us):
        messages = outgoing(now_us)
        sent.extend(each for each in map(decode_client, messages) if isinstance(each, Report))
        return messages

    simulation.game.outgoing = noting
    return sent


@pytest.mark.parametrize("phase_us", range(0, 125_000, 40_000))
@pytest.mark.parametrize(("flag", "after_us"), [(InputFlag.THROW, 0), (InputFlag.CAST, 300_000)])
def test_a_command_carries_the_render_time_of_the_frame_that_was_aimed_by(flag, after_us, phase_us):
    simulation, at_us = predicting(RANGE), 2_000_001 + phase_us
    press(simulation, flag, at_us, 300_000)
    sent = reports_of(simulation)

    on_screen = [frame for frame in run(simulation, 24) if frame.now_us <= at_us + after_us][-1]

    commands = [each.command for each in sent if each.command]
    assert commands[-1 if after_us else 0].render_time == int(on_screen.time.tick * 256)


@pytest.mark.parametrize("default", [False, True])
@pytest.mark.parametrize("chosen", [None, False, True])
def test_the_players_choice_outranks_the_games_and_the_server_is_told(chosen, default):
    plan = GamePlan("game", type("Game", (Rules,), {"predict": default}), world("@.."), Path())
    simulation = Simulation(plan, options=GameOptions(predict=chosen))
    sent = reports_of(simulation)

    run(simulation, 10)

    assert sent[-1].is_predicted == (default if chosen is None else chosen)

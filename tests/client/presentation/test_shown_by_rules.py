"""What a game's rules show and play, from a real server to the frames."""

from itertools import pairwise
from pathlib import Path

import pytest

from tests.client.presentation.test_render_order import effects, holds_from
from tests.support.screen import Screen
from tests.support.sounds import wav
from tests.support.worlds import lawn, world
from tileglide_client.game import GameOptions
from tileglide_client.presentation.frame import EffectKind
from tileglide_protocol.game_info import ChatLine
from tileglide_server import GamePlan
from tileglide_server.rules import Rules, Sound, Status
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net


@pytest.fixture
def sound(tmp_path):
    (tmp_path / "tap.wav").write_bytes(wav())
    return Sound(tmp_path / "tap.wav")


def game(drawing="@" + "." * 30, **settings):
    rules = type("Game", (Rules,), settings)
    return GamePlan("game", rules, world(drawing, view_radius=30), Path())


def start(*arguments, **settings):
    screen = Screen(game(*arguments, **settings))
    return screen, screen.party.rules.world.heroes[0], screen.party.rules.world


def heard(frames):
    return [(frame.time.tick, sound) for frame in frames for sound in frame.sounds]


@pytest.mark.parametrize(
    ("show", "shows"),
    [
        (lambda hero: hero.hud.update(Gold=3), lambda frame: frame.panels),
        (lambda hero: hero.inventory.update(Key=1), lambda frame: frame.panels),
        (lambda hero: hero.ask("Well?"), lambda frame: frame.panels),
        (lambda hero: hero.say("Hello"), lambda frame: effects(frame, EffectKind.SPEECH)),
        (
            lambda hero: setattr(hero, "status", Status.CHARGING),
            lambda frame: effects(frame, EffectKind.WIND_UP),
        ),
    ],
    ids=["hud", "inventory", "dialogue", "speech", "wind-up"],
)
def test_it_waits_for_the_render_time(show, shows):
    screen, hero, _ = start()
    show(hero)
    assert holds_from(1, screen.run(12), shows)


def test_chat_shows_at_once_and_goes_stale_but_is_kept():
    screen, hero, _ = start()
    hero.tell("Welcome")
    first, *_, last = screen.run(100)
    assert first.time.tick < 1 and first.hud.chat == last.hud.chat == (ChatLine("", "Welcome"),)
    assert (first.hud.fresh_lines, last.hud.fresh_lines) == (1, 0)


def test_new_words_take_the_place_of_the_last():
    screen, hero, _ = start()
    hero.say("One")
    frames = screen.run(2)
    hero.say("Two")
    said = [tuple(each.text for each in frame.effects) for frame in frames + screen.run(30)]
    assert [*dict.fromkeys(said)] == [(), ("One",), ("Two",)] and said[-1] == ()


def test_a_wind_up_ends_with_its_status_and_a_return_follows_a_fall():
    screen, hero, _ = start()
    for status, kinds in (
        (Status.CHARGING, [EffectKind.WIND_UP]),
        (Status.FALLEN, []),
        (Status(0), [EffectKind.RETURN]),
    ):
        hero.status = status
        assert [effect.kind for effect in screen.run(3)[-1].effects] == kinds


def test_a_sound_plays_once_on_the_frame_that_reaches_its_tick(sound):
    screen, hero, _ = start(tap=sound)
    hero.hear(sound)
    ((tick, played),) = heard(screen.run(4))
    assert 1 <= tick < 1.13 and (played.volume, played.pan) == (1, 0)


def test_a_sound_is_quieter_from_further_off_and_comes_from_its_side(sound):
    screen, _, place = start("." * 12 + "@" + "." * 25, tap=sound)
    sounds = []
    for x in (10, 17, 27, 37):
        place.spawn("hare", (x, 0)).play(sound)
        sounds += [each for _, each in heard(screen.run(3))]
    near_left, right, far_right = sounds
    assert 1 > near_left.volume > right.volume > far_right.volume > 0
    assert near_left.pan < 0 < right.pan < far_right.pan < 1


def test_sounds_that_were_due_during_a_stall_are_not_played_after_it(sound):
    screen, hero, _ = start(tap=sound)
    hero.hear(sound)
    for _ in range(40):
        screen.party.run()
        screen.presentation.commit(screen.me.commits[-1], screen.now_us)
        screen.now_us += 125_000
    assert not heard(screen.run(4))


@pytest.mark.parametrize("predict", [False, True])
@pytest.mark.parametrize("net", ["none", "mobile"])
def test_each_step_sounds_once(sound, predict, net):
    plan = game(lawn(31), hero="hero", footsteps={"hero": sound})
    simulation = Simulation(plan, net=load_net(net), options=GameOptions(predict=predict))
    simulation.game.run_script("input seq 8:right:10/24:down+run:6")
    frames = [frame for frame in simulation.frames(60) if frame]
    assert frames[-1].hero.tile[:2] == (20, 21) and len(heard(frames)) == 11


def test_a_rollback_repeats_no_footstep(sound):
    plan = game(lawn(31), hero="hero", footsteps={"hero": sound})
    simulation = Simulation(plan, net=load_net("latency=200"), options=GameOptions(predict=True))
    simulation.game.run_script("input seq 8:right+run:12")
    frames = [*simulation.frames(16)]
    simulation.server.rules.world.heroes[0].run_speed = 0.5
    frames = [frame for frame in (*frames, *simulation.frames(50)) if frame]
    drawn = sum(abs(after.hero.x - before.hero.x) for before, after in pairwise(frames))
    assert simulation.game.diagnostics.corrections
    assert frames[-1].hero.x - 15 <= len(heard(frames)) <= round(drawn) + 1

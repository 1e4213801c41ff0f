from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from tests.support.screen import Screen, actors, track
from tests.support.worlds import FLOOR_SPRITE, lawn, patrol, world
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import Traits
from tileglide_protocol.manifest import AnimationFrame, ClipKind
from tileglide_protocol.records import Appear, Change, Motion

GLIDES = int(Motion.INTERPOLATABLE)


def runs(values):
    return [value for value, _ in groupby(values)]


@pytest.mark.parametrize("flags", ["right", "right run"])
def test_walk_frames_follow_distance_and_do_not_restart_on_each_tile(flags):
    heroes = [frame.hero for frame in Screen(world("@" + "." * 8)).run(8, flags)]

    assert {hero.clip for hero in heroes} == {ClipKind.WALK}
    assert [hero.frame for hero in heroes] == [int(hero.x * 4) % 8 for hero in heroes]


def test_a_stop_settles_into_idle_on_its_tile():
    screen = Screen(world("@.."))
    heroes = [frame.hero for frame in screen.run(1, "right") + screen.run(4)]

    assert runs(hero.clip for hero in heroes) == [ClipKind.WALK, ClipKind.IDLE]
    assert {hero.x for hero in heroes if hero.clip is ClipKind.IDLE} == {1}


@pytest.mark.parametrize("tick_us", [50_000, 250_000])
@pytest.mark.parametrize(("anim_speed", "ticks"), [(8, 0.5), (48, 3)])
def test_a_frame_of_a_clip_lasts_anim_speed_times_the_tick(tick_us, anim_speed, ticks):
    screen = Screen(world("@"), tick_us=tick_us)
    screen.forge(Change(1, GLIDES, Traits(anim_speed=anim_speed)))
    frames = [frame for _ in range(40) for frame in screen.forge()][8:]
    changes = [b.now_us for a, b in pairwise(frames) if a.hero.frame != b.hero.frame]

    mean_us = (changes[-1] - changes[0]) / (len(changes) - 1)
    assert mean_us == pytest.approx(ticks * tick_us, rel=0.02)


def test_an_action_wins_over_walking_and_keeps_the_glide():
    def walk(second_tick):
        screen = Screen(world("@....."))
        return [
            f.hero
            for f in screen.run(1, "right") + screen.run(1, second_tick) + screen.run(5, "right")
        ]

    striking, walking = walk("right action"), walk("right")

    assert [hero.x for hero in striking] == [hero.x for hero in walking]
    assert runs(hero.clip for hero in striking) == [ClipKind.WALK, ClipKind.STRIKE, ClipKind.WALK]
    assert runs(hero.frame for hero in striking if hero.clip is ClipKind.STRIKE) == [0, 1, 2, 3]
    assert striking[-1] == walking[-1]


def test_a_projectile_faces_its_flight_spins_and_turns_at_a_mirror():
    screen = Screen(world("....@..M"))
    bolts = [bolt for _, bolt in track(screen.run(1, "cast") + screen.run(8), "bolt")]
    turn = max(range(len(bolts)), key=lambda at: bolts[at].x)

    assert bolts[turn].x == pytest.approx(6, abs=0.125)
    assert {bolt.facing for bolt in bolts[:turn]} == {Direction.EAST}
    assert {bolt.facing for bolt in bolts[turn + 1 :]} == {Direction.WEST}
    spin = runs(bolt.frame for bolt in bolts)
    assert len(spin) > 8
    assert all(b == (a + 1) % 4 for a, b in pairwise(spin))


def test_one_who_comes_into_view_having_turned_since_its_step_ends_up_facing_that_way():
    screen = Screen(world("@..."))
    turned = Traits(facing=Direction.NORTH)
    screen.forge(Appear(9, 0, GLIDES, Tile(2, 0), 0, Direction.WEST, 512, 0, True, turned))

    assert screen.forge()[-1].actors[-1].facing is Direction.NORTH


def test_nothing_depends_on_the_frame_rate():
    def pictures(frames_per_tick):
        plan = world(lawn(9), spawns=[patrol("hare", (0, 0), (8, 0)), patrol("dummy", (8, 4))])
        screen = Screen(plan, frames_per_tick=frames_per_tick)
        keys = ("right", "throw", "", "cast", "up left run", "action", "", "")
        frames = [frame for flags in keys for frame in screen.run(2, flags)]
        return [(frame.actors, frame.effects) for frame in frames[:: frames_per_tick // 4]]

    assert pictures(4) == pictures(8) == pictures(40)


def test_a_still_scene_changes_only_when_an_idle_frame_does():
    frames = Screen(world("@.d!")).run(12)[8:]
    stepped = [
        [x.frame for x in a.actors] != [x.frame for x in b.actors] for a, b in pairwise(frames)
    ]

    assert [frame.changed for frame in frames[1:]] == stepped
    assert sum(stepped) == 5


def test_a_scene_with_no_idle_animation_never_changes():
    screen = Screen(world("@.d"))
    dummy = actors(screen.run(1)[-1], "dummy")[0].look.figure
    screen.forge(Change(2, GLIDES, Traits(figure=dummy)))
    screen.forge()

    assert not any(frame.changed for _ in range(10) for frame in screen.forge())


def test_every_frame_of_a_glide_is_a_change():
    assert all(frame.changed for frame in Screen(world("@....")).run(4, "right run"))


def test_an_animated_tile_runs_in_real_time_and_marks_the_frame_as_changed():
    plan = world("@.")
    manifest = plan.regions[0].manifest
    flicker = replace(manifest.sprites[0], frames=(AnimationFrame(2, 100), AnimationFrame(3, 200)))
    manifest = replace(manifest, sprites=(flicker, *manifest.sprites[1:]))
    frames = Screen(replace(plan, regions=(replace(plan.regions[0], manifest=manifest),))).run(6)

    showing = [frame.animated_sprites[FLOOR_SPRITE] for frame in frames]
    assert showing == [2 if frame.now_us % 300_000 < 100_000 else 3 for frame in frames]
    assert all(b.changed for a, b in pairwise(frames) if a.animated_sprites != b.animated_sprites)

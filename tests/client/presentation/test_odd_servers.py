"""Whatever the codec and the replica accept can be drawn."""

from functools import partial
from random import Random

import pytest

from tests.support.screen import Screen
from tests.support.worlds import lawn, world
from tileglide_client.presentation.schedule import Schedule
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import DIRECTIONS, Tile
from tileglide_protocol.look import Traits
from tileglide_protocol.manifest import CLEAR, WHITE, ClipKind
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Step,
)


def odd_records(random, hero):
    """One or two records. The hero is only ever put back on its own tile."""
    who, way = random.randint(1, 3), random.choice(DIRECTIONS)
    flags, duration = random.choice((0, 1, 1, 1, 5, 9)), random.choice((64, 256, 700, 4095))
    traits = Traits(
        figure=random.randrange(20),
        pose=random.choice(list(ClipKind)),
        aura=random.choice((CLEAR, WHITE)),
        shooter=random.randrange(3),
        size=2,
        parts=random.randint(1, 15),
    )
    tile, anchor = Tile(random.randrange(5), random.randrange(5), random.randrange(2)), 0
    if who == hero.entity_id:
        tile, anchor = hero.tile, int(Motion.CAMERA_ANCHOR)
    glide = way, duration, random.randrange(-255, duration), random.random() < 0.5
    appear = Appear(who, random.randrange(2), flags | anchor, tile, 0, *glide, traits)
    clear = Clear(who, random.choice(list(ClearReason)))
    return random.choice(
        (
            [appear],
            [clear],
            [clear, appear],
            [Step(who, flags, way, duration)],
            [Climb(who, flags, way, duration, random.randrange(2), random.randrange(32))],
            [Change(who, flags, traits)],
            [Act(who, random.choice(list(ClipKind)), way, random.randint(1, 255))],
            [Hit(who, 1)],
        )
    )


def play(seed, ticks):
    random, screen, drawn = Random(seed), Screen(world(lawn(5)), frames_per_tick=2), 0
    for _ in range(ticks):
        hero = screen.me.replica.hero
        records = [each for _ in range(random.randrange(4)) for each in odd_records(random, hero)]
        try:
            frames = screen.forge(*records, ticks_on=random.choice((0, 1, 1, 1, 9)))
        except ProtocolError:
            continue
        for frame in frames:
            assert frame.hero in frame.actors
            for actor in frame.actors:
                clips = frame.manifest.figures[actor.look.figure].clips
                counts = {ClipKind.FALLEN: 1} | {clip.kind: clip.frames for clip in clips}
                assert 0 <= actor.frame < counts[actor.clip]
            drawn += 1
    return drawn


@pytest.mark.parametrize("seed", range(5))
def test_every_frame_has_a_hero_and_names_only_art_that_exists(seed):
    assert play(seed, ticks=400) > 100


def test_changes_that_wait_are_bounded_by_the_tiles_that_they_hold():
    schedule, applied = Schedule(), []

    for tick in range(10):
        schedule.at(tick, partial(applied.append, tick), items=100_000)

    assert applied == list(range(8))


def test_a_hero_whose_past_is_erased_behind_its_back_is_still_drawn():
    screen = Screen(world(lawn(5)))
    screen.run(4)
    hero = screen.me.replica.hero
    plain = Appear(hero.entity_id, hero.generation, int(Motion.INTERPOLATABLE), hero.tile)

    frames = screen.forge(
        Clear(hero.entity_id, ClearReason.OUT_OF_SIGHT),
        plain,
        Clear(hero.entity_id, ClearReason.REVOKED),
        plain._replace(motion_flags=int(Motion.INTERPOLATABLE | Motion.CAMERA_ANCHOR)),
    )

    assert {(frame.hero.x, frame.hero.y) for frame in frames} == {(2, 2)}

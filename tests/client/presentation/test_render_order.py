"""Nothing happens on screen before the render time gets there, except what must happen at once."""

import pytest

from tests.support.screen import Screen, actors, snaps, track
from tests.support.worlds import OPEN_DOOR_SPRITE, joined, patrol, region, world
from tileglide_client.motion import SnapReason
from tileglide_client.presentation.frame import EffectKind
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import Clear, ClearReason, Hit
from tileglide_server.world.plan import Spot


def holds_from(tick, frames, is_true):
    """Whether something is so from a render time on, and not while it was only committed."""
    seen = [(frame.time.tick, frame.tick, bool(is_true(frame))) for frame in frames]
    assert any(time < tick <= committed for time, committed, _ in seen)
    assert seen[-1][0] >= tick
    return all(truth == (time >= tick) for time, _, truth in seen)


def effects(frame, kind):
    return [effect for effect in frame.effects if effect.kind is kind]


def test_a_spawn_shows_on_its_tick_and_on_its_tile():
    screen = Screen(world("@.."))
    screen.party.drop("potion", 2, 0)
    frames = screen.run(3)

    assert holds_from(1, frames, lambda frame: actors(frame, "potion"))
    assert {(actor.x, actor.y) for _, actor in track(frames, "potion")} == {(2, 0)}


def test_a_door_opens_on_its_tick():
    frames = Screen(world("@.+.")).frames(3, "right")

    assert holds_from(
        1, frames, lambda f: f.scenery.cells[2, 0, 0].sprites[0][1] == OPEN_DOOR_SPRITE
    )


@pytest.mark.parametrize(
    "is_true",
    [
        pytest.param(lambda scenery: Tile(5, 0) in scenery.sight, id="fog lifts"),
        pytest.param(lambda scenery: Tile(0, 0) not in scenery.sight, id="fog falls"),
        pytest.param(lambda s: any(cell.light == 255 for cell in s.cells.values()), id="light"),
    ],
)
def test_fog_and_light_change_on_their_tick(is_true):
    frames = Screen(world("..@..*", view_radius=2, ambient_light=0)).frames(3, "right")

    assert holds_from(1, frames, lambda frame: is_true(frame.scenery))


def test_damage_and_health_show_when_the_arrow_lands():
    screen = Screen(world("@.....d"))
    frames = screen.run(1, "throw") + screen.run(5)
    ((landed, _),) = screen.me.records(Hit)

    assert holds_from(landed, frames, lambda frame: effects(frame, EffectKind.DAMAGE))
    assert holds_from(landed, frames, lambda frame: actors(frame, "dummy")[0].look.health < 100)
    assert holds_from(landed, frames[:-16], lambda frame: effects(frame, EffectKind.IMPACT))


def test_damage_travels_with_its_victim():
    screen = Screen(world("@" + "." * 8, spawns=[patrol("goblin", (2, 0), (8, 0))]))
    frames = screen.run(1, "throw") + screen.run(7)
    marked = [
        (e.actor, actors(f, "goblin")[0]) for f in frames for e in effects(f, EffectKind.DAMAGE)
    ]

    assert len({victim.x for _, victim in marked}) > 20
    assert all(mark == victim for mark, victim in marked)


def test_the_slain_fall_and_then_go_on_their_ticks_and_the_kill_shows_where_they_lay():
    screen = Screen(world("@n"))
    screen.party.the("snail").glide_end = 2**20  # keeps it from crawling off
    frames = screen.run(1, "action") + screen.run(9)
    ((gone, _),) = screen.me.records(Clear)

    assert holds_from(1, frames[:32], lambda f: actors(f, "snail")[0].clip is ClipKind.FALLEN)
    assert holds_from(gone, frames, lambda frame: not actors(frame, "snail"))
    assert holds_from(gone, frames, lambda frame: effects(frame, EffectKind.KILL))
    assert effects(frames[-1], EffectKind.KILL)[0].actor.x == 1


@pytest.mark.parametrize(
    ("drawing", "x"), [("@d..", 1), ("@.d.", 2), ("@....d.", 5), ("@.#.", 1), ("@...#.", 3)]
)
def test_an_arrow_is_drawn_from_the_bow_up_to_its_impact_and_no_further(drawing, x):
    screen = Screen(world(drawing))
    flight = track(screen.run(1, "throw") + screen.run(6), "arrow")
    landed = next(t for t, clear in screen.me.records(Clear) if clear.reason is ClearReason.IMPACT)

    assert [actor.x for _, actor in flight] == pytest.approx([min(2 * t, x) for t, _ in flight])
    assert flight[0][1].x <= 0.25
    assert flight[-1][1].x >= x - 0.25
    assert landed - 0.25 <= flight[-1][0] < landed


def test_the_next_holder_of_an_id_inherits_nothing():
    screen = Screen(world("@.d.."))
    old = screen.party.the("dummy")
    frames = screen.run(1, "throw")
    screen.party.region.remove(old, ClearReason.GONE)
    frames += screen.run(1)
    heirs = [screen.party.drop("potion", 3, 0) for _ in range(2)]
    frames += screen.run(2)

    assert old.entity_id in {heir.entity_id for heir in heirs}
    assert {actor.x for _, actor in track(frames, "potion")} == {3}
    assert {effect.actor.x for frame in frames for effect in frame.effects} == {2}
    assert snaps(frames) == []


def test_revocation_erases_an_entity_and_its_marks_at_once():
    screen = Screen(world("@....", spawns=[patrol("ghost", (1, 0), (4, 0))]), first_tick=36)
    before = (screen.run(1, "throw") + screen.run(2))[-1]
    after = screen.run(1)[0]

    assert actors(before, "ghost") and effects(before, EffectKind.DAMAGE)
    assert after.time.tick < after.tick == 40
    assert not actors(after, "ghost") and not effects(after, EffectKind.DAMAGE)
    assert snaps([after]) == [SnapReason.VISIBILITY]


@pytest.mark.parametrize(("to", "reason"), [(0, SnapReason.TELEPORT), (1, SnapReason.NEW_MAP)])
def test_a_warp_cuts_the_camera_and_the_scene_on_the_first_frame(to, reason):
    here = region("@....", warps={Tile(1, 0): Spot(to, Tile(2, 0))}, view_radius=2)
    screen = Screen(joined(here, region(".....", view_radius=2)))
    screen.run(1, "right")
    seen = [(f, Tile(4, 0) in f.scenery.sight) for f in screen.frames(5)]
    cut = next(at for at, (frame, _) in enumerate(seen) if frame.hero.tile.x == 2)

    assert all(frame.hero.x <= 1 and not far for frame, far in seen[:cut])
    assert all(frame.hero.x == 2 and far for frame, far in seen[cut:])
    assert snaps(frame for frame, _ in seen) == snaps([seen[cut][0]]) == [reason]


def test_a_hard_cut_drops_the_marks_of_the_place_that_was_left():
    screen = Screen(world("@d...."))
    assert effects(screen.run(3, "action")[-1], EffectKind.DAMAGE)

    screen.party.region.teleport(screen.me.hero, screen.party.region, Tile(5, 0))
    assert not screen.run(1)[0].effects


def test_a_disconnect_shows_the_newest_tick_at_once():
    screen = Screen(world("@.."), frames_per_tick=1)
    assert screen.run(1, "right run")[-1].hero.x < 1

    screen.presentation.disconnect()
    hero = screen.presentation.frame(screen.now_us - 124_000, interpolate=True).hero
    assert (hero.x, hero.facing) == (1, Direction.EAST)

"""Where the camera and the other actors are, frame by frame, and when they snap instead."""

from itertools import pairwise

import pytest

from tests.support.screen import Screen, actors, snaps, track
from tests.support.worlds import lawn, patrol, world
from tileglide_client.motion import SnapReason
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import Traits
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import Appear, Clear, ClearReason, Climb, Motion, Step
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.content import bundled_figures

GLIDES = int(Motion.INTERPOLATABLE)


def covered(frames, ticks_per_step, steps):
    """The tiles that a hero who sets out at render time 0 should have covered on each frame."""
    return [min(frame.time.tick / ticks_per_step, steps) for frame in frames]


@pytest.mark.parametrize(
    ("flags", "ticks", "dy", "ticks_per_step", "steps"),
    [
        pytest.param("right", 1, 0, 2, 1, id="straight"),
        pytest.param("down right", 1, 1, 2, 1, id="diagonal"),
        pytest.param("right", 8, 0, 2, 4, id="walking on"),
        pytest.param("up right run", 4, -1, 1, 4, id="running on"),
    ],
)
def test_the_camera_glides_at_one_speed_and_settles(flags, ticks, dy, ticks_per_step, steps):
    screen = Screen(world(lawn(11)))
    frames = screen.run(ticks, flags) + screen.run(4)
    along = covered(frames, ticks_per_step, steps)

    assert [frame.hero.x - 5 for frame in frames] == pytest.approx(along)
    assert [frame.hero.y - 5 for frame in frames] == pytest.approx([dy * n for n in along])
    assert (frames[-1].hero.x, snaps(frames)) == (5 + steps, [])


def test_a_blocked_step_turns_the_hero_and_changes_nothing_else():
    plan = world("#@")
    pushing, standing = Screen(plan).run(4, "left"), Screen(plan).run(4)

    for pushed, stood in zip(pushing, standing, strict=True):
        facing = Direction.WEST if pushed.time.tick >= 1 else Direction.EAST
        assert pushed.hero == stood.hero._replace(facing=facing)


def test_the_camera_follows_a_clicked_path_round_its_corners_without_a_pause():
    screen = Screen(world("@~. ..."))
    screen.me.walk_to(2, 0)
    frames = screen.run(11)
    along = covered(frames, 2, 4)

    assert [frame.hero.x for frame in frames] == pytest.approx(
        [max(0, min(n - 1, 2)) for n in along]
    )
    assert [frame.hero.y for frame in frames] == pytest.approx([min(n, 1, 4 - n) for n in along])


def test_a_seam_glides_and_identities_survive_it():
    screen = Screen(world("@..... ......", seam_x=2, spawns=[patrol("goblin", (0, 1), (5, 1))]))
    frames = screen.run(8, "right")

    assert [frame.hero.x for frame in frames] == pytest.approx(covered(frames, 2, 4))
    assert [actor.x for _, actor in track(frames, "goblin")] == [frame.hero.x for frame in frames]
    assert len({actor.identity for frame in frames for actor in frame.actors}) == 2
    assert (frames[0].place.name, frames[-1].place.name, snaps(frames)) == ("west", "east", [])


@pytest.mark.parametrize(("drawings", "steps"), [(("@123_", "____."), 4), (("@1=",), 2)])
def test_elevation_blends_up_stairs_and_ramps(drawings, steps):
    frames = Screen(world(*drawings)).run(11, "right")

    rise = [n / 4 for n in covered(frames, 2, steps)]
    assert [frame.hero.z for frame in frames] == pytest.approx(rise)
    assert snaps(frames) == []


def test_light_blends_between_the_two_tiles_of_a_step():
    screen = Screen(world("@.*", ambient_light=0))
    frames = screen.run(1, "right") + screen.run(3)

    assert [f.hero.light for f in frames] == [round(153 + 51 * n) for n in covered(frames, 2, 1)]


@pytest.mark.parametrize("far", [5, 6], ids=["they cross", "they swap"])
def test_twins_pass_each_other_without_merging_or_trading_animations(far):
    east, west = patrol("goblin", (1, 1), (far, 1)), patrol("goblin", (far, 1), (1, 1))

    def goblins(*spawns):
        frames = Screen(world("@...... .......", spawns=spawns)).run(8)
        assert snaps(frames) == []
        return [[(a.x, a.facing, a.clip, a.frame) for a in actors(f, "goblin")] for f in frames]

    together = goblins(east, west)
    assert together == [a + b for a, b in zip(goblins(east), goblins(west), strict=True)]
    assert together[-1][0][0] > together[-1][1][0]


def test_a_giant_glides_as_one_while_its_parts_come_into_sight():
    spawns = [patrol("giant", (0, 0), (6, 0))]
    giant = track(Screen(world(".....@.. ........", spawns=spawns, view_radius=2)).run(20), "giant")

    assert {actor.look.parts for _, actor in giant} == {0b1010, 0b1111}
    moving = [(time, actor.x) for time, actor in giant if time >= 8]
    assert [x for _, x in moving] == pytest.approx([time / 4 for time, _ in moving])


def test_lead_moves_the_hero_alone():
    screen = Screen(world("@.d"))

    frame = screen.presentation.frame(
        screen.now_us, interpolate=True, lead=lambda pose, _: pose._replace(x=0.5)
    )

    assert sorted(actor.x for actor in frame.actors) == [frame.hero.x, 2] == [0.5, 2]


def test_without_interpolation_everybody_is_on_a_tile():
    frames = [f.without_interpolation() for f in Screen(world("@....")).run(4, "right run")]

    assert {frame.hero.x for frame in frames} == {1, 2, 3, 4}


def away_and_back(entity_id, x):
    """Records for a dummy."""
    traits = Traits(figure=[figure.name for figure in bundled_figures().figures].index("dummy"))
    back = Appear(entity_id, 0, GLIDES, Tile(x, 0), traits=traits)
    return Clear(entity_id, ClearReason.OUT_OF_SIGHT), back


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([Step(1, GLIDES | Motion.SNAP, Direction.WEST, SUBTICKS)], SnapReason.TELEPORT),
        ([Step(1, 0, Direction.WEST, SUBTICKS)], SnapReason.TELEPORT),
        ([Climb(1, GLIDES, Direction.WEST, SUBTICKS, 1, 0)], SnapReason.INCOMPATIBLE_DEPTH),
        ([Climb(1, GLIDES, Direction.WEST, SUBTICKS, 0, 8)], SnapReason.INCOMPATIBLE_DEPTH),
        (away_and_back(1, 1), SnapReason.NON_ADJACENT),
    ],
)
def test_a_move_that_is_no_glide_snaps_on_its_tick_and_says_why(records, reason):
    screen = Screen(world("@..d"))
    frames = screen.forge(*records) + screen.forge()
    moved = screen.me.replica.entities[1]

    assert snaps(frames) == [reason]
    for time, dummy in track(frames, "dummy"):
        after = moved.tile.x, moved.tile.depth + moved.height / 32, moved.facing
        assert (dummy.x, dummy.z, dummy.facing) == (after if time >= 1 else (3, 0, Direction.EAST))


def test_a_clear_and_an_appearance_on_the_next_tile_are_a_step():
    screen = Screen(world("@..d"))
    frames = screen.forge(*away_and_back(1, 2)) + screen.forge()

    assert [a.x for _, a in track(frames, "dummy")] == pytest.approx(
        [3 - n for n in covered(frames, 1, 1)]
    )
    assert snaps(frames) == []


def test_one_who_was_hidden_for_a_tick_does_not_glide_back():
    screen = Screen(world("@..d"))
    clear, appear = away_and_back(1, 2)
    frames = screen.forge(clear) + screen.forge(appear) + screen.forge()

    assert {dummy.x for _, dummy in track(frames, "dummy")} == {2, 3}
    assert snaps(frames) == [SnapReason.VISIBILITY]


def test_a_step_reported_after_its_time_was_drawn_is_stale():
    screen = Screen(world("@..d"))
    screen.forge()
    screen.presentation.frame(screen.now_us + 60_000, interpolate=True)
    screen.now_us += 70_000

    frames = screen.forge(Step(1, GLIDES, Direction.WEST, SUBTICKS), ticks_on=0)

    assert snaps(frames) == [SnapReason.STALE_HISTORY]
    assert actors(frames[0], "dummy")[0].facing is Direction.WEST


def test_a_backlog_is_skipped_in_one_snap_of_the_whole_scene():
    screen = Screen(world("@" + "." * 8, spawns=[patrol("runner", (0, 0), (8, 0))]))
    screen.presentation.frame(46 * 125_000, interpolate=True)
    screen.now_us = 46 * 125_000 + 16_000
    for _ in range(45):
        screen.party.run()
        screen.presentation.commit(screen.me.commits[-1], screen.now_us)
    frames = screen.run(8)

    assert [snap for f in frames for snap in f.snaps] == [(2, SnapReason.BUFFER_OVERRUN)]
    assert all(0 <= b.time.tick - a.time.tick < 0.2 for a, b in pairwise(frames))
    assert actors(frames[-1], "runner")[0].clip is ClipKind.WALK

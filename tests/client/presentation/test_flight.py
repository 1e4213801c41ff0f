import math
from itertools import pairwise

import pytest

from tests.support.screen import Screen, snaps, track
from tests.support.worlds import lawn, world
from tileglide_client.motion import Transform
from tileglide_client.motion.glide import Glide
from tileglide_client.presentation.flight import FlightLine
from tileglide_protocol.grid import Direction, Tile


def drawn(tiles, steps_a_tick):
    """(x, y, facing) at the start, the middle and the end of each step."""
    flight, points = FlightLine(tiles[0]), []
    for first in range(1, len(tiles), steps_a_tick):
        flight.extend(tiles[first : first + steps_a_tick])
        for a, b in pairwise(tiles[first - 1 : first + steps_a_tick]):
            glide = Glide(Transform(*a), Transform(*b), 0, 1)
            points += [flight.straighten(glide.pose_at(share)) for share in (0, 0.5, 1)]
    return points


def swerving(points):
    """All the turning along a path, in degrees."""
    moves = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(points)]
    headings = [math.atan2(dy, dx) for dx, dy in moves if math.hypot(dx, dy) > 1e-9]
    return sum(math.degrees(abs(math.remainder(b - a, math.tau))) for a, b in pairwise(headings))


@pytest.mark.parametrize("steps_a_tick", [2, 4])
@pytest.mark.parametrize("rise", [3, 4, 5, 7, -9])
def test_a_rasterised_line_is_drawn_nearly_straight_and_never_leaves_its_tiles(rise, steps_a_tick):
    tiles = [Tile(x, math.floor(x * rise / 12 + 0.5)) for x in range(13)]
    points = drawn(tiles, steps_a_tick)
    assert swerving(points) < swerving(tiles) / 3
    for (_, y, _), tile in zip(points[2::3], tiles[1:], strict=True):
        assert abs(y - tile.y) <= 0.5
    assert all(
        a[:2] == pytest.approx(b[:2]) for a, b in zip(points[2::3], points[3::3], strict=False)
    )


def test_a_flight_in_one_of_the_eight_directions_is_untouched_even_when_it_reflects():
    tiles = [Tile(n, n) for n in (0, 1, 2, 3, 2, 1, 0)]
    ends = drawn(tiles, 2)[2::3]
    assert [(x, y) for x, y, _ in ends] == [tile[:2] for tile in tiles[1:]]
    assert [facing for *_, facing in ends] == [Direction.SOUTH_EAST] * 3 + [
        Direction.NORTH_WEST
    ] * 3


def test_an_aimed_arrow_flies_straight_and_keeps_its_facing():
    screen = Screen(world(lawn(21), view_radius=12))
    screen.party.rules.spawn("dummy", (19, 13))
    screen.run(1)
    screen.me.target(screen.party.the("dummy"))
    screen.run(2)
    flight = [arrow for _, arrow in track(screen.run(1, "throw") + screen.run(8), "arrow")]
    tiles = [*dict.fromkeys(arrow.destination[:2] for arrow in flight)]
    assert swerving(tiles) > 150 and swerving([(each.x, each.y) for each in flight]) < 60
    assert {arrow.facing for arrow in flight[len(flight) // 2 :]} == {Direction.EAST}


@pytest.mark.parametrize(("row", "x"), [("@.12====", 7), ("@..=====", 7), ("===3..@", 0)])
def test_a_shot_glides_across_changes_of_height_until_it_hits(row, x):
    screen = Screen(world(row))
    screen.party.rules.spawn("dummy", (x, 0))
    screen.run(1)
    screen.me.target(next(each for each in screen.me.replica.entities.values() if not each.is_hero))
    screen.run(2)

    frames = screen.run(1, "throw") + screen.run(8)

    flight = [arrow for _, arrow in track(frames, "arrow")]
    assert len({arrow.z for arrow in flight}) > 1
    assert all(a.x != b.x for a, b in pairwise(flight) if a.x != x)
    assert snaps(frames) == []

from itertools import pairwise

import pytest
from hypothesis import given

from tests.support.strategies import durations
from tileglide_protocol.grid import Cell, Direction, Terrain, Tile
from tileglide_protocol.steps import SUBTICKS, glide_start, landing, may_step

FLOOR, WALL = Cell(Terrain.FLOOR), Cell(Terrain.FLOOR | Terrain.BLOCKED)
HERE, EAST, SOUTH, SOUTH_EAST = Tile(0, 0), Tile(1, 0), Tile(0, 1), Tile(1, 1)


def stairs(height):
    return Cell(Terrain.FLOOR | Terrain.SLOPE, height)


def walk(duration, ticks):
    """(tick, start, end) for each step of an entity that steps whenever it may."""
    end, steps = 0, []
    for tick in ticks:
        while may_step(end, tick):
            start = glide_start(end, tick)
            end = start + duration
            steps.append((tick, start / SUBTICKS, end / SUBTICKS))
    return steps


def test_steps_of_a_tick_and_a_half_fall_as_the_manual_says():
    assert walk(384, range(10, 14)) == [(10, 9, 10.5), (11, 10.5, 12), (13, 12, 13.5)]


def test_the_quickest_entity_takes_four_steps_a_tick():
    assert [tick for tick, _, _ in walk(64, [10, 11])] == [10] * 4 + [11] * 4


def test_a_rest_earns_no_extra_steps():
    assert walk(256, [10, 240]) == [(10, 9, 10), (240, 239, 240)]


@given(durations)
def test_glides_chain_without_a_gap_at_any_speed(duration):
    steps = walk(duration, range(10, 60))

    assert all(end == start for (_, _, end), (_, start, _) in pairwise(steps))
    assert all(tick - 1 <= start < tick for tick, start, _ in steps)


@pytest.mark.parametrize(
    ("there", "lands"),
    [(FLOOR, True), (WALL, False), (Cell(0), False), (None, False)],
    ids=["floor", "wall", "void", "undisclosed"],
)
def test_a_step_lands_only_on_known_open_floor(there, lands):
    assert landing({HERE: FLOOR, EAST: there}.get, HERE, Direction.EAST) == (
        EAST if lands else None
    )


def test_nothing_steps_from_an_unknown_tile():
    assert landing({EAST: FLOOR}.get, HERE, Direction.EAST) is None


@pytest.mark.parametrize("wall", [EAST, SOUTH, SOUTH_EAST])
def test_a_diagonal_step_cuts_no_corner(wall):
    cells = dict.fromkeys([HERE, EAST, SOUTH, SOUTH_EAST], FLOOR)
    assert landing(cells.get, HERE, Direction.SOUTH_EAST) == SOUTH_EAST

    assert landing((cells | {wall: WALL}).get, HERE, Direction.SOUTH_EAST) is None


@pytest.mark.parametrize(
    ("there", "lands"), [(stairs(8), True), (stairs(9), False), (Cell(Terrain.FLOOR, 1), False)]
)
def test_only_a_slope_changes_height_and_by_at_most_a_quarter_storey(there, lands):
    assert landing({HERE: FLOOR, EAST: there}.get, HERE, Direction.EAST) == (
        EAST if lands else None
    )


def test_the_top_of_the_stairs_leads_to_the_next_depth_and_back():
    upstairs = Tile(1, 0, 1)
    cells = {HERE: stairs(24), EAST: FLOOR, upstairs: FLOOR}

    assert landing(cells.get, HERE, Direction.EAST) == upstairs
    assert landing(cells.get, upstairs, Direction.WEST) == HERE


def test_a_wall_on_an_edge_bars_only_the_steps_that_its_tile_lists():
    cells = {HERE: FLOOR._replace(edges=1 << Direction.EAST), EAST: FLOOR, SOUTH: FLOOR}

    assert landing(cells.get, HERE, Direction.EAST) is None
    assert landing(cells.get, HERE, Direction.SOUTH) == SOUTH
    assert landing(cells.get, EAST, Direction.WEST) == HERE

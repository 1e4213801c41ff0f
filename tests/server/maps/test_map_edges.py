"""Walls between two tiles, as the step rule sees them."""

import pytest

from tests.support.maps import (
    FLIP_DIAGONAL,
    FLIP_X,
    corners,
    floor,
    layer,
    objects,
    props,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_client.game import GameOptions
from tileglide_protocol.grid import DIRECTIONS, Cell, Tile
from tileglide_protocol.steps import landing
from tileglide_server import load_world
from tileglide_server.maps import MapOptions
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net

NAMES = ("E", "SE", "S", "SW", "W", "NW", "N", "NE")
MIDDLE = layer("Fence", "... .2. ...")


def steps(world, x, y):
    region = world.regions[0]

    def cell_at(at):
        if at.depth or not region.manifest.bounds.holds(at.x, at.y):
            return None
        edges = 0 if region.edges is None else int(region.edges[0, at.y, at.x])
        return Cell(int(region.terrain[0, at.y, at.x]), edges=edges)

    return {d: there for d in DIRECTIONS if (there := landing(cell_at, Tile(x, y), d))}


def ways(world):
    """The sides by which the middle of nine tiles is left, and those by which it is entered."""
    middle = Tile(1, 1)
    out = [NAMES[d] for d in steps(world, 1, 1) if d % 2 == 0]
    sides = (
        d for d in DIRECTIONS[::2] if middle in steps(world, *middle.neighbour(d)[:2]).values()
    )
    return "".join(out), "".join(NAMES[d] for d in sides)


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"enter_from": "left,right", "exit_from": "left, Right"}, ("EW", "EW")),
        ({"enter_from": "up", "exit_from": "down"}, ("S", "N")),
        ({"enter_from": "down"}, ("ESWN", "S")),
        ({"exit_from": "down"}, ("S", "EWN")),
        ({"collides_left": True, "collides_up": False}, ("ESN", "ESN")),
        ({"NorthWall": True}, ("ESW", "ESW")),
        ({"collision": "left,up"}, ("ES", "ES")),
        ({"ge_collide_down": True}, ("ESWN", "EWN")),
        ({"exit": "by the back door"}, ("ESWN", "ESWN")),
    ],
)
def test_properties_shut_sides_of_a_tile_or_of_an_area(load, properties, expected):
    area = thing(1, 1, properties=props(**properties))

    assert ways(load(floor(3, 3), MIDDLE, tilesets=[tileset(tile(1, **properties))])) == expected
    assert ways(load(floor(3, 3), objects("", area))) == expected


def test_an_area_with_sides_on_a_collision_layer_is_no_block(load):
    area = thing(1, 1, type="collision", properties=props(enter_from="up", exit_from="up"))

    assert ways(load(floor(3, 3), objects("Collision", area))) == ("N", "N")


@pytest.mark.parametrize(("flip", "open_sides"), [(FLIP_X, "SWN"), (FLIP_DIAGONAL, "ESW")])
def test_sides_turn_with_their_tile(load, flip, open_sides):
    fence = layer("Fence", [[0, 0, 0], [0, 2 | flip, 0], [0, 0, 0]])

    world = load(floor(3, 3), fence, tilesets=[tileset(tile(1, wall_left=True))])

    assert ways(world) == (open_sides, open_sides)


@pytest.mark.parametrize(("name", "kind", "x"), [("", "collision-line", 2.3), ("Collision", "", 2)])
def test_a_line_is_a_wall_that_no_diagonal_cuts(load, name, kind, x):
    line = thing(x, 1, 0, 0, type=kind, polyline=corners((0, 0), (0, 1)))

    world = load(floor(3, 3), objects(name, line))

    assert [NAMES[d] for d in steps(world, 1, 1)] == ["S", "SW", "W", "NW", "N"]
    assert [NAMES[d] for d in steps(world, 1, 0)] == ["E", "S", "SW", "W"]


@pytest.mark.parametrize("ends", [((0, 0), (4, 4)), ((4, 0), (0, 4)), ((1, 0), (3, 4))])
def test_a_slanting_line_leaves_no_gap(load, ends):
    line = thing(0, 0, 0, 0, type="collision-line", polyline=corners(*ends))
    world = load(floor(4, 4), objects("", line))

    reached = [Tile(0, 1)]
    for here in reached:
        reached += [each for each in steps(world, *here[:2]).values() if each not in reached]

    assert Tile(3, 2) not in reached
    assert len(reached) >= 6


def test_a_line_among_a_tiles_shapes_is_a_wall(load):
    line = thing(0, 0, 0, 0, type="collision-line", polyline=corners((0, 1), (0, 0), (1, 0)))
    fences = tileset({"id": 1, "objectgroup": {"objects": [line]}})

    assert ways(load(floor(3, 3), MIDDLE, tilesets=[fences])) == ("ES", "ES")


def test_a_wall_holds_across_a_seam(load, tmp_path):
    write_map(tmp_path / "b.tmx", floor(1, 1), tilesets=[tileset(tile(0, wall_left=True))])

    assert steps(load(floor(1, 1), properties=props(seam_east="b")), 0, 0) == {}


def test_no_collision_takes_the_walls_away(load):
    fences, options = tileset(tile(1, wall_left=True)), MapOptions(no_collision=True)

    assert load(floor(3, 3), MIDDLE, tilesets=[fences], options=options).regions[0].edges is None


@pytest.mark.parametrize(
    ("script", "end", "southmost"), [("input right 12", (2, 0), 0), ("click 4 0", (4, 0), 3)]
)
def test_the_server_its_paths_and_prediction_obey_a_wall(tmp_path, script, end, southmost):
    fence = thing(3, 0, 0, 0, type="collision-line", polyline=corners((0, 0), (0, 3)))
    path = write_map(tmp_path / "a.tmx", floor(6, 4), objects("", fence, thing(0, 0, type="start")))
    options = GameOptions(predict=True)
    simulation = Simulation(load_world(path), net=load_net("50-150"), options=options)
    simulation.game.run_script(script)

    heroes = [frame.hero for frame in simulation.frames(40) if frame]

    assert (heroes[-1].x, heroes[-1].y) == end == simulation.player.hero.tile[:2]
    assert max(hero.y for hero in heroes) == southmost
    assert not any(2 < hero.x < 3 and hero.y < 3 for hero in heroes)
    assert simulation.game.diagnostics.corrections == 0

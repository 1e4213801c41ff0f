"""This project's own properties: depth, stairs, light, doors, seams and monsters."""

from importlib.resources import files
from pathlib import Path

import pytest

from tests.support.maps import (
    corners,
    floor,
    ground_plan,
    group,
    layer,
    objects,
    props,
    sprites_at,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Bounds, Terrain, Tile
from tileglide_protocol.manifest import Rect
from tileglide_server.maps import load_world
from tileglide_server.world.plan import Lamp, Spawn, Spot

CONTENT = Path(str(files("tileglide_server") / "content"))


@pytest.mark.parametrize("bundled", sorted(CONTENT.glob("*.tmj")), ids=lambda path: path.name)
def test_a_bundled_map_loads_without_a_warning(bundled):
    assert load_world(bundled).warnings == ()


@pytest.mark.parametrize("offset", [0, -24])
def test_a_depth_is_a_storey_whether_or_not_it_is_lifted_in_tiled(load, offset):
    loft = group("loft", layer("boards", "2."), properties=props(depth=1), offsety=offset)

    world = load(floor(2, 1), loft, properties=props(storey_px=24))

    assert (ground_plan(world, 0), ground_plan(world, 1)) == ("..", "._")
    assert sprites_at(world, 0, 0, 1)[0].target == Rect(-8, -8, 16, 16)


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
def test_another_games_depth_and_height_leave_a_map_flat(load, orientation):
    decor = layer("decor", "2.", properties=props(depth=1))

    world = load(floor(2, 1), decor, tilesets=[tileset(tile(1, height=2))], orientation=orientation)

    assert world.regions[0].heights.tolist() == [[[0, 0]]]


def test_stairs_are_slopes_with_heights(load):
    sheet = tileset(tile(1, slope=True, height=8), tile(2, height=16))

    (region,) = load(layer("Ground", "123"), tilesets=[sheet]).regions

    assert region.heights.tolist() == [[[0, 8, 16]]]
    assert (region.terrain & Terrain.SLOPE != 0).tolist() == [[[False, True, False]]]


@pytest.mark.parametrize(
    ("properties", "terrain"),
    [
        ({"opaque": True}, Terrain.FLOOR | Terrain.OPAQUE),
        ({"low": True}, Terrain.FLOOR | Terrain.BLOCKED | Terrain.LOW),
        ({"mirror": True}, Terrain.FLOOR | Terrain.BLOCKED | Terrain.MIRROR),
        ({"floor": False}, 0),
        ({"door": True}, Terrain.FLOOR),
    ],
)
def test_a_tiles_properties_make_its_terrain(load, properties, terrain):
    world = load(layer("Ground", "12"), tilesets=[tileset(tile(1, **properties))])

    assert world.regions[0].terrain[0, 0, 1] == terrain


def test_a_wall_in_water_stops_arrows(load):
    sheet = tileset(tile(1, low=True), tile(2, collides=True))

    world = load(layer("Ground", "12"), layer("Walls", ".3"), tilesets=[sheet])

    assert world.regions[0].terrain[0, 0, 1] == Terrain.FLOOR | Terrain.BLOCKED


def test_a_door_names_the_tile_that_it_shows_while_open(load):
    sheet = tileset(tile(1, door=2, collides=True))

    (region,) = load(floor(2, 1), layer("Walls", ".2"), tilesets=[sheet]).regions

    door = region.doors[Tile(1, 0)]
    assert region.terrain[0, 0, 1] == Terrain.FLOOR | Terrain.DOOR | Terrain.OPAQUE
    assert (door.layer, region.manifest.sprites[door.open_sprite - 1].source.x) == (1, 32)


def test_tiles_and_objects_light_a_dark_map(load):
    lamp = objects("", thing(0, 0, type="lamp", properties=props(radius=3)))
    dark = {"tilesets": [tileset(tile(1, light=6))], "properties": props(ambient_light=60)}

    (region,) = load(layer("Ground", "12"), lamp, **dark).regions

    assert region.lamps == (Lamp(Tile(1, 0), 6), Lamp(Tile(0, 0), 3))
    assert region.maps[0].ambient_light == 60


def test_a_lamps_art_is_drawn_but_a_monsters_only_marks_its_place(load):
    wolf = thing(1, 1, gid=2, type="monster", properties=props(kind="wolf"))

    world = load(floor(), objects("", thing(0, 1, gid=2, type="lamp"), wolf))

    assert [len(sprites_at(world, x, 0)) for x in (0, 1)] == [2, 1]


def test_monsters_items_and_markers_are_objects(load, path):
    beat = corners((0, 0), (2, 0), (2, 2))
    things = objects(
        "",
        thing(0.5, 0.5, type="monster", polyline=beat, properties=props(kind="guard")),
        thing(3, 0, type="item", properties=props(kind="potion")),
        thing(3, 2, type="marker", name="well"),
    )

    world = load(floor(), things)

    there_and_back = (Tile(0, 0), Tile(2, 0), Tile(2, 2), Tile(2, 0))
    assert world.regions[0].spawns == (
        Spawn("guard", Tile(0, 0), route=there_and_back, source=f"{path.name}, object 1"),
        Spawn("potion", Tile(3, 0), is_item=True, source=f"{path.name}, object 2"),
    )
    assert world.markers == {"well": Spot(0, Tile(3, 2))}


def test_a_seam_stitches_another_map_into_the_same_region(load, tmp_path):
    wolf = objects("", thing(0, 0, type="monster", properties=props(kind="wolf")))
    write_map(tmp_path / "west.tmx", layer("Ground", "23"), wolf)

    world = load(floor(2, 2), properties=props(seam_west="west.tmx", seam_west_offset=1))

    (region,) = world.regions
    assert region.manifest.bounds == Bounds(-2, 0, 4, 2)
    assert ground_plan(world) == "__.. ...."
    assert sprites_at(world, -1, 1)[0].source.x == 32
    assert region.spawns[0].tile == Tile(-2, 1)


@pytest.mark.parametrize(
    ("reference", "problem"),
    [("gone.tmx", "is not there"), ("wide.tmx", "tile size"), ("map", "already placed elsewhere")],
)
def test_a_seam_that_cannot_be_joined_is_a_warning(load, tmp_path, reference, problem):
    write_map(tmp_path / "wide.tmx", floor(), tilewidth=32)

    (warning,) = load(floor(), properties=props(seam_east=reference)).warnings

    assert problem in warning

"""Other games' bridges, water and warps, and what the report says of the rest."""

import pytest

from tests.support.maps import (
    floor,
    ground_plan,
    layer,
    objects,
    props,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.maps import MapOptions, inspect_map, load_world


@pytest.mark.parametrize(
    ("below", "marks", "above", "plank", "plan"),
    [
        ("Cliff", {"collision": True}, "Planks", {"collision": False}, "..#"),
        ("Cliff", {"collision": True, "z": 0}, "Planks", {}, "..#"),
        ("Cliff", {"collision": True}, "Planks", {"collision": False, "z": 1}, ".##"),
        ("Cliff", {"collision": True}, "Planks", {}, ".##"),
        ("Cliff", {"collision": True}, "Roof", {"collision": False}, ".##"),
        ("Cliff", {"collides": True}, "Bridges", {}, "..#"),
        ("Cliff", {"collides": True}, "Planks", {"bridge": True}, "..#"),
        ("Cliff", {"collides": True}, "Torches", {"collides": False}, ".##"),
        ("River", {"collides": True}, "Planks", {"collides": False}, "..#"),
        ("Cliff", {"surfable": "0"}, "Planks", {"walkable": "1"}, "..#"),
        ("Collision", {}, "Bridges", {"collision": False}, ".##"),
    ],
)
def test_a_bridge_opens_what_tiles_below_it_block(load, below, marks, above, plank, plan):
    tiles = tileset(tile(1, **marks), tile(2, **plank))

    world = load(floor(3, 1), layer(below, ".22"), layer(above, ".3."), tilesets=[tiles])

    assert ground_plan(world) == plan


@pytest.mark.parametrize("marks", [{"surfable": 0.0}, {"surfable": True}, {"needsBoat": True}])
def test_water_that_needs_a_boat_blocks_walkers_only(load, marks):
    world = load(layer("", "123"), tilesets=[tileset(tile(1, **marks), tile(2, surfable=False))])

    assert ground_plan(world) == ".#."
    assert world.regions[0].terrain[0, 0, 1] & Terrain.LOW


def test_the_report_counts_the_other_reading_of_shapes_and_an_option_takes_it(path):
    rocks = tileset({"id": 1, "objectgroup": {"objects": [thing(0, 0)]}})
    write_map(path, layer("Ground", "1221"), layer("Collision", "...1"), tilesets=[rocks])

    report, other = inspect_map(path), inspect_map(path, MapOptions(tile_shapes=True))

    assert (report.blocked, report.blocked_otherwise) == (1, 3)
    assert (other.blocked, other.blocked_otherwise) == (3, 1)
    assert "with --tile-shapes, 3 would" in report.guessed[0]


@pytest.mark.parametrize(
    ("kind", "properties", "tile_reached"),
    [
        ("Warp", {"dest_map": "old vault", "dest_pos_x": 3, "dest_pos_y": 2}, Tile(3, 2)),
        ("", {"go-map": "vault"}, Tile(0, 1)),
        ("MapTransition", {"targetMap": "vault.tmx", "playerX": 3, "playerY": 2}, Tile(3, 2)),
        ("door", {"destination": "vault,3,2"}, Tile(3, 2)),
        ("", {"warp": "Old Vault 3 2"}, Tile(3, 2)),
        ("", {"teleport_to": "vault"}, Tile(0, 1)),
    ],
)
def test_a_warp_finds_its_map_in_another_folder(tmp_path, kind, properties, tile_reached):
    start, title = objects("", thing(0, 1, type="start")), props(name="Old Vault")
    write_map(tmp_path / "maps/deep/down/vault.tmx", floor(), start, properties=title)
    door = thing(1, 1, type=kind, properties=props(**properties))

    world = load_world(write_map(tmp_path / "maps/town/quay.tmj", floor(), objects("", door)))

    assert world.regions[0].warps == {Tile(1, 1): (1, tile_reached)}
    assert world.warnings == ()


def test_a_tile_may_be_a_warp(load, tmp_path):
    write_map(tmp_path / "b.tmx", floor())

    world = load(layer("", "1212"), tilesets=[tileset(tile(1, exitUrl="b.tmx"))])

    assert list(world.regions[0].warps) == [Tile(1, 0), Tile(3, 0)]


def test_what_looks_like_collision_or_a_warp_is_listed(path):
    tiles = tileset(tile(1, passability="half"), tile(2, ledge="down"), {"id": 3, "type": "Water"})
    script = thing(0, 0, name="rune", properties=props(onTouch="warpPlayer(3, 4)"))
    lift = thing(1, 1, gid=1, name="lift", properties=props(next="upstairs.tmx"))
    things = objects("Events", script, lift, thing(2, 0, type="SolidArea"))
    write_map(path, layer("Ground", "1234"), things, tilesets=[tiles])

    ignored = "\n".join(inspect_map(path).ignored)

    for name in ("passability", "ledge", "Water", "ontouch", "next", "SolidArea"):
        assert f'"{name}"' in ignored
    assert "looks like collision" in ignored


def test_what_was_understood_is_not_listed(path):
    tiles = tileset(tile(1, collides=True), tile(2, surfable="0"), tile(3, exit_from="up"))

    assert inspect_map(write_map(path, layer("Water", "1234"), tilesets=[tiles])).ignored == ()

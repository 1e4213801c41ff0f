"""What a game's rules are given: objects, layers, sprites, properties, and hooks for notation."""

from dataclasses import replace

import pytest

from tests.support.maps import (
    corners,
    floor,
    ground_plan,
    layer,
    objects,
    props,
    save,
    sprites_at,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import Stance
from tileglide_server.maps import MapOptions, inspect_map


def test_every_object_is_listed_with_its_tiles_and_typed_properties(load, path):
    vault = thing(1, 0, 2, 1, type="Vault", name="big", properties=props(Gold=3, odds=0.5, x="1"))
    fence = thing(0.5, 0.5, 0, 0, polyline=corners((0, 0), (0, 2)))

    first, second = load(floor(), objects("Things", vault, fence)).regions[0].objects

    assert (first.kind, first.name, first.layer, first.map) == ("Vault", "big", "Things", "map")
    assert first.tiles == (Tile(1, 0), Tile(2, 0))
    assert dict(first.properties) == {"Gold": 3, "odds": 0.5, "x": "1"}
    assert first.properties["gold"] == 3
    assert first.source == f"{path.name}, object 1"
    assert second.route == (Tile(0, 0), Tile(0, 2))


def test_objects_and_layers_of_a_joined_map_are_in_the_regions_coordinates(load, tmp_path):
    write_map(tmp_path / "b.tmx", layer("Deco", "2..."), floor(4, 1), objects("", thing(1, 0)))

    (region,) = load(floor(), properties=props(seam_east="b")).regions

    assert (region.objects[0].tile, region.objects[0].tiles) == (Tile(5, 0), (Tile(5, 0),))
    assert [region.tile_layer("ground", Tile(x, 0)).number for x in (0, 5)] == [0, 1]
    assert region.tile_layer("ground", Tile(99, 0)) is None
    assert region.map_properties["map"]["seam_east"] == "b"


def test_a_claimed_object_has_no_meaning_no_scenery_and_no_remark(load, path):
    options = MapOptions(claimed=frozenset({"WALL", "coin"}))
    things = objects("", thing(0, 0, type="wall"), thing(1, 1, gid=2), thing(2, 2, type="coin"))

    world = load(floor(), things, tilesets=[tileset({"id": 1, "type": "Coin"})], options=options)

    region = world.regions[0]
    assert ground_plan(world) == ".... .... ...."
    assert len(sprites_at(world, 1, 0)) == 1
    assert region.manifest.sprites[region.objects[1].sprite - 1].source.x == 16
    assert inspect_map(path, options).ignored == ()


def test_an_unused_named_tile_has_a_sprite_and_an_empty_layer_a_number(load):
    tiles = tileset(tile(2, name="Open gate"), {"id": 3, "type": "lever"})
    options = MapOptions(named_sprites=True)

    (region,) = load(floor(2, 1), layer("Gates", ".."), tilesets=[tiles], options=options).regions

    numbers = [region.sprite_number(name) for name in ("open gate", "Lever")]
    assert [region.manifest.sprites[n - 1].source.x for n in numbers] == [32, 48]
    assert not region.layers[0][region.tile_layer("Gates", Tile(0, 0)).number].any()


@pytest.mark.parametrize("cells", ["..", "3."])
@pytest.mark.parametrize(
    ("name", "stance"),
    [("Canopy", Stance.OVERHEAD), ("Fringe", Stance.UPRIGHT), ("Walls", Stance.GROUND)],
)
def test_a_tile_that_rules_paint_looks_as_its_layer_says(load, name, stance, cells):
    tiles = tileset({"id": 0, "type": "leaves"})  # which the ground already uses
    upper = layer(name, cells, opacity=0.6, offsety=-3)

    world = load(floor(2, 1), upper, tilesets=[tiles], options=MapOptions(named_sprites=True))

    (region,) = world.regions
    number = region.tile_layer(name, Tile(0, 0)).named_sprites["leaves"]
    sprite = region.manifest.sprites[number - 1]
    assert (sprite.stance, sprite.tint.alpha, sprite.target.y) == (stance, 153, -11)


def test_a_game_rewrites_its_own_notation(load):
    def hole_is_a_warp(each):
        if each.kind == "hole":
            x, y = each.properties["falls"].split("/")
            return replace(each, kind="warp", properties={"dest_x": int(x), "dest_y": int(y)})
        return None

    def second_tile_blocks(each):
        return replace(each, properties={"collides": True}) if each.id == 1 else None

    options = MapOptions(notation=hole_is_a_warp, tile_notation=second_tile_blocks)
    hole = thing(0, 0, type="hole", properties=props(falls="3/0"))

    world = load(layer("Ground", "1211"), objects("", hole), options=options)

    assert ground_plan(world) == ".#.."
    assert world.regions[0].warps[Tile(0, 0)].tile == Tile(3, 0)


def test_the_plan_lists_the_files_that_were_read(load, path):
    save(path.with_name("set.tsx"), tileset(type="tileset"))

    world = load(floor(), tilesets=[{"firstgid": 1, "source": "set.tsx"}])

    assert [file.name for file in world.files] == [path.name, "set.tsx", "sheet.png"]


def test_each_map_has_a_key_from_its_path(load, tmp_path):
    write_map(tmp_path / "houses/inn.tmx", floor(), properties=props(name="The Inn"))

    world = load(floor(), objects("", thing(0, 0, properties=props(dest_map="houses/inn"))))

    assert [region.maps[0].key for region in world.regions] == ["map", "houses/inn"]

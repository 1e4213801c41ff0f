"""Tile objects are drawn as Tiled draws them, and what looks like a warp is never lost unseen."""

import random

import pytest

from tests.support.maps import floor, ground_plan, layer, objects, thing, tileset, write_map
from tileglide_protocol.manifest import Stance
from tileglide_server.maps import inspect_map


def drawn_tiles(world):
    """The IDs of the tiles over the floor, in the order that a client draws them."""
    region = world.regions[0]
    slant = region.manifest.projection.name == "ISOMETRIC"
    keyed = []
    for number, grid in list(region.layers[0].items())[1:]:
        for y, x in zip(*grid.nonzero(), strict=True):
            sprite, row = region.manifest.sprites[grid[y, x] - 1], y + slant * x
            order = (row, number) if sprite.stance is Stance.UPRIGHT else (number, row)
            tile_id = 1 + sprite.source.x // 16 + sprite.source.y // 4
            keyed.append((sprite.stance, order, x, tile_id))
    return [key[-1] for key in sorted(keyed)]


@pytest.mark.parametrize(
    ("name", "kinds", "is_drawn"),
    [
        ("ThingsOnCollide", 6, True),
        ("Collision", 6, True),
        ("FurnitureOnCollide", 1, True),
        ("Collision trees", 1, True),
        ("Collision", 1, False),
        ("Collision objects", 2, False),
    ],
)
def test_furniture_on_a_layer_that_collides_is_drawn_and_blocks(load, name, kinds, is_drawn):
    desks = objects(name, *(thing(x, 1, gid=2 + x % kinds) for x in range(6)))

    world = load(floor(7, 1), desks)

    assert (len(drawn_tiles(world)), ground_plan(world)) == (6 * is_drawn, "######.")


def test_a_tile_layer_that_is_named_as_colliding_furniture_is_drawn(load):
    world = load(floor(2, 1), layer("Furniture (collides)", "2."))

    assert (drawn_tiles(world), ground_plan(world)) == ([2], "#.")


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
@pytest.mark.parametrize("name", ["props", "rugs", "canopy"])
@pytest.mark.parametrize("order", ["index", "topdown", "a layer each"])
def test_objects_that_overlap_are_drawn_in_tileds_order(load, orientation, name, order):
    chance = random.Random(7)
    for _ in range(3):
        spots = [(chance.uniform(3, 4.4), chance.uniform(4, 5.4)) for _ in range(7)]
        things = [thing(x, y, 3, 3, gid=gid) for gid, (x, y) in enumerate(spots, 2)]
        layers = [objects(name, *things, draworder=order)]
        if order == "a layer each":
            layers = [objects(name, each) for each in things]
        if order == "topdown":
            things.sort(key=lambda each: each["y"] + each["x"] * (orientation == "isometric"))

        world = load(floor(9, 9), *layers, orientation=orientation)

        assert drawn_tiles(world) == [each["gid"] for each in things]


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "portal", "type": "cottage", "gid": 2},
        {"name": "Cottage", "type": "door"},
        {"name": "Door to cottage"},
    ],
)
def test_a_warp_that_is_named_after_a_map_is_followed(path, fields):
    write_map(path.with_stem("cottage"), floor())

    report = inspect_map(write_map(path, floor(), objects("things", thing(1, 1, **fields))))

    assert report.linked_maps == (f"cottage{path.suffix}",)
    assert any("named after" in line for line in report.guessed)


@pytest.mark.parametrize(
    "upper",
    [
        objects("things", thing(1, 1, name="portal", type="nowhere", gid=3)),
        objects("things", thing(1, 1, type="exit", gid=3)),
        objects("Teleports", thing(1, 1, type="nowhere", gid=3)),
        layer("things", "2... .... ...."),
    ],
)
def test_a_warp_that_cannot_be_followed_is_reported(path, upper):
    tiles = tileset({"id": 1, "type": "portal"})

    (line,) = inspect_map(write_map(path, floor(), upper, tilesets=[tiles])).ignored

    assert line.endswith("it does not say where it leads")

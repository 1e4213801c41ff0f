"""Which layers are masks and which are art, and maps that have walls but no floor."""

import pytest

from tests.support.maps import (
    floor,
    ground_plan,
    layer,
    objects,
    props,
    sprites_at,
    thing,
    tile,
    tileset,
)
from tileglide_protocol.grid import Tile
from tileglide_server.maps import MapError, MapOptions, inspect_map

MASKS = ["NoWalk", "no_walk_zone", "Hitboxes", "Colliders", "Meta"]
COLLISIONS = ["Collision_Layer", "collisionmap", "Kollision", "Colisión", "Коллизии", "碰撞"]
SOLIDS = ["Barriers", "Blockers", "Impassable", "Unwalkable", "Non-walkable", "Hindernisse"]


def plan_and_drawn(world):
    """The terrain, and whether a second layer shows on the second tile."""
    return ground_plan(world), len(sprites_at(world, 1, 0)) == 2


@pytest.mark.parametrize("name", MASKS + COLLISIONS)
def test_a_layer_named_as_a_mask_blocks_unseen(load, name):
    assert plan_and_drawn(load(floor(2, 1), layer(name, ".2"))) == (".#", False)


@pytest.mark.parametrize("name", SOLIDS)
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_layer_named_as_solid_blocks_and_is_drawn_unless_translucent(load, name, opacity):
    world = load(floor(2, 1), layer(name, ".2", opacity=opacity))

    assert plan_and_drawn(world) == (".#", opacity == 1)


@pytest.mark.parametrize("name", [*MASKS, *SOLIDS, "Walkable"])
def test_visible_and_varied_art_is_drawn_under_any_such_name(load, name):
    assert len(sprites_at(load(floor(6, 1), layer(name, ".23456")), 1, 0)) == 2


def test_barriers_painted_from_a_collision_tileset_are_not_drawn(load):
    sheets = [tileset(), tileset(firstgid=9, name="collision_tiles")]

    world = load(floor(2, 1), layer("Barriers", ".9"), tilesets=sheets)

    assert plan_and_drawn(world) == (".#", False)


def test_a_meta_layer_beside_a_collision_layer_does_not_block(load):
    assert ground_plan(load(floor(3, 1), layer("Meta", ".2."), layer("Collision", "..2"))) == "..#"


@pytest.mark.parametrize(
    "mask",
    [
        layer("Walkable", "22.", visible=False),
        layer("passable_area", "22.", opacity=0.4),
        layer("WalkMask", "22."),
        objects("Navmesh", thing(0, 0, 2, 1)),
    ],
)
def test_everything_off_a_walkable_mask_blocks(load, mask):
    assert plan_and_drawn(load(floor(3, 1), mask)) == ("..#", False)


@pytest.mark.parametrize(
    "other",
    [
        layer("Walkable", "2."),
        layer("Walkable", "..", visible=False),
        layer("Walk behind", "2.", visible=False),
        layer("No barriers", "2."),
        objects("Walk", thing(0, 0, 0, 0, point=True)),
    ],
)
def test_a_layer_that_only_resembles_a_mask_blocks_nothing(load, other):
    assert ground_plan(load(floor(2, 1), other)) == ".."


def test_walkable_masks_add_up_and_other_marks_still_block(load):
    masks = layer("Walkable 1", "22..", visible=False), layer("Walkable 2", "..2.", visible=False)

    assert ground_plan(load(floor(4, 1), *masks, layer("Collision", "2..."))) == "#..#"


@pytest.mark.parametrize(("name", "drawn"), [("Collision", False), ("Road", True)])
def test_an_option_inverts_a_mask_or_confines_walkers_to_art(load, name, drawn):
    world = load(floor(2, 1), layer(name, ".2"), options=MapOptions(walkable_layers=(name,)))

    assert plan_and_drawn(world) == ("#.", drawn)


def test_the_option_for_a_walkable_layer_must_name_one(load):
    with pytest.raises(MapError, match='no layer called "Raod"'):
        load(floor(), options=MapOptions(walkable_layers=("Raod",)))


@pytest.mark.parametrize(
    ("layers", "options", "plan"),
    [
        ([layer("Walls", "1.."), layer("Walls level 2", "..1")], {}, "#.#"),
        ([layer("Obstacles", "1.."), layer("Roof", ".1.")], {}, "#.."),
        ([layer("Maze", "1..")], {"solid_layers": ("Maze",)}, "#.."),
        ([layer("Walls", "11."), layer("Collision", "1..")], {}, "#.."),
        ([layer("Walls", "1..")], {"no_collision": True}, "..."),
    ],
)
def test_between_walls_alone_the_empty_ground_is_walkable(load, layers, options, plan):
    assert ground_plan(load(*layers, options=MapOptions(**options))) == plan


def test_the_start_among_walls_alone_is_beside_them_and_the_report_says_why(load, path):
    assert load(layer("Walls", "111 1.1 111")).start.tile == Tile(1, 1)
    assert "the map has only walls" in inspect_map(path).guessed[0]


@pytest.mark.parametrize(
    ("walls", "options", "plan"),
    [
        (layer("Walls", "111"), {}, "..."),
        (layer("Walls", "12."), {}, ".#_"),
        (layer("Floor and walls", "11."), {}, ".._"),
        (layer("Walls", "11.", properties=props(collides=False)), {}, ".._"),
        (layer("Walls", "11."), {"ground_layers": ("Walls",)}, ".._"),
    ],
)
def test_a_layer_called_walls_that_holds_the_floor_too_is_left_alone(load, walls, options, plan):
    sheet = tileset(tile(1, collides=True))

    assert ground_plan(load(walls, tilesets=[sheet], options=MapOptions(**options))) == plan

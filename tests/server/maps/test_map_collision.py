"""The ways in which maps mark what blocks."""

import pytest

from tests.support.maps import (
    FLIP_X,
    corners,
    floor,
    ground_plan,
    group,
    image_bytes,
    layer,
    objects,
    props,
    sprites_at,
    thing,
    tile,
    tileset,
)
from tileglide_server.maps import MapOptions


def test_with_nothing_marked_everything_with_a_floor_is_walkable(load):
    assert ground_plan(load(layer("Ground", "11."), layer("Walls", "2.."))) == ".._"


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize("name", ["Collision", "COLLISIONS", "collisionLayer", "MAP_COLLISION_2"])
def test_a_collision_layer_blocks_and_is_never_drawn(load, name, visible):
    world = load(floor(3, 1), layer(name, ".2.", visible=visible))

    assert ground_plan(world) == ".#."
    assert len(sprites_at(world, 1, 0)) == 1


def test_a_layer_in_a_group_called_collision_blocks(load):
    assert ground_plan(load(floor(2, 1), group("Collision", layer("Water", ".2")))) == ".#"


@pytest.mark.parametrize(
    "name",
    [
        *("No collision", "ohne Kollision", "keineKollision", "sans collision", "sin colisión"),
        *("sem colisão", "senza collisioni", "geen botsing", "brak kolizja", "bez kolize"),
        *("Без коллизии", "无碰撞", "无 碰撞", "当たり判定_なし", "충돌 없음"),
    ],
)
def test_a_layer_called_no_collision_does_not_block(load, name):
    assert ground_plan(load(floor(2, 1), layer(name, ".2"))) == ".."


@pytest.mark.parametrize("name", ["Not walkable", "nicht begehbar", "Collision NE"])
def test_what_only_looks_like_no_collision_blocks(load, name):
    assert ground_plan(load(floor(2, 1), layer(name, ".2"))) == ".#"


@pytest.mark.parametrize(
    "walls", [layer("blockedLayer", ".2"), layer("Hedge", ".2", properties=props(Collides=True))]
)
def test_a_layer_of_art_may_block_and_still_be_drawn(load, walls):
    world = load(floor(2, 1), walls)

    assert (ground_plan(world), len(sprites_at(world, 1, 0))) == (".#", 2)


def test_the_clear_tile_of_a_collision_pair_is_free(load, tmp_path):
    (tmp_path / "pair.png").write_bytes(image_bytes(32, 16))
    pair = tileset(firstgid=9, name="collision", image="pair.png")

    world = load(floor(3, 1), layer("Collision", [[9, 10, 0]]), tilesets=[tileset(), pair])

    assert ground_plan(world) == ".#."


@pytest.mark.parametrize(
    ("marked", "plan"),
    [
        (tile(1, collides=True), ".#"),
        (tile(1, Solid="TRUE"), ".#"),
        (tile(1, blocked=""), ".#"),
        (tile(1, ge_collide=1), ".#"),
        (tile(1, isWalkable=False), ".#"),
        (tile(1, Passable="F"), ".#"),
        ({"id": 1, "type": "Wall"}, ".#"),
        ({"id": 1, "class": "solid"}, ".#"),
        (tile(1, collides=False), ".."),
        (tile(1, collides="false"), ".."),
        (tile(1, walkable=True), ".."),
    ],
)
def test_a_tiles_property_or_class_says_whether_it_blocks(load, marked, plan):
    assert ground_plan(load(layer("Ground", "12"), tilesets=[tileset(marked)])) == plan


def test_a_meta_layers_marked_tiles_block_unseen(load):
    sheet = tileset(tile(1, Collidable="True"))

    world = load(floor(3, 1), layer("Meta", ".23"), tilesets=[sheet])

    assert (ground_plan(world), len(sprites_at(world, 1, 0))) == (".#.", 1)


@pytest.mark.parametrize(
    ("shape", "plan"),
    [
        (thing(1, 0, 2, 2), ".##. .##. ...."),
        (thing(0.9, 0.9, 1.2, 1.2), ".... .#.. ...."),
        (thing(1, 1.1, 3, 0.1), ".... .### ...."),
        (thing(0, 0, 4, 3, ellipse=True), ".##. #### .##."),
        (thing(0, 0, 0, 0, polygon=corners((0, 0), (3.2, 0), (0, 3.2))), "###. ##.. #..."),
        (thing(0.5, 0.5, 0, 0, polyline=corners((0, 0), (2, 0), (2, 2))), "###. ..#. ..#."),
        (thing(2, 0, 3, 1, rotation=90), ".#.. .#.. .#.."),
        (thing(-5, -5, 6, 6), "#... .... ...."),
    ],
)
def test_a_layer_of_shapes_blocks_the_tiles_under_them(load, shape, plan):
    assert ground_plan(load(floor(), objects("Collisions", shape))) == plan


def test_an_isometric_shape_measures_both_axes_in_tile_heights(load):
    world = load(
        floor(), objects("walls", thing(2, 1, 2, 1)), orientation="isometric", tilewidth=32
    )

    assert ground_plan(world) == ".... ..## ...."


def test_an_object_on_any_layer_blocks_by_its_class_or_property(load):
    marked = thing(0, 0, type="collision"), thing(1, 0, properties=props(solid=True))
    others = thing(2, 0), thing(3, 0, type="collision-line")

    assert ground_plan(load(floor(4, 1), objects("Events", *marked, *others))) == "##.."


def test_a_start_among_collision_shapes_does_not_block(load):
    shapes = objects("Collision", thing(0, 0), thing(1, 0, name="start"))

    assert ground_plan(load(floor(3, 1), shapes)) == "#.."


def test_shapes_from_the_collision_editor_follow_their_tiles_flip(load):
    trunk = {"id": 0, "objectgroup": {"objects": [thing(0, 1)]}}
    trees = tileset(trunk, firstgid=9, tilewidth=32, tileheight=32)
    planted = layer("Trees", [[0, 0, 0, 0], [9, 0, 9 | FLIP_X, 0]])

    assert ground_plan(load(floor(4, 2), planted, tilesets=[tileset(), trees])) == ".... #..#"


def test_stardews_buildings_block_unless_passable_and_its_paths_are_not_drawn(load):
    gate = thing(2, 0, name="TileData", properties=props(Passable="T"))
    layers = layer("Back", "1111"), layer("Buildings", "232."), objects("Buildings", gate)
    sheet = tileset(tile(2, Passable="T"))

    world = load(*layers, layer("Paths", "...4"), layer("Front", "...."), tilesets=[sheet])

    assert (ground_plan(world), len(sprites_at(world, 3, 0))) == ("#...", 1)


@pytest.mark.parametrize(
    ("options", "plan"),
    [
        (MapOptions(), "#.#.."),
        (MapOptions(collision_layers=("hedge",)), ".##.."),
        (MapOptions(solid_layers=("hedge",)), "###.."),
        (MapOptions(collision_property="Lava"), "#..#."),
        (MapOptions(no_collision=True), "....."),
    ],
)
def test_options_override_what_blocks(load, options, plan):
    layers = layer("Ground", "11231"), layer("Collision", "4...."), layer("Hedge", ".4...")
    sheet = tileset(tile(1, collides=True), tile(2, lava=True))

    assert ground_plan(load(*layers, tilesets=[sheet], options=options)) == plan

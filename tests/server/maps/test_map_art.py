"""Art goes where Tiled draws it, and sorts against actors as its author meant."""

import pytest

from tests.support.maps import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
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
from tileglide_protocol.manifest import Colour, Flip, Rect, Stance
from tileglide_server.maps import MapOptions

GROUND, UPRIGHT, OVERHEAD = Stance
# Tile 9 is twice as high as a cell.
WITH_TALL = [tileset(), tileset(firstgid=9, name="tall", tileheight=32)]


def stances_at(world, x, y):
    return [sprite.stance for sprite in sprites_at(world, x, y)]


def test_margin_and_spacing_place_a_tile_in_its_sheet(load):
    # Four columns of 12 pixels fit in 64, so the sixth tile is the second of the second row.
    world = load(
        layer("", "6"), tilesets=[tileset(tilewidth=12, tileheight=12, margin=2, spacing=3)]
    )

    assert sprites_at(world, 0, 0)[0].source == Rect(17, 17, 12, 12)


def test_a_colour_key_reaches_the_manifest(load):
    world = load(floor(), tilesets=[tileset(transparentcolor="ff00ff")])

    assert world.regions[0].manifest.images[0].colour_key == Colour(255, 0, 255)


def test_a_tall_tile_rises_from_the_bottom_left_of_its_cell_and_moves_by_its_offset(load):
    world = load(layer("", "1"), tilesets=[tileset(tileheight=32, tileoffset={"x": -2, "y": 5})])

    assert sprites_at(world, 0, 0)[0].target == Rect(-8 - 2, 8 - 32 + 5, 16, 32)


def test_an_isometric_tile_stands_on_the_bottom_corner_of_its_diamond(load):
    blocks = tileset(tilewidth=32, tileheight=32)

    world = load(layer("", "1"), orientation="isometric", tilewidth=32, tilesets=[blocks])

    assert sprites_at(world, 0, 0)[0].target == Rect(-16, -24, 32, 32)


def test_a_map_whose_tiles_are_all_offset_moves_back_under_its_actors(load):
    ground = floor() | {"offsetx": 160, "offsety": 32}

    world = load(ground, objects("", thing(10 + 3, 2 + 1, type="start")))

    assert sprites_at(world, 0, 0)[0].target == Rect(-8, -8, 16, 16)
    assert world.start.tile == (3, 1, 0)


def test_a_tileset_may_scale_its_tiles_to_the_grid(load):
    large = tileset(tilewidth=32, tileheight=32, tilerendersize="grid")

    (sprite,) = sprites_at(load(layer("", "1"), tilesets=[large]), 0, 0)

    assert (sprite.source, sprite.target) == (Rect(0, 0, 32, 32), Rect(-8, -8, 16, 16))


def test_each_flip_bit_is_kept_and_the_hexagonal_one_is_cleared(load):
    world = load(layer("", [[2 | FLIP_X, 2 | FLIP_Y, 2 | FLIP_DIAGONAL, 2 | 1 << 28]]))

    sprites = [sprites_at(world, x, 0)[0] for x in range(4)]
    assert [each.flip for each in sprites] == [Flip.HORIZONTAL, Flip.VERTICAL, Flip.DIAGONAL, 0]
    assert {each.source for each in sprites} == {Rect(16, 0, 16, 16)}


def test_a_diagonal_flip_lays_a_tall_tile_on_its_side(load):
    world = load(layer("", [[9 | FLIP_DIAGONAL]]), tilesets=WITH_TALL)

    assert sprites_at(world, 0, 0)[0].target == Rect(-8, -8, 32, 16)


def test_an_animated_tile_has_its_frames_with_its_own_flip(load):
    frames = [{"tileid": 1, "duration": 100}, {"tileid": 4, "duration": 250}]

    world = load(layer("", [[1 | FLIP_X]]), tilesets=[tileset({"id": 0, "animation": frames})])

    sprites = world.regions[0].manifest.sprites
    shown = [(sprites[number - 1], ms) for number, ms in sprites_at(world, 0, 0)[0].frames]
    assert [(*each.source[:2], each.flip, ms) for each, ms in shown] == [
        (16, 0, Flip.HORIZONTAL, 100),
        (0, 16, Flip.HORIZONTAL, 250),
    ]


def test_a_collection_has_an_image_a_tile_with_gaps_and_crops(load, tmp_path):
    (tmp_path / "post.png").write_bytes(image_bytes(10, 40))
    cropped = {"id": 7, "image": "sheet.png", "x": 4, "y": 2, "width": 20, "height": 9}
    collection = {"firstgid": 1, "tiles": [{"id": 0, "image": "post.png"}, cropped]}

    world = load(layer("", "18"), tilesets=[collection])

    assert sprites_at(world, 0, 0)[0].target == Rect(-8, -32, 10, 40)
    assert sprites_at(world, 1, 0)[0].source == Rect(4, 2, 20, 9)


@pytest.mark.parametrize(
    ("alignment", "x", "y"), [("unspecified", 1, 2), ("topleft", 1, 1), ("center", 1.5, 1.5)]
)
def test_a_tile_object_hangs_by_its_alignment_and_stands_up(load, alignment, x, y):
    sheet = tileset(objectalignment=alignment)

    world = load(floor(), objects("", thing(x, y, gid=2)), tilesets=[sheet])

    _, sprite = sprites_at(world, 1, 1)
    assert (sprite.target, sprite.stance) == (Rect(-8, -8, 16, 16), UPRIGHT)


def test_a_tile_object_turns_about_its_corner(load):
    world = load(floor(), objects("", thing(1, 1, gid=2, rotation=90)))

    assert sprites_at(world, 1, 1)[1].flip == Flip.DIAGONAL | Flip.HORIZONTAL


def test_an_image_layer_is_cut_into_tiles_and_can_be_the_floor(load):
    world = load({"type": "imagelayer", "name": "Painting", "image": "sheet.png"})

    assert ground_plan(world) == ".... .... ____"
    assert sprites_at(world, 2, 1)[0].source == Rect(32, 16, 16, 16)


def test_an_image_layer_repeats(load):
    world = load({"type": "imagelayer", "image": "sheet.png", "repeaty": True})

    assert sprites_at(world, 2, 2)[0].source == Rect(32, 0, 16, 16)


@pytest.mark.parametrize(
    "name", ["Over1", "Above Player", "3_roof", "FOREGROUND", "treeTops", "AlwaysFront"]
)
def test_actors_pass_under_a_layer_named_as_overhead_which_gives_no_floor(load, name):
    world = load(layer("Ground", "1."), layer(name, "22"))

    assert (stances_at(world, 0, 0), ground_plan(world)) == ([GROUND, OVERHEAD], "._")


@pytest.mark.parametrize(
    "layers",
    [
        [group("above", layer("walls", "2"))],
        [objects("floorLayer"), layer("lamps", "2")],
        [layer("lamps", "2", properties=props(stance="Overhead"))],
        [layer("lamps", "2", properties=props(ge_alwaysTop=True))],
    ],
)
def test_a_group_a_property_or_the_players_layer_puts_a_layer_overhead(load, layers):
    assert stances_at(load(floor(1, 1), *layers), 0, 0) == [GROUND, OVERHEAD]


def test_the_lowest_layer_is_ground_whatever_its_name(load):
    assert stances_at(load(layer("Foreground", "1")), 0, 0) == [GROUND]


def test_a_tall_tile_on_any_layer_sorts_with_actors_and_a_flat_one_does_not(load):
    world = load(floor(2, 1), layer("Tile Layer 2", "92"), tilesets=WITH_TALL)

    assert [stances_at(world, x, 0)[1] for x in (0, 1)] == [UPRIGHT, GROUND]


def test_ground_kept_in_tall_cells_stays_under_actors(load):
    assert stances_at(load(layer("Tile Layer 1", "99"), tilesets=WITH_TALL), 0, 0) == [GROUND]


def test_a_doormat_among_furniture_lies_flat_but_grass_in_a_fringe_stands(load):
    layers = layer("Furniture", "239."), layer("Fringe", "...2"), layer("Collision", ".1..")

    world = load(floor(4, 1), *layers, tilesets=WITH_TALL)

    assert [stances_at(world, x, 0)[1] for x in range(4)] == [GROUND, UPRIGHT, UPRIGHT, UPRIGHT]


def test_a_window_painted_over_a_tall_wall_sorts_with_that_wall(load):
    world = load(floor(1, 2), layer("Walls", ". 9"), layer("Detail", "2 ."), tilesets=WITH_TALL)

    _, wall, window = sprites_at(world, 0, 1)
    assert (wall.stance, window.stance) == (UPRIGHT, UPRIGHT)
    assert window.target == Rect(-8, -24, 16, 16)


def test_a_tiles_own_stance_beats_its_layers(load):
    sheet = tileset(tile(1, stance="upright"))

    assert stances_at(load(layer("Ground", "21"), tilesets=[sheet]), 0, 0) == [UPRIGHT]


@pytest.mark.parametrize("stance", Stance)
def test_an_option_sets_a_layers_stance(load, stance):
    options = MapOptions(**{f"{stance.name.lower()}_layers": ("ROOF",)})

    assert stances_at(load(floor(1, 1), layer("Roof", "2"), options=options), 0, 0)[1] == stance


def test_options_hide_and_show_layers(load):
    layers = floor(1, 1), layer("Fog", "2"), layer("Secret", "3", visible=False)

    world = load(*layers, options=MapOptions(hidden_layers=("fog",), shown_layers=("secret",)))

    assert [sprite.source.x for sprite in sprites_at(world, 0, 0)] == [0, 32]


def test_figures_grow_with_the_tiles_unless_told_otherwise(load):
    guessed = load(floor(), tilewidth=64, tileheight=64).regions[0]
    told = load(floor(), options=MapOptions(figure_scale=5, view_radius=9)).regions[0]

    assert guessed.manifest.figure_scale == 3
    assert (told.manifest.figure_scale, told.view_radius) == (5, 9)

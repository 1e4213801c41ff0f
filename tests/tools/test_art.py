"""The bundled content: that it is what the generator makes, and that its maps can be played."""

import json
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pygame
import pytest

from art import architecture, nature, props
from art.content import FOLDER
from art.figures import ROSTER, draw_figure
from art.ground import INSIDE, Soil, ground
from art.palette import COLOURS
from art.tilesets import Tilesets
from tileglide_protocol.grid import DIRECTIONS, Cell, Terrain, Tile, direction_of
from tileglide_protocol.steps import landing, walkable
from tileglide_server.maps import load_world
from tileglide_server.world.plan import Spot

MAPS = ("village", "meadow", "cave", "ring", "field", "crossing", "volley")
# Another platform's sine may round a pixel to the next shade.
LEAST_AGREEMENT = 0.99
PALETTE = COLOURS.view(np.uint32).ravel()


def document(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


@cache
def picture(name):
    image = pygame.image.load(FOLDER / name)
    colours = np.frombuffer(pygame.image.tobytes(image, "RGBA"), dtype=np.uint32)
    return colours.reshape(image.height, image.width)


@cache
def world(name):
    return load_world(FOLDER / f"{name}.tmj")


def agreement(made, committed):
    return (PALETTE[made] == committed)[(made > 0) | (committed > 0)].mean()


def cell_at(region, tile):
    bounds, level = region.manifest.bounds, tile.depth - region.lowest_depth
    if not (bounds.holds(tile.x, tile.y) and 0 <= level < len(region.terrain)):
        return None
    index = (level, tile.y - bounds.y, tile.x - bounds.x)
    return Cell(int(region.terrain[index]), int(region.heights[index]))


@cache
def reachable(name):
    plan = world(name)
    cells = [cache(partial(cell_at, region)) for region in plan.regions]
    found, frontier = {plan.start}, [plan.start]
    while frontier:
        number, tile = frontier.pop()
        warp = plan.regions[number].warps.get(tile)
        steps = (landing(cells[number], tile, direction) for direction in DIRECTIONS)
        onward = {warp} if warp else {Spot(number, step) for step in steps if step}
        frontier += onward - found
        found |= onward
    return found


@pytest.mark.parametrize("name", ["hero", "hare", "frost"])
def test_a_committed_figure_is_what_the_generator_makes(name):
    made, entry = draw_figure(name)
    committed = next(f for f in document("figures.json")["figures"] if f["name"] == name)
    x, y, _, _ = committed["clips"]["idle"]["first"]
    block = picture("figures.png")[y : y + made.shape[0], x : x + made.shape[1]]

    assert committed["foot"] == entry["foot"]
    assert agreement(made, block) > LEAST_AGREEMENT


@pytest.mark.parametrize(
    "make",
    [
        props.well,
        partial(nature.pine, 0),
        partial(architecture.stairs, 16),
        partial(ground, (Soil.COBBLE,) * 4, 0, 0),
    ],
)
def test_a_piece_that_the_generator_makes_is_in_a_committed_sheet(make):
    piece = make()
    sheet = next(sheet for sheet in Tilesets().sheets if sheet.holds(piece))
    sheet.add(piece)
    width, height = sheet.cell[:2]
    rows = picture(f"{sheet.name}.png")
    cells = rows.reshape(len(rows) // height, height, -1, width).swapaxes(1, 2)
    made = sheet.image()[:, :width]

    assert max(agreement(made, cell) for row in cells for cell in row) > LEAST_AGREEMENT


@pytest.mark.parametrize("name", ["figures.png", "ground.png", "tiles.png", "large.png"])
def test_every_image_keeps_to_the_one_palette(name):
    assert np.isin(picture(name), PALETTE).all()


def test_every_frame_of_every_figure_is_drawn_and_has_its_own_cell_in_the_atlas():
    atlas, figures = picture("figures.png"), document("figures.json")["figures"]
    taken = np.zeros(atlas.shape, dtype=bool)

    assert [figure["name"] for figure in figures] == list(ROSTER)
    for clip in (clip for figure in figures for clip in figure["clips"].values()):
        x, y, width, height = clip["first"]
        for row, column in np.ndindex(clip["facings"], clip["frames"]):
            left, top = x + column * width, y + row * height
            cell = np.s_[top : top + height, left : left + width]
            assert atlas[cell].shape == (height, width)
            assert atlas[cell].any()
            assert not taken[cell].any()
            taken[cell] = True


def test_ground_diamonds_cover_each_pixel_exactly_once():
    neighbours = np.roll(INSIDE, (8, 16), axis=(0, 1))

    assert (INSIDE ^ neighbours).all()


def test_no_tileset_outgrows_its_tile_numbers():
    for sheet, following in pairwise(document("village.tmj")["tilesets"]):
        assert sheet["firstgid"] + document(sheet["source"])["tilecount"] <= following["firstgid"]


@pytest.mark.parametrize("name", MAPS)
def test_a_bundled_map_loads_without_warnings(name):
    assert world(name).warnings == ()


@pytest.mark.parametrize("name", ["village", "ring", "crossing", "volley"])
def test_every_marker_creature_and_item_can_be_walked_to(name):
    plan = world(name)
    spawns = {Spot(i, s.tile) for i, region in enumerate(plan.regions) for s in region.spawns}

    assert spawns
    assert (spawns | set(plan.markers.values())) - reachable(name) == set()


def test_the_village_marks_each_place_that_the_lab_visits():
    depths = {name: spot.tile.depth for name, spot in world("village").markers.items()}

    assert depths == {
        **dict.fromkeys(("house", "tower_door", "terrace", "seam", "portal", "meadow", "cave"), 0),
        "tower_1": 1,
        "tower_2": 2,
    }


def test_the_cave_leads_back_to_the_tile_beside_the_village_portal():
    plan = world("village")
    cave = plan.regions[plan.markers["cave"].region]

    assert list(cave.warps.values()) == [plan.markers["portal"]]


def test_nobody_can_walk_to_the_edge_of_the_world():
    plan = world("village")
    for number, tile in reachable("village"):
        beside = [cell_at(plan.regions[number], tile.neighbour(d)) for d in DIRECTIONS]
        assert tile.depth or all(cell and cell.terrain for cell in beside), tile


@pytest.mark.parametrize("name", ["village", "ring", "crossing"])
def test_no_route_is_obstructed(name):
    plan = world(name)
    region = plan.regions[plan.start.region]
    walkers = [spawn for spawn in region.spawns if spawn.route]

    assert walkers
    for spawn in walkers:
        tile, size = spawn.tile, 2 if spawn.kind == "giant" else 1
        for corner in (*spawn.route, spawn.tile):
            while (heading := direction_of(corner.x - tile.x, corner.y - tile.y)) is not None:
                tile = tile.neighbour(heading)
                for dx, dy in np.ndindex(size, size):
                    assert walkable(cell_at(region, Tile(tile.x + dx, tile.y + dy))), spawn


def test_the_field_is_open_ground_throughout():
    (region,) = world("field").regions

    assert region.terrain.shape == (1, 257, 257)
    assert (region.terrain == Terrain.FLOOR).all()

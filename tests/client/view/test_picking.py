from dataclasses import replace

import pygame
import pytest

from tests.support.frames import (
    BLUE,
    CANOPY,
    FIGURE_COLOURS,
    GIANT,
    GRASS,
    PINK,
    PLANKS,
    ROOF,
    STEP,
    WALL,
    Studio,
    actor,
    count,
    hero,
    square,
    where,
    whole,
)
from tileglide_client.input import Click
from tileglide_client.view import Overlay, View
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import Projection, Terrain, Tile
from tileglide_protocol.look import SubLayer, Tag
from tileglide_protocol.records import Motion
from tileglide_tools.lab import SCENES


def test_nothing_is_picked_before_a_frame_or_outside_the_window_or_in_the_unknown():
    studio = Studio(lawn=1)
    assert studio.view.pick(5, 5) is None
    studio.show(hero((0, 0)))
    assert studio.view.pick(5, 5) is None
    assert studio.view.pick(-(10**9), 10**9) is None


@pytest.mark.parametrize("projection", Projection)
@pytest.mark.parametrize("zoom", [1, 2])
def test_a_click_on_the_ground_names_the_tile_drawn_there_mid_step(projection, zoom):
    studio = Studio(projection, zoom=zoom)
    studio.put([(1, -1)], PLANKS)
    surface = studio.show(hero((0, 0), (1, 0), 0.375))
    marked = where(surface, (160, 120, 0)).inflate(6, 6).clip(surface.get_rect())
    for x in range(marked.left, marked.right, 3):
        for y in range(marked.top, marked.bottom, 3):
            if surface.get_at((x, y))[:3] in ((160, 120, 0), (0, 160, 0)):
                on_it = surface.get_at((x, y)).r > 0
                # The art's stepped edge strays a pixel from the true one.
                near = {studio.view.pick(x + dx, y) == WalkTo(Tile(1, -1)) for dx in (-1, 0, 1)}
                assert on_it in near


def test_the_hit_region_travels_with_the_figure_and_names_the_committed_tile():
    studio = Studio()
    for share in (0, 0.3, 0.6):
        walker = actor((0, 0), (1, -1), share)._replace(tile=Tile(2, -2))
        box = where(studio.show(walker), FIGURE_COLOURS[BLUE])
        assert studio.view.pick(*box.topleft) == Target(BLUE + 1, 7, Tile(2, -2))
        assert isinstance(studio.view.pick(box.left - 1, box.top), WalkTo)


def test_the_nearer_of_two_creatures_is_picked():
    studio = Studio()
    studio.show(actor((0, 0), (1, 1), 0.2), actor((0, 0), figure=PINK))
    assert studio.view.pick(*studio.pixel_of(0, 0, 0.2)).entity_id == BLUE + 1


def test_a_giant_is_picked_anywhere_on_it_and_named_by_its_head():
    studio = Studio()
    giant = actor((-1, 0), figure=GIANT, size=2, parts=0b1111)
    box = where(studio.show(giant), FIGURE_COLOURS[GIANT])
    assert studio.view.pick(box.right - 1, box.top) == Target(GIANT + 1, 7, Tile(-1, 0))


@pytest.mark.parametrize(
    "thing",
    [
        hero((0, 0)),
        actor((0, 0), sub_layer=SubLayer.FLYING),
        actor((0, 0))._replace(motion_flags=Motion.PROJECTILE),
    ],
)
def test_the_hero_and_projectiles_are_never_targets(thing):
    studio = Studio()
    studio.show(thing)
    assert studio.view.pick(*studio.pixel_of(0, 0)) == WalkTo(Tile(0, 0))


def test_a_wall_shields_the_part_of_a_creature_that_it_hides():
    studio = Studio()
    studio.wall((0, 0))
    box = where(studio.show(actor((-2, -2))), FIGURE_COLOURS[BLUE])
    assert isinstance(studio.view.pick(*box.midtop), Target)
    assert studio.view.pick(*studio.pixel_of(-2, -2)) == WalkTo(Tile(0, 0))


@pytest.mark.parametrize("tag", [Tag.FOE, Tag.USABLE, Tag.HERO])
def test_a_foe_a_friend_or_a_usable_thing_shows_through_a_wall_and_can_be_clicked(tag):
    studio = Studio()
    studio.wall((0, 0))
    studio.show(actor((-1, -1)))
    body = studio.pixel_of(-1, -1, 0.3)
    wall_colour = studio.surface.get_at(body)
    assert studio.view.pick(*body) == WalkTo(Tile(0, 0))

    assert studio.show(actor((-1, -1), tags=tag)).get_at(body) != wall_colour
    assert studio.view.pick(*body) == Target(BLUE + 1, 7, Tile(-1, -1))


def test_a_click_on_the_top_of_a_statue_in_a_top_down_map_names_its_base():
    studio = Studio(Projection.ORTHOGONAL)
    studio.put([(0, 1)], GRASS, terrain=Terrain.FLOOR | Terrain.BLOCKED)
    studio.put([(0, 0), (0, -1), (-2, 0)], GRASS, CANOPY)
    studio.show()
    assert studio.view.pick(*studio.pixel_of(0, -1)) == WalkTo(Tile(0, 1))
    assert studio.view.pick(*studio.pixel_of(-2, 0)) == WalkTo(Tile(-2, 0))


def test_a_near_miss_counts_for_a_creature_but_means_the_floor_beside_a_crate():
    figures = Studio().manifest.figures
    # A layer that stands apart leaves a gap within the figure's box.
    studio = Studio(figures=(*figures[:GIANT], replace(figures[GIANT], foot_x=-10)))
    for tags, kind in ((0, Target), (Tag.PUSHABLE, WalkTo)):
        studio.show(hero((1, -1)), actor((-1, 1), tags=tags, layers=(GIANT,)))
        x, y = studio.pixel_of(-1, 1)
        assert isinstance(studio.view.pick(x, y - 5), Target)
        assert isinstance(studio.view.pick(x + 7, y - 5), kind)


@pytest.mark.parametrize("projection", Projection)
def test_indoors_the_near_walls_are_cut_down_and_the_far_ones_stay(projection):
    studio = Studio(projection, size=(400, 300))
    ring = set(square(3)) - set(square(2))
    studio.put(ring, GRASS, WALL, terrain=Terrain.FLOOR | Terrain.BLOCKED | Terrain.OPAQUE)
    studio.put(square(3, 1), ROOF, terrain=Terrain.BLOCKED)
    behind_the_wall = actor((1, 2))
    surface = studio.show(hero((-1, -1)), behind_the_wall)

    assert count(surface, FIGURE_COLOURS[BLUE]) > 0.7 * whole(BLUE)
    assert isinstance(studio.view.pick(*studio.pixel_of(1, 2, 0.4)), Target)
    assert studio.view.pick(*studio.pixel_of(0, -3, 0.9)) == WalkTo(Tile(0, -3))
    studio.show(hero((1, 6)), behind_the_wall)
    assert not isinstance(studio.view.pick(*studio.pixel_of(1, 2, 0.1)), Target)


def test_raised_floors_upper_floors_and_doors_are_picked_where_they_are_drawn():
    studio = Studio()
    studio.put([(1, 1)], GRASS, STEP, height=8)
    studio.put([(0, -3, 1)], PLANKS)
    studio.put([(5, 0)], GRASS, WALL, terrain=Terrain.FLOOR | Terrain.DOOR)
    studio.show()
    assert studio.view.pick(*studio.pixel_of(0.7, 0.7, 0.25)) == WalkTo(Tile(1, 1))
    assert studio.view.pick(*studio.pixel_of(0, -3, 1)) == WalkTo(Tile(0, -3, 1))
    assert studio.view.pick(*studio.pixel_of(5, 0, 0.9)) == WalkTo(Tile(5, 0))


def test_a_floor_that_has_given_way_cannot_be_clicked():
    studio = Studio()
    studio.put(square(3, 1), PLANKS)
    studio.show(hero((0, 0)))
    assert studio.view.pick(*studio.pixel_of(-1, 0)) == WalkTo(Tile(-1, 0))


def test_an_item_can_be_clicked():
    studio = Studio()
    studio.show(actor((0, 0), sub_layer=SubLayer.ITEM))
    assert studio.view.pick(*studio.pixel_of(0, 0)) == Target(BLUE + 1, 7, Tile(0, 0))


class Tower:
    """The hero has walked in from the village, and stands near the top of the first stairs."""

    def __init__(self):
        scene = replace(SCENES["tower"], visits=(), script="click 23 9")
        self.simulation = scene.stage(frame_us=125_000)
        self.view, self.surface = View(self.simulation.assets), pygame.Surface((1280, 720))
        assert self.wait(40) == Tile(23, 9, 0)

    def wait(self, ticks):
        game = self.simulation.game
        *_, frame = self.simulation.frames(self.simulation.server.tick + ticks)
        self.view.draw(self.surface, frame, Overlay(game.controls.menu, game.diagnostics))
        return frame.hero.tile


def test_a_click_on_the_landing_climbs_the_towers_stairs():
    tower = Tower()
    tower.simulation.game.post(Click(tower.simulation.now_us, tower.view.pick(610, 365)))
    assert tower.wait(12) == Tile(22, 9, 1)


def test_from_the_top_step_each_floor_that_is_one_step_up_can_be_clicked():
    picture = (view := Tower().view).picture
    for tile in (Tile(22, 9, 1), Tile(23, 10, 1), Tile(24, 10, 1)):
        x, y = picture.lens.pixel(*tile)
        assert view.pick(x + picture.camera.shift[0], y + picture.camera.shift[1]) == WalkTo(tile)


def test_no_click_on_the_towers_inner_walls_leads_outside():
    view = Tower().view
    # From the top of the far walls down to that of the near ones.
    inside = [(x, y) for x in range(420, 880, 9) for y in range(296, 540, 9)]
    inside = [(x, y) for x, y in inside if abs(x - 640) / 2 < min(y - 296, 540 - y)]
    tiles = {view.pick(x, y).tile for x, y in inside}
    assert len(tiles) > 10 and all(21 <= x <= 28 and 7 <= y <= 14 for x, y, _ in tiles)

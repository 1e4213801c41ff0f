from dataclasses import replace
from itertools import pairwise

import pygame
import pytest

from tests.support.frames import (
    BACKGROUND,
    GRASS,
    PLANKS,
    ROOF,
    TILE_COLOURS,
    WALL,
    Studio,
    actor,
    count,
    hero,
    pixels,
    square,
)
from tileglide_client.view import Overlay, View
from tileglide_protocol.grid import Projection, Terrain
from tileglide_tools.lab import SCENES

LAWN = TILE_COLOURS[GRASS][1]


def green_at(studio, x, y, z=0):
    return studio.surface.get_at(studio.pixel_of(x, y, z)).g


@pytest.mark.parametrize("projection", Projection)
def test_the_known_sinks_gently_into_the_background(projection):
    studio = Studio(projection, size=(1100, 560))
    studio.show(hero((0, 0)))
    greens = [green_at(studio, eighths / 8, 0) for eighths in range(8 * 8, 16 * 8)]
    assert (greens[0], greens[-1]) == (LAWN, BACKGROUND[1])
    assert all(-1 <= near - far < LAWN / 6 for near, far in pairwise(greens))


def test_remembered_ground_and_walls_are_dimmed_but_still_there():
    studio = Studio(size=(500, 400))
    studio.wall((8, 4))
    studio.scenery.apply({}, frozenset(square(3)))
    studio.show(hero((0, 0)))
    assert green_at(studio, 1, -1) == LAWN
    assert 0.4 * LAWN < green_at(studio, 8, 0) < 0.7 * LAWN
    assert 0.4 * 128 < green_at(studio, 8, 4, 0.5) < 0.7 * 128


def test_a_narrow_bridge_over_nothing_is_not_taken_for_the_edge_of_sight():
    studio = Studio(lawn=0)
    studio.put([(x, 0) for x in range(-14, 15)], GRASS)
    studio.show(hero((0, 0)))
    assert green_at(studio, 3, 0) == LAWN


def test_the_shadow_of_a_wall_has_a_soft_edge():
    studio = Studio(Projection.ORTHOGONAL, size=(800, 400), lawn=0)
    studio.put([tile for tile in square(14) if tile.x <= 3 or abs(tile.y) > tile.x / 2], GRASS)
    studio.put([(3, y) for y in (-1, 0, 1)], GRASS, WALL, terrain=Terrain.OPAQUE)
    studio.show(hero((0, 0)))
    greens = [green_at(studio, 10, eighths / 8) for eighths in range(4 * 8, 10 * 8)]
    assert greens[0] == BACKGROUND[1] and greens[-1] > 0.95 * LAWN
    assert all(b - a < LAWN / 5 for a, b in pairwise(greens))


def test_light_blends_across_the_ground_and_darkens_walls_and_actors():
    studio = Studio(size=(500, 300))
    studio.put([tile for tile in square(14) if tile.x > 2], GRASS, light=60)
    studio.put([(6, 3)], GRASS, WALL, light=60)
    studio.show(hero((0, 0)), actor((6, -1))._replace(light=60))
    greens = [green_at(studio, quarters / 4, -3) for quarters in range(0, 21)]
    assert greens[0] == LAWN and greens[-1] < LAWN / 2 and len(set(greens)) > 6
    assert green_at(studio, 6, 3, 0.5) < 64
    assert 64 < studio.surface.get_at(studio.pixel_of(6, -1, 0.3)).b < 200


def test_fog_fades_in_over_a_step_and_then_drawing_stops():
    studio = Studio()
    studio.frame_us, greens = 10_000, []
    studio.show(hero((0, 0)))
    studio.scenery.apply({}, frozenset())
    while studio.draw(studio.frame(hero((0, 0)))):
        greens.append(green_at(studio, 2, -1))
        assert len(greens) < 40
    assert greens[0] == LAWN and greens[-1] < 0.7 * LAWN
    assert all(0 <= before - after < 10 for before, after in pairwise(greens))


def test_new_scenery_fades_in_even_if_sight_changes_on_every_frame():
    studio = Studio()
    studio.frame_us = 10_000
    studio.show()
    studio.put([(0, 0, 0)], PLANKS, ROOF)
    for _ in range(90):
        studio.scenery.apply({}, studio.scenery.sight ^ {square(9)[0]})
        studio.show()
    assert count(studio.surface, TILE_COLOURS[ROOF])
    assert studio.surface.get_at(studio.pixel_of(0, 0, 0.25))[:3] == TILE_COLOURS[ROOF]


def test_a_wall_that_changes_its_sprite_does_not_blink():
    studio = Studio()
    studio.frame_us = 10_000
    studio.wall((0, 0))
    studio.show()
    studio.put([(0, 0)], GRASS, ROOF)
    assert count(studio.show(), TILE_COLOURS[ROOF]) and not count(
        studio.surface, TILE_COLOURS[WALL]
    )


@pytest.mark.parametrize(("scene", "ticks"), [("village", 40), ("tower", 40)])
def test_caches_end_up_with_the_picture_that_a_fresh_view_draws(scene, ticks):
    simulation = SCENES[scene].stage(frame_us=50_000)
    overlay = Overlay(simulation.game.controls.menu, simulation.game.diagnostics, bare=True)
    view, kept, fresh = View(simulation.assets, 1), *(pygame.Surface((400, 300)) for _ in range(2))
    for until_tick in range(20, ticks + 1, 20):
        for frame in simulation.frames(until_tick):
            view.draw(kept, frame, overlay)
        # A clock that goes back ends the fades.
        frame = replace(frame, now_us=0)
        view.draw(kept, frame, overlay, force=True)
        View(simulation.assets, 1).draw(fresh, frame, overlay)
        # Fog is worked out from where the hero was when sight last changed.
        assert (abs(pixels(kept) - pixels(fresh)) > 24).mean() < 0.002


@pytest.mark.parametrize("frames_a_tick", [1, 2, 15])
def test_fog_catches_up_however_often_maps_arrive(frames_a_tick):
    studio = Studio()
    studio.frame_us = 8_000
    studio.show(hero((0, 0)))
    studio.scenery.apply({}, frozenset())
    for number in range(75):
        studio.show(hero((0, 0)), tick=1 + number // frames_a_tick)
    assert green_at(studio, 2, -1) < 0.7 * LAWN


def test_a_wall_out_of_sight_is_as_clear_as_the_floor_beside_it():
    studio = Studio()
    studio.put([(0, 0)], GRASS, WALL, terrain=Terrain.BLOCKED | Terrain.OPAQUE)
    studio.scenery.apply({}, studio.scenery.sight - {(0, 0, 0)})
    assert count(studio.show(), TILE_COLOURS[WALL])
    studio.scenery.apply({}, studio.scenery.sight - set(square(1)))
    assert not count(studio.show(), TILE_COLOURS[WALL])


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_a_running_hero_never_outruns_the_ground_so_no_frame_has_to_redo_it_whole(fps):
    simulation = replace(SCENES["field"], script="input right+run 12").stage(frame_us=10**6 // fps)
    overlay = Overlay(simulation.game.controls.menu, simulation.game.diagnostics, bare=True)
    view, surface, areas = View(simulation.assets, 2), pygame.Surface((320, 200)), []
    for frame in simulation.frames(until_tick=14):
        view.draw(surface, frame, overlay)
        if picture := view.picture:
            assert not areas or areas[-1].contains(picture.camera.window)
            areas.append(picture.landscape.ground.area)
    assert areas[-1].x - areas[0].x > 500

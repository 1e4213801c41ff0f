from fractions import Fraction
from itertools import pairwise

import pygame
import pytest

from tests.support.frames import (
    BACKGROUND,
    BLUE,
    FIGURE_COLOURS,
    GRASS,
    HERO,
    TILE_COLOURS,
    Studio,
    actor,
    count,
    hero,
    square,
    where,
)
from tileglide_client.view import Overlay, View
from tileglide_protocol.grid import OFFSETS, Projection
from tileglide_tools.lab import SCENES
from tileglide_tools.link import load_net


@pytest.mark.parametrize("fps", [60, 144, 240])
def test_on_a_long_walk_with_jitter_the_hero_keeps_its_pixel_and_scenery_never_steps_back(fps):
    simulation = SCENES["field"].stage(net=load_net("jitter-150"), frame_us=Fraction(10**6, fps))
    simulation.game.run_script("input seq 4:right+down+run:20")
    view, surface = View(simulation.assets, zoom=2), pygame.Surface((96, 96))
    overlay = Overlay(simulation.game.controls.menu, simulation.game.diagnostics, bare=True)
    feet, shifts = set(), []
    for frame in simulation.frames(until_tick=34):
        if view.draw(surface, frame, overlay) and frame:
            feet.add(view.picture.camera.foot_of(frame.hero))
            shifts.append(view.picture.camera.shift)
            assert not count(surface, frame.manifest.background), "a seam"

    assert len(feet) == 1
    assert (shifts[0][0] - shifts[-1][0], shifts[0][1] - shifts[-1][1]) == (20 * 32, 20 * 16)
    moves = [(a[0] - b[0], a[1] - b[1]) for a, b in pairwise(shifts)]
    assert min(min(move) for move in moves) >= 0
    assert any(across % 2 for across, _ in moves), "it moves in screen pixels, not in the art's"


@pytest.mark.parametrize("projection", Projection)
@pytest.mark.parametrize("zoom", [1, 3])
def test_no_seam_opens_at_any_point_of_any_step(projection, zoom):
    studio = Studio(projection, size=(120, 100), zoom=zoom)
    heroes = set()
    for step in OFFSETS:
        for share in (n / 7 for n in range(7)):
            surface = studio.show(hero((0, 0), step, share))
            heroes.add(tuple(where(surface, FIGURE_COLOURS[HERO])))
            assert not count(surface, BACKGROUND)
    assert len(heroes) == 1


def test_someone_who_keeps_pace_with_the_hero_does_not_shake():
    studio, places = Studio(), set()
    for share in (n / 53 for n in range(1, 40)):
        surface = studio.show(hero((0, 0), (1, 0), share), actor((0, 2), (1, 2), share + 0.2))
        places.add(tuple(where(surface, FIGURE_COLOURS[BLUE])))
    assert len(places) == 1


def test_someone_who_stands_does_not_slip_on_the_floor_while_the_camera_moves():
    studio, offsets = Studio(tile_width=31, tile_height=15), set()
    for share in (n / 53 for n in range(53)):
        box = where(studio.show(hero((0, 0), (1, 0), share), actor((0, 3))), FIGURE_COLOURS[BLUE])
        x, y = studio.pixel_of(0, 3)
        offsets.add((box.x - x, box.y - y))
    assert len(offsets) == 1


@pytest.mark.parametrize(
    ("tile_width", "window", "zoom"),
    [
        (32, (1280, 720), 2),
        (32, (1920, 1080), 3),
        (32, (640, 360), 1),
        (32, (480, 360), 1),
        (16, (1280, 720), 3),
        (64, (1280, 720), 1),
        (64, (640, 360), 1),
        (256, (1280, 720), 1 / 4),
    ],
)
def test_the_zoom_suits_the_tiles_and_the_window(tile_width, window, zoom):
    studio = Studio(
        size=window, zoom=None, lawn=1, tile_width=tile_width, tile_height=tile_width // 2
    )
    studio.show()
    assert studio.view.picture.lens.zoom == zoom


@pytest.mark.parametrize(
    ("tile_px", "window", "zoom"),
    [(32, (1280, 720), 1), (16, (1280, 720), 3), (32, (1920, 1080), 2), (32, (2560, 720), 3)],
)
def test_an_orthogonal_tile_is_shown_about_forty_pixels_wide(tile_px, window, zoom):
    tiles = {"tile_width": tile_px, "tile_height": tile_px}
    studio = Studio(Projection.ORTHOGONAL, size=window, zoom=None, lawn=1, **tiles)
    studio.show()
    assert studio.view.picture.lens.zoom == zoom


@pytest.mark.parametrize("projection", Projection)
def test_a_crowd_is_placed_where_each_would_be_alone(projection):
    studio = Studio(projection, tile_width=31, tile_height=15)
    crowd = [
        actor((n % 3, -1), (n % 3, 0), n / 7, entity_id=9 + n, size=1 + n % 2) for n in range(8)
    ]
    studio.show(hero((0, 0), (1, 0), 0.3), *crowd)
    picture = studio.view.picture
    assert len(picture.actors) == 9
    assert all((each.x, each.y) == picture.camera.foot_of(each.actor) for each in picture.actors)


def test_the_wheel_stops_at_the_ends_and_comes_straight_back():
    studio, widths = Studio(size=(300, 500), zoom=2), []
    for steps in (1, -50, 1, 50):
        studio.view.zoom_by(steps)
        widths.append(where(studio.show(hero((0, 0))), FIGURE_COLOURS[HERO]).width)
    assert widths == [30, 10, 20, 80]


def test_figures_are_enlarged_by_the_manifests_scale():
    surface = Studio(figure_scale=2).show(hero((0, 0)))
    assert where(surface, FIGURE_COLOURS[HERO]).size == (20, 52)


def test_the_work_held_does_not_grow_with_the_tiles_seen():
    held = []
    for lawn in (40, 120):
        studio = Studio(lawn=lawn)
        for x in range(0, 12, 3):
            studio.show(hero((x, 0)))
        held.append(len(studio.view.picture.landscape.vicinity.ground))
    assert held[0] == held[1] < 1200


def test_a_far_teleport_shows_its_new_place_whole_on_the_first_frame():
    studio = Studio()
    studio.frame_us = 16_000
    studio.show(hero((0, 0)))
    studio.put(square(14, around=(256, -256)), GRASS)
    grass = count(studio.show(hero((256, -256))), TILE_COLOURS[GRASS])
    assert grass > 0.98 * studio.surface.width * studio.surface.height

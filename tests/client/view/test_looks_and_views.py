"""Layers and tints, and a view's camera and light."""

from dataclasses import replace

import pygame
import pytest

from tests.support.frames import (
    BLUE,
    FIGURE_COLOURS,
    GIANT,
    GRASS,
    HERO,
    PINK,
    PLANKS,
    TILE_COLOURS,
    Studio,
    actor,
    count,
    hero,
    pixels,
    square,
    where,
    whole,
)
from tileglide_client.input.panels import PanelState
from tileglide_client.presentation.frame import ShownView
from tileglide_client.view import outfits
from tileglide_protocol.grid import Projection
from tileglide_protocol.manifest import Colour
from tileglide_protocol.messages import HeroState
from tileglide_protocol.panels import Panel, PanelPlace, Row, Text

HUD = Panel("hud", place=PanelPlace.CORNER, rows=(Row((Text("Goal"), Text("Push"))),) * 5)


def test_a_layer_is_drawn_over_its_figure_foot_on_foot():
    alone = where(Studio().show(actor((0, 0), figure=PINK)), FIGURE_COLOURS[PINK])
    surface = Studio().show(actor((0, 0), figure=GIANT, layers=(PINK,)))
    assert where(surface, FIGURE_COLOURS[PINK]) == alone
    assert count(surface, FIGURE_COLOURS[GIANT]) == whole(GIANT) - whole(PINK)


def test_a_tint_colours_a_figure_and_its_layers_and_no_other_of_its_kind():
    tinted = actor((0, 0), figure=GIANT, layers=(PINK,), tint=Colour(255, 0, 0))
    surface = Studio().show(tinted, actor((-3, 1), figure=PINK))
    assert count(surface, (255, 0, 0)) == count(surface, FIGURE_COLOURS[PINK]) == whole(PINK)
    assert count(surface, (0, 0, 0)) == whole(GIANT) - whole(PINK)


def test_a_tint_leaves_a_colour_key_transparent():
    image = replace(Studio().manifest.images[0], colour_key=Colour(*FIGURE_COLOURS[PINK]))
    studio = Studio(images=(image,))
    lawn = pixels(studio.show(actor((0, 0), figure=PINK)))
    assert (pixels(studio.show(actor((0, 0), figure=PINK, tint=Colour(99, 99, 99)))) == lawn).all()


def test_a_tint_that_keeps_changing_stays_right_and_fills_no_table(monkeypatch):
    monkeypatch.setattr(outfits, "_MOST_OUTFITS", 5)
    studio = Studio(lawn=2)
    for level in range(100, 130):
        surface = studio.show(actor((0, 0), tint=Colour(0, 0, level)))
        assert count(surface, (0, 0, level)) == whole(BLUE)
    assert len(studio.view.picture.sprites.outfits) <= 7


def test_a_fixed_camera_holds_the_ground_still_while_the_hero_walks():
    studio = Studio()
    studio.put([(1, 1)], PLANKS)
    seen = [
        [where(surface, colour) for colour in (TILE_COLOURS[PLANKS], FIGURE_COLOURS[HERO])]
        for share in (0, 0.5)
        if (surface := studio.show(hero((-2, 0), (-1, -1), share), view=ShownView(1, 1, 0)))
    ]
    assert seen[0][0] == seen[1][0] and seen[0][1].move(16, 0) == seen[1][1]


@pytest.mark.parametrize("projection", Projection)
@pytest.mark.parametrize("size", [(320, 568), (568, 320), (1280, 720)])
def test_a_framed_room_shows_whole_large_and_clear_of_every_card(projection, size):
    studio = Studio(projection, size=size, lawn=0)
    studio.put(square(4), PLANKS)
    frame = studio.frame(hero((0, 0)), view=ShownView(0, 0, 0, 1, 9, 9), panels=(HUD,))
    studio.draw(frame)
    room = where(studio.surface, TILE_COLOURS[PLANKS])
    studio.draw(frame, bare=False)
    cards = [each.area for each in studio.view.interface.placed]

    assert room.width == pytest.approx(9 * 32 * studio.view.picture.lens.zoom, abs=8)
    assert room.width > size[0] / 2 or room.height > size[1] / 2
    studio.draw(frame)
    assert not any(count(studio.surface.subsurface(each), TILE_COLOURS[PLANKS]) for each in cards)


def test_a_card_that_the_hero_walks_under_is_seen_through():
    studio = Studio(Projection.ORTHOGONAL, size=(400, 300))
    frames = [
        studio.frame(hero(at), view=ShownView(0, 0, 0), panels=(HUD,)) for at in ((1, 0), (-3, -5))
    ]
    studio.draw(frames[0], bare=False)
    body = studio.pixel_of(-3, -5, 0.3)
    assert studio.surface.get_at(body).g < 100
    studio.draw(frames[1], bare=False)
    assert studio.surface.get_at(body).g > 150
    studio.draw(frames[1], bare=False, panels=PanelState(focused="hud"))
    assert studio.surface.get_at(body).g < 100, "the panel that has the keys is being read"


@pytest.mark.parametrize("y", range(-5, 1))
def test_a_banner_opens_clear_of_the_hero_under_a_fixed_camera(y):
    studio = Studio(Projection.ORTHOGONAL, size=(640, 480))
    banner = Panel("banner", place=PanelPlace.BANNER, rows=(Row((Text("You win!"),)),))
    for at, panels in (((5, 5), ()), ((0, y), (banner,))):
        studio.draw(studio.frame(hero(at), view=ShownView(0, 0, 0), panels=panels), bare=False)

    areas = {each.slot: each.area for each in studio.view.interface.placed}
    assert not areas["panel:banner"].colliderect(studio.view.picture.hero_box())


def test_night_darkens_the_world_but_not_the_panels_or_the_heros_pool():
    studio = Studio(size=(640, 360))
    day = studio.frame(hero((0, 0)), panels=(HUD,))
    studio.draw(day, bare=False)
    card = pixels(studio.surface)[20:100, 20:70]
    studio.draw(replace(day, view=day.view._replace(light=Colour(64, 64, 128))), bare=False)

    assert studio.surface.get_at(studio.pixel_of(6, -6)) == pygame.Color(0, 40, 0)
    assert studio.surface.get_at(studio.pixel_of(0.5, -0.5)).g > 120
    assert (pixels(studio.surface)[20:100, 20:70] == card).all()


def test_a_hero_who_only_watches_is_not_drawn_even_in_an_empty_room():
    studio = Studio()
    studio.draw(replace(studio.frame(hero_state=HeroState(is_watching=True)), actors=()))
    assert count(studio.surface, TILE_COLOURS[GRASS])
    assert not count(studio.surface, FIGURE_COLOURS[HERO])

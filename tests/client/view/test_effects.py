import pygame
import pytest

from tests.support.frames import (
    BLUE,
    FIGURE_COLOURS,
    Studio,
    actor,
    count,
    hero,
    pixels,
    where,
    whole,
)
from tileglide_client.presentation.frame import Effect, EffectKind
from tileglide_client.view import theme
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import ClipKind, Colour

ONE = actor((0, 0))


def body_colour(*effects):
    studio = Studio()
    return studio.show(ONE, effects=effects).get_at(studio.pixel_of(0, 0, 0.3))[:3]


def test_a_hit_flashes_its_victim_for_an_instant():
    assert min(body_colour(Effect(EffectKind.DAMAGE, ONE, 0.05, 3))) > 180
    assert body_colour(Effect(EffectKind.DAMAGE, ONE, 0.2, 3)) == FIGURE_COLOURS[BLUE]


def test_an_aura_has_its_own_colour_and_keeps_circling_while_nothing_else_moves():
    studio, one = Studio(), actor((0, 0), aura=Colour(200, 90, 250))
    effects = (Effect(EffectKind.WIND_UP, one, 1),)
    studio.frame_us = 100_000
    first, second = (pixels(studio.show(one, effects=effects)) for _ in range(2))
    assert count(studio.surface, (200, 90, 250)) > 40 and (first != second).any()


@pytest.mark.parametrize(
    ("kind", "tone"), [(EffectKind.DAMAGE, theme.GOLD), (EffectKind.SPEECH, theme.PAPER)]
)
def test_words_that_start_together_do_not_overprint(kind, tone):
    studio, effect = Studio(size=(300, 400)), Effect(kind, ONE, 0.2, 88, "Hello")
    alone, four = (
        pygame.mask.from_threshold(studio.show(ONE, effects=(effect,) * n), tone, (9,) * 3).count()
        for n in (1, 4)
    )
    assert four == 4 * alone > 0


def test_a_figure_with_no_art_for_a_fall_lies_on_its_side():
    lying = actor((0, 0), pose=ClipKind.FALLEN)._replace(clip=ClipKind.FALLEN)
    assert where(Studio().show(lying), FIGURE_COLOURS[BLUE]).size == (26, 10)


def test_the_slain_lie_where_they_fell_and_fade_and_cannot_be_clicked():
    studio, blues = Studio(), []
    for progress in (0.3, 0.7, 0.999):
        surface = studio.show(effects=(Effect(EffectKind.KILL, ONE, progress),))
        blues.append(surface.get_at(studio.pixel_of(0, 0, 0.1)).b)
        assert not hasattr(studio.view.pick(*studio.pixel_of(0, 0, 0.1)), "entity_id")
    assert blues[0] == 255 > blues[1] > 20 > blues[2]


def test_the_next_holder_of_a_slain_ones_id_does_not_fade_with_it():
    heir = actor((-2, 1))._replace(identity=ONE.identity._replace(generation=8))
    surface = Studio().show(heir, effects=(Effect(EffectKind.KILL, ONE, 0.9),))
    assert count(surface, FIGURE_COLOURS[BLUE]) == whole(BLUE)


def test_the_world_dims_while_the_hero_is_down():
    studio = Studio()
    assert count(studio.show(hero((2, -1)), ONE), FIGURE_COLOURS[BLUE]) == whole(BLUE)
    assert not count(studio.show(hero((2, -1), pose=ClipKind.FALLEN), ONE), FIGURE_COLOURS[BLUE])


def test_the_destination_is_marked_on_its_tile():
    studio = Studio()
    studio.draw(studio.frame(hero((0, 0)), destination=Tile(-3, 1)), bare=False)
    around = pygame.Rect(studio.pixel_of(-3, 1), (0, 0)).inflate(32, 16)
    assert count(studio.surface.subsurface(around), theme.GOLD) > 40

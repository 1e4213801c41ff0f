from dataclasses import replace

import pygame
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.frames import (
    BLUE,
    FIGURE_COLOURS,
    GIANT,
    GRASS,
    TILE_COLOURS,
    Studio,
    actor,
    count,
    flat_art,
    hero,
    pixels,
    where,
)
from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import Effect, EffectKind
from tileglide_client.view import theme
from tileglide_protocol.grid import Projection, Tile
from tileglide_protocol.look import Badge
from tileglide_protocol.manifest import ClipKind, Colour
from tileglide_protocol.messages import HeroState, Place

GLOWING = tuple(
    replace(figure, glow=Colour(255, 200, 0, 200 * (number == BLUE)))
    for number, figure in enumerate(flat_art(Projection.ISOMETRIC)[0].figures)
)
MARKS = {
    "name": lambda studio, one: studio.show(one._replace(look=one.look._replace(name="Ann"))),
    "bar": lambda studio, one: studio.show(one._replace(look=one.look._replace(health=40))),
    "badge": lambda studio, one: studio.show(
        one._replace(look=one.look._replace(badges=(Badge.drawn(Colour(9, 200, 9), "x.x"),)))
    ),
    "target": lambda studio, one: studio.show(one, hero_state=HeroState(target_id=BLUE + 1)),
    "glow": lambda _, one: Studio(figures=GLOWING).show(one),
    **{
        kind: lambda studio, one, kind=kind: studio.show(
            one, effects=(Effect(kind, one, 0.3, 9, "Hi"),)
        )
        for kind in EffectKind
        if kind is not EffectKind.WIND_UP
    },
}


def around(studio, walker, show):
    box = where(studio.show(walker), FIGURE_COLOURS[BLUE])
    return pixels(show(studio, walker).subsurface(box.left - 24, box.top - 34, 58, 70))


@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_travels_with_the_drawn_figure(mark):
    studio = Studio(size=(300, 240))
    walkers = [actor((-1, 0), (0, 0), share) for share in (0, 0.3, 0.55, 0.9)]
    first, *later = (around(studio, walker, MARKS[mark]) for walker in walkers)
    assert (first != around(studio, walkers[0], Studio.show)).any()
    assert all((each == first).all() for each in later)


def test_a_badge_is_drawn_pixel_for_pixel():
    badge = Badge.drawn(Colour(9, 99, 199), "x......x", "", ".xx")
    surface = Studio().show(actor((0, 0), badges=(badge,)))
    assert (count(surface, (9, 99, 199)), where(surface, (9, 99, 199)).size) == (4, (8, 3))


def test_a_fallen_friend_keeps_its_name_and_shows_no_bar(written):
    surface = Studio().show(actor((0, 0), name="Ann", health=10, pose=ClipKind.FALLEN))
    assert "Ann" in written and not count(surface, theme.RED)


def test_a_health_bar_is_as_long_as_the_health():
    studio = Studio()
    lengths = [where(studio.show(actor((0, 0), health=n)), theme.GREEN).width for n in (99, 75)]
    assert lengths == [16, 12]


def test_the_debug_marks_join_the_drawn_figure_to_its_committed_tile():
    studio = Studio()
    studio.menu.switched_on |= {Choice.SERVER_TILES}
    surface = studio.show(hero((0, 3)), actor((0, 0), (1, 0), 0.5)._replace(tile=Tile(2, 0)))
    marks, figure = where(surface, theme.ICE), where(surface, FIGURE_COLOURS[BLUE])
    x, y = studio.pixel_of(2, 0)
    assert marks.topleft == (figure.left - 1, figure.top - 1)
    assert marks.bottomright == (x + 17, y + 9)


def test_only_the_parts_of_a_giant_that_are_in_sight_get_debug_tiles():
    studio = Studio()
    studio.menu.switched_on |= {Choice.SERVER_TILES}
    giants = [actor((0, 0), figure=GIANT, size=2, parts=parts) for parts in (0b1111, 0b0001)]
    whole, head = (where(studio.show(giant), theme.ICE) for giant in giants)
    assert head.bottom < whole.bottom and head.width < whole.width


def test_the_pointer_marks_the_tile_that_a_click_would_choose():
    studio = Studio()
    studio.show()
    x, y = studio.pixel_of(1, 1)
    studio.draw(studio.frame(), pointer=(x + 3, y))
    assert where(studio.surface, theme.PAPER) == pygame.Rect(x - 16, y - 8, 33, 17)


@settings(max_examples=25)
@given(st.text(st.characters(), max_size=40))
@example("\0")
@example("\u200b")
@example("\ud800 \n \U0001f600 \u202e")
@example("W" * 70_000)
def test_any_text_can_be_shown_anywhere(text):
    studio = Studio(size=(480, 400), lawn=14)
    place = Place(text, studio.manifest.bounds)
    frame = studio.frame(hero((0, 0)), actor((1, 0), name=text), notice=text, place=place)
    texts = dict.fromkeys(("status", "net_name", "console", "caption"), text)
    assert studio.draw(frame, bare=False, console_log=[text], **texts)
    assert count(studio.surface, TILE_COLOURS[GRASS])


def test_a_name_that_would_hide_the_hero_is_faint():
    studio, walker = Studio(), actor((0, 0), name="WWWW")
    surfaces = (studio.show(hero((0, 0), (-4, -4), at / 16), walker) for at in range(2, 16))
    white = [
        pygame.mask.from_threshold(each, theme.PAPER, (40, 40, 40)).count() for each in surfaces
    ]
    assert min(white) == 0 < white[-1]

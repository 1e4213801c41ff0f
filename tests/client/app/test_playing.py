"""A game's own actions, chat, dialogue and settings, through the real window and server."""

import pygame
import pytest

from tests.support.inn import inn
from tests.support.table import Table, key, post, tap, type_line
from tileglide_client.profile import Profile
from tileglide_protocol.commands import Target

SIZE = (640, 400)


@pytest.fixture
def table():
    table = Table(inn(), SIZE)
    yield table
    table.window.close()


def noted(table):
    table.play(3)
    return table.simulation.server.rules.noted


def pixel_where(is_wanted):
    pixels = ((x, y) for y in range(0, SIZE[1], 5) for x in range(0, SIZE[0], 5))
    return next(pixel for pixel in pixels if is_wanted(*pixel))


def click(table, button, ticks=0):
    pixel = pixel_where(lambda x, y: table.window._view.button_at(x, y) == button)
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=pixel)
    if ticks:
        table.play(ticks)
    post(pygame.MOUSEBUTTONUP, button=1, pos=pixel)
    table.play(4)


def test_an_action_is_pressed_by_its_key_and_held_by_its_button(table):
    tap(pygame.KSCAN_E, "у")  # noqa: RUF001
    table.play(2)
    names = [each.name for each in table.simulation.game.connection.replica.game.actions]
    click(table, f"action-{names.index('wave')}", ticks=5)

    first, _, second, held_ticks = noted(table)
    assert (first, second, held_ticks) == ("wave", "wave", 5)


def test_the_mouse_alone_walks_up_talks_and_answers(table):
    keeper = pixel_where(lambda x, y: isinstance(table.window._view.pick(x, y), Target))
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=keeper)
    post(pygame.MOUSEBUTTONUP, button=1, pos=keeper)
    table.play(10)
    click(table, "choice-1")
    click(table, "choice-0")

    assert (noted(table), table.tile) == (["tea"], (12, 10))


def test_a_chat_line_is_typed_and_edited_while_the_hero_stands_still(table):
    key(pygame.KEYDOWN, pygame.KSCAN_A)
    tap(pygame.KSCAN_RETURN)
    tap(pygame.KSCAN_E)
    tap(pygame.KSCAN_GRAVE)
    post(pygame.TEXTINPUT, text="é`x")
    tap(pygame.KSCAN_BACKSPACE)
    assert table.is_still()
    type_line(" ok")

    assert noted(table) == ["é` ok"]
    tap(pygame.KSCAN_E)
    assert "wave" in noted(table)


def test_an_input_method_shows_its_draft_and_keeps_enter_until_it_is_done(table):
    tap(pygame.KSCAN_RETURN)
    post(pygame.TEXTEDITING, text="にほん", start=0, length=0)
    tap(pygame.KSCAN_RETURN)
    assert (noted(table), table.window._devices.chat.line) == ([], "にほん")

    type_line("日本")
    assert noted(table) == ["日本"]


def test_a_line_stops_at_its_limit_and_escape_throws_one_away(table):
    tap(pygame.KSCAN_RETURN)
    post(pygame.TEXTINPUT, text="never mind")
    tap(pygame.KSCAN_ESCAPE)
    tap(pygame.KSCAN_RETURN)
    type_line("é" * 200)

    assert noted(table) == ["é" * 127]
    assert not table.simulation.game.controls.menu.is_open


def test_zoom_and_volume_are_there_again_in_the_next_run(tmp_path):
    table = Table(inn(), SIZE, Profile(tmp_path / "profile"), zoom=None)
    post(pygame.MOUSEWHEEL, y=1)
    click(table, "menu")
    click(table, "menu-9-less")
    zoom = table.window._view.picture.lens.zoom
    table.window.close()

    table = Table(inn(), SIZE, Profile(tmp_path / "profile"), zoom=None)
    preferences = table.simulation.game.controls.menu.preferences
    drawn_zoom = table.window._view.picture.lens.zoom
    table.window.close()
    assert (preferences.volume, preferences.zoom, drawn_zoom) == (60, zoom, zoom)

"""A game's own actions, chat, panels and settings, through the real window and server."""

from contextlib import closing

import pygame
import pytest

from tests.support.inn import inn
from tests.support.table import Table, key, post, tap, type_line
from tileglide_client.app.window import Window
from tileglide_client.game import Game, GameOptions
from tileglide_client.profile import Profile
from tileglide_client.view import Playback
from tileglide_protocol.commands import Target
from tileglide_protocol.standard_panels import texts_of
from tileglide_server.rules import Field, Panel, Row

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


def place_of(table, button):
    """The middle of a button on screen."""
    for _, card, area in table.window._view.interface.placed:
        for spot in card.hotspots:
            if spot.button == button:
                return spot.area.move(area.topleft).center
    pytest.fail(f"{button} is not on screen")


def row_button(table, text):
    panels = table.simulation.game.controls.panels.panels
    return next(f"pick-{row.key}" for each in panels for row in each.rows if text in texts_of(row))


def press(pixel):
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=pixel)


def lift(pixel):
    post(pygame.MOUSEBUTTONUP, button=1, pos=pixel)


def click(table, button, ticks=0):
    press(pixel := place_of(table, button))
    if ticks:
        table.play(ticks)
    lift(pixel)
    table.play(6)


def hero_of(table):
    return table.simulation.server.rules.world.heroes[0]


def show(table, panel):
    hero_of(table).show(panel)
    table.play(6)


def test_an_action_is_pressed_by_its_key_and_held_by_its_button(table):
    tap(pygame.KSCAN_E, "у")  # noqa: RUF001
    table.play(2)
    click(table, "action:wave", ticks=5)

    first, _, second, held_ticks = noted(table)
    assert (first, second, held_ticks) == ("wave", "wave", 5)


def test_the_mouse_alone_walks_up_talks_and_answers(table):
    press(keeper := pixel_where(lambda x, y: isinstance(table.window._view.pick(x, y), Target)))
    lift(keeper)
    table.play(12)
    click(table, row_button(table, "Yes"))
    click(table, row_button(table, "tea"))

    assert (noted(table), table.tile) == (["tea"], (12, 10))


def test_a_choice_takes_only_a_press_that_began_on_it_and_not_at_once(table):
    rules = table.simulation.server.rules
    press(place_of(table, "action:wave"))
    table.play(2)
    rules.offer(hero_of(table))
    table.play(3)
    tea, ale = (place_of(table, row_button(table, drink)) for drink in ("tea", "ale"))
    lift(ale)  # the press began on the action's button
    press(tea)  # too soon, however long it is held
    table.play(6)
    lift(tea)
    press(tea)
    lift(ale)
    assert not {"tea", "ale"} & {*noted(table)}

    click(table, row_button(table, "ale"))
    assert noted(table)[-1] == "ale"


def steps_after_clicks(table, clicks):
    for _ in range(clicks):
        press(far_left := (SIZE[0] // 2 - 8 * 16, SIZE[1] // 2))
        lift(far_left)
    start = table.tile[0]
    table.play(6)
    return start - table.tile[0]


def test_a_double_click_runs_and_the_next_single_click_walks(table):
    hero_of(table).teleport((20, 12))
    table.play(4)
    running = steps_after_clicks(table, 2)
    table.play(6)
    assert running >= 5 and steps_after_clicks(table, 1) <= 3


def test_a_field_is_typed_into_by_keys_and_spelt_by_a_gamepad(table):
    rules = table.simulation.server.rules
    key(pygame.KEYDOWN, pygame.KSCAN_W)
    show(table, Panel("Sign", [Field(lambda _, text: rules.noted.append(text), max_length=4)]))
    post(pygame.TEXTINPUT, text="w")  # the key that walked up to the panel is still down
    key(pygame.KEYUP, pygame.KSCAN_W)
    table.play(1)
    type_line("Annabel")
    assert noted(table) == ["Anna"]

    for button in ("DPAD_RIGHT", "DPAD_UP", "DPAD_RIGHT", "DPAD_DOWN", "DPAD_DOWN", "A"):
        for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            post(kind, instance_id=0, button=getattr(pygame, f"CONTROLLER_BUTTON_{button}"))
    assert noted(table) == ["Anna", "B-"]
    tap(pygame.KSCAN_ESCAPE)
    table.play(4)
    assert table.window.devices.typed is None and not table.window.devices.panels.focused


def test_the_wheel_scrolls_a_shop_under_the_pointer_and_a_click_buys(table):
    rules = table.simulation.server.rules
    wares = [Row(f"Ware {n}", on_pick=lambda _, n=n: rules.noted.append(n)) for n in range(100)]
    show(table, Panel("Shop", wares))
    zoom = table.window._view.picture.lens.zoom
    post(pygame.MOUSEMOTION, pos=place_of(table, row_button(table, "Ware 1")))
    post(pygame.MOUSEWHEEL, y=-99)
    table.play(1)
    click(table, row_button(table, "Ware 99"))

    assert (noted(table), table.window._view.picture.lens.zoom) == ([99], zoom)


def test_the_viewer_of_a_replay_can_open_a_drawer():
    table = Table(inn(), SIZE)
    hero_of(table).inventory["Rope"] = 1
    *_, frame = table.simulation.frames(table.simulation.server.tick + 4)
    table.window.close()
    viewer = Game(GameOptions())
    with closing(Window(viewer, table.simulation.assets, SIZE, 1)) as window:
        for now_us in (0, 1):
            window.show(frame, playback=Playback(0, 9, 1, paused=True))
            tap(pygame.KSCAN_TAB)
            window.pump(now_us)
            viewer.frame(now_us)
        assert "panel:inventory" in {each.slot for each in window._view.interface.placed}


def test_the_menu_takes_the_keys_from_the_chat_and_switches_prediction(table):
    tap(pygame.KSCAN_RETURN)
    table.play(1)
    click(table, "menu")
    for scancode in (*[pygame.KSCAN_UP] * 3, pygame.KSCAN_RETURN):
        tap(scancode)
    table.play(2)

    assert table.simulation.game.connection.is_predicted


def test_a_line_that_comes_too_fast_stays_in_the_field_and_is_sent_later(table):
    for number in range(5):
        tap(pygame.KSCAN_RETURN)
        type_line(f"line {number}")
    devices = table.window.devices
    assert (len(noted(table)), devices.chat.line) == (4, "line 4") and "Not sent" in devices.note

    table.play(8)
    click(table, "send")
    assert (noted(table)[-1], devices.chat.line) == ("line 4", None)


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
    assert (noted(table), table.window.devices.chat.line) == ([], "にほん")

    type_line("日本")
    assert noted(table) == ["日本"]


def test_a_line_stops_at_its_limit_and_escape_throws_one_away(table):
    tap(pygame.KSCAN_RETURN)
    post(pygame.TEXTINPUT, text="never mind")
    tap(pygame.KSCAN_ESCAPE)
    tap(pygame.KSCAN_RETURN)
    post(pygame.TEXTINPUT, text="é" * 200)
    table.play(1)
    assert table.window.devices.note == "The line is full: 73 characters did not fit."
    tap(pygame.KSCAN_RETURN)

    assert noted(table) == ["é" * 127]
    assert not table.simulation.game.controls.menu.is_open


def test_zoom_and_volume_are_there_again_in_the_next_run(tmp_path):
    table = Table(inn(), SIZE, Profile(tmp_path / "profile"), zoom=None)
    post(pygame.MOUSEWHEEL, y=1)
    click(table, "menu")
    volume = [row.label for row in table.simulation.game.controls.menu.rows].index("Volume")
    click(table, f"menu-{volume}-less")
    zoom = table.window._view.picture.lens.zoom
    table.window.close()

    table = Table(inn(), SIZE, Profile(tmp_path / "profile"), zoom=None)
    preferences = table.simulation.game.controls.menu.preferences
    drawn_zoom = table.window._view.picture.lens.zoom
    table.window.close()
    assert (preferences.volume, preferences.zoom, drawn_zoom) == (60, zoom, zoom)

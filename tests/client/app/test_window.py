import gc
import weakref
from unittest.mock import Mock

import pygame
import pytest

from tests.support.table import Table, key, post, tap, type_line
from tests.support.worlds import lawn, world
from tileglide_client.app.garbage import rarely_collected
from tileglide_client.app.window import Window
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions

SIZE = (320, 240)
START = (10, 10)


@pytest.fixture
def table():
    table = Table(world(lawn(21)), SIZE)
    yield table
    table.window.close()


def surface(table):
    return table.window._window.get_surface()


def screen(table):
    return pygame.image.tobytes(surface(table), "RGB")


def test_a_tap_within_one_frame_takes_one_step(table):
    tap(pygame.KSCAN_RIGHT)
    table.play(6)

    assert table.tile == (11, 10)


def test_wasd_goes_by_position_on_any_layout(table):
    tap(pygame.KSCAN_W, "ц")
    table.play(6)

    assert table.tile == (10, 9)


@pytest.mark.parametrize("event", [pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED])
def test_losing_the_window_with_a_key_down_stops_the_hero_for_good(table, event):
    key(pygame.KEYDOWN, pygame.KSCAN_RIGHT)
    table.play(3)

    post(event)
    assert table.is_still()
    post(pygame.WINDOWRESTORED)
    post(pygame.WINDOWFOCUSGAINED)
    assert table.is_still()
    assert START < table.tile < (14, 10)


@pytest.mark.parametrize(
    ("kind", "attributes"),
    [
        (pygame.CONTROLLERBUTTONDOWN, {"button": pygame.CONTROLLER_BUTTON_DPAD_RIGHT}),
        (pygame.CONTROLLERAXISMOTION, {"axis": pygame.CONTROLLER_AXIS_LEFTX, "value": 30_000}),
    ],
)
def test_a_gamepad_walks_and_unplugging_it_lets_go(table, kind, attributes):
    post(kind, instance_id=0, **attributes)
    table.play(4)

    post(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)

    assert table.is_still()
    assert START < table.tile < (14, 10)


def test_a_stick_that_trembles_at_its_threshold_is_one_press(table):
    for value in (17_000, 15_000, 17_000, 15_000):
        post(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=0, value=value)
        table.play(1)
    post(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=0, value=0)
    table.play(6)

    assert table.tile == (12, 10)


def test_an_axis_that_rests_at_one_end_is_ignored_unless_it_comes_to_rest_in_the_middle(table):
    def move(*values, ticks=4):
        for value in values:
            post(pygame.CONTROLLERAXISMOTION, instance_id=3, axis=0, value=value)
        table.play(ticks)

    move(-32_768)
    move(0, 32_767, 0, -32_768)  # a pedal is pressed and let go
    assert table.tile == START
    move(0, ticks=9)
    move(32_767)
    assert table.tile > START


def test_a_click_walks_to_the_tile_under_it(table):
    where = (SIZE[0] // 2 + 3 * 16, SIZE[1] // 2)
    clicked = table.window._view.pick(*where).tile[:2]

    post(pygame.MOUSEBUTTONDOWN, button=1, pos=where)
    post(pygame.MOUSEBUTTONUP, button=1, pos=where)
    table.play(12)

    assert table.tile == clicked
    assert clicked[0] == 13


def test_holding_the_button_walks_on_until_it_is_let_go(table):
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=(SIZE[0] // 2 + 2 * 16, SIZE[1] // 2))
    table.play(12)

    assert table.tile[0] > 14


def test_the_console_runs_scripts_names_mistakes_and_keeps_its_keys(table):
    tap(pygame.KSCAN_GRAVE)
    tap(pygame.KSCAN_RIGHT)
    type_line("input dwon")
    type_line("input down+run 3")
    table.play(8)

    assert table.tile == (10, 13)
    assert any("'dwon'" in line for line in table.window.console.log)


def test_a_click_on_the_menu_chooses_a_row_and_does_not_reach_the_hero(table):
    tap(pygame.KSCAN_ESCAPE)
    table.play(4)

    column = ((SIZE[0] // 2, y) for y in range(SIZE[1]))
    resume = next(at for at in column if table.window._view.button_at(*at) == "menu-0")
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=resume)
    post(pygame.MOUSEBUTTONUP, button=1, pos=resume)
    table.play(6)

    assert not table.simulation.game.controls.menu.is_open
    assert table.tile == START


def test_a_minimised_window_draws_nothing_and_is_fresh_when_restored(table):
    post(pygame.WINDOWMINIMIZED)
    table.simulation.game.run_script("input right 2")
    assert table.play(8) == 0

    stale = screen(table)
    post(pygame.WINDOWRESTORED)
    table.play(1)

    assert screen(table) != stale


@pytest.mark.parametrize("size", [SIZE, (400, 300)], ids=["recreated", "resized"])
def test_a_new_display_surface_is_drawn_on_at_once(table, size):
    frame = list(table.simulation.frames(4))[-1]
    table.window.show(frame)
    assert not table.window.show(frame)

    table.window._window.size = size
    surface(table).fill("magenta")
    post(pygame.WINDOWSIZECHANGED, x=size[0], y=size[1])
    table.window.pump(table.simulation.now_us)

    assert table.window.show(frame)
    assert surface(table).get_at((size[0] - 1, size[1] - 1)) != pygame.Color("magenta")


def test_a_window_that_the_system_refuses_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(pygame, "Window", Mock(side_effect=pygame.error("no desktop")))

    with pytest.raises(OSError, match="cannot open a window: no desktop"):
        Window(Game(GameOptions()), Assets(), (320, 240), zoom=None)


def test_the_close_button_closes(table):
    post(pygame.QUIT)
    table.play(1)

    assert table.window.is_closed


def test_a_new_zoom_frees_the_old_art_though_collections_are_rare(table):
    with rarely_collected():
        post(pygame.MOUSEWHEEL, y=1)
        table.play(1)
        art = weakref.ref(table.window._view.picture.sprites)
        gc.collect(1)  # it is old now
        post(pygame.MOUSEWHEEL, y=1)
        table.play(1)

        assert art() is None

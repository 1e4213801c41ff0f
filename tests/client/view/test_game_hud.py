from dataclasses import replace
from hashlib import sha256
from itertools import product

import pytest

from tests.support.frames import FIGURE_COLOURS, PINK, Studio, count, hero, pixels
from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import HudState
from tileglide_client.view import Playback
from tileglide_protocol.extensions import (
    ActionInfo,
    ChatLine,
    Dialogue,
    Feature,
    GameInfo,
    HudRow,
    InventoryItem,
    ListedPlayer,
    PlayerList,
)
from tileglide_protocol.manifest import MISSING_IMAGE, Image
from tileglide_protocol.messages import UNLIMITED_ARROWS, HeroState
from tileglide_protocol.records import Status

SMALL, USUAL = (640, 360), (1280, 720)
GAME = GameInfo("Heist", Feature.CHAT, (ActionInfo(8, "dash", "Dash", "q"),))
LONG = "Wide words " * 4


def shown(hud, size=USUAL, switches=(), **overlay):
    studio = Studio(size=size, lawn=2)
    studio.menu.switched_on |= {*switches}
    studio.draw(studio.frame(hud=hud), bare=False, **overlay)
    return studio


def buttons(studio):
    width, height = studio.surface.size
    grid = product(range(0, width, 6), range(0, height, 6))
    return {studio.view.button_at(x, y) for x, y in grid} - {None, ""}


def test_a_game_with_no_combat_shows_no_health_no_arrows_and_only_its_own_actions(written):
    studio = shown(HudState(GAME), keys={"action-0": "Й"})
    assert {"Dash", "Й"} <= {*written} and not {"Health", "Arrows", "Strike"} & {*written}
    assert studio.view.button_at(20, 20) is None


def test_endless_arrows_are_not_a_number(written):
    studio = Studio(size=SMALL)
    studio.draw(studio.frame(hero_state=HeroState(UNLIMITED_ARROWS)), bare=False)
    assert "Unlimited" in written and "65535" not in written


def test_values_things_chat_and_players_are_written(written):
    hud = HudState(
        GAME,
        (HudRow("Gold", "12"), HudRow("Air", "", 3, 4)),
        (InventoryItem("Gem", 7, PINK), InventoryItem("Rope")),
        chat=(ChatLine("", "Old"), ChatLine("Ann", "Hi")),
        fresh_lines=1,
        players=PlayerList(70, (ListedPlayer("Bob"),)),
    )
    studio = shown(hud, switches=[Choice.PLAYERS])
    words = {"Gold", "12", "3 / 4", "Gem", "7", "Rope", "Ann", "Hi", "Bob", "and 69 more"}
    assert words <= {*written} and "Old" not in written
    assert count(studio.surface, FIGURE_COLOURS[PINK])
    assert shown(hud, chat="typ").view.typing_rect and {"Old", "typ"} <= {*written}


def test_a_fall_is_announced_once(written):
    studio = Studio(size=SMALL)
    down = hero((0, 0), status=Status.FALLEN)
    studio.draw(studio.frame(down, notice="You have fallen."), bare=False)
    assert [line for line in written if "fallen" in line] == ["You have fallen"]


def test_every_button_can_be_clicked():
    studio = shown(HudState(GAME, dialogue=Dialogue(1, "Ann", "Well?", ("Yes", "No"))))
    assert buttons(studio) == {
        *("action-0", "choice-0", "choice-1", "choice-close", "interpolation", "netgraph"),
        *("chat", "players", "map", "help", "menu"),
    }


def test_the_menu_takes_every_click_and_a_small_window_can_turn_its_pages():
    studio = Studio(size=(640, 200), lawn=2)
    studio.menu.is_open = True
    studio.draw(studio.frame(), bare=False)
    found = buttons(studio)
    assert studio.view.button_at(1, 1) == "" and all(each.startswith("menu-") for each in found)
    assert "menu-0" in found and f"menu-{len(studio.menu.rows) - 1}-select" in found


def test_a_replays_track_runs_from_its_start_to_its_end():
    studio = shown(HudState(), playback=Playback(10, 60, 1, False))
    along = [*dict.fromkeys(studio.view.button_at(x, 690) for x in range(1280))]
    assert [each for each in along if each] == ["pause", *(f"seek-{n}" for n in range(100))]


def test_in_a_small_window_the_stock_interface_leaves_most_of_the_world():
    studio = shown(HudState(), SMALL)
    grid = [*product(range(0, 640, 8), range(0, 360, 8))]
    assert sum(studio.view.button_at(*at) is not None for at in grid) < 0.1 * len(grid)


@pytest.mark.parametrize("size", [(480, 270), SMALL, USUAL])
def test_a_message_covers_nothing_of_the_hud(size):
    hud = HudState(rows=(HudRow("Quest", LONG),), inventory=(InventoryItem("Rope"),))
    plain, told = shown(hud, size), shown(hud, size, status="Connection lost. Reconnecting…")
    xs, ys = (pixels(plain.surface) != pixels(told.surface)).any(axis=2).nonzero()
    assert len(xs)
    assert all(plain.view.button_at(*at) is None for at in zip(xs[::17], ys[::17], strict=True))


@pytest.mark.parametrize("size", [(160, 120), (200, 900), SMALL, (1920, 1080)])
def test_the_most_that_the_wire_allows_is_drawn_and_each_choice_can_be_clicked(size):
    hud = HudState(
        GameInfo(LONG, 7, tuple(ActionInfo(8, "a", LONG, "space") for _ in range(19))),
        (HudRow(LONG, LONG * 3), HudRow("", LONG, 2**32 - 1, 1)) * 8,
        (InventoryItem(LONG, 2**32 - 1), InventoryItem("", 0, PINK)) * 16,
        Dialogue(1, LONG, LONG * 23, (LONG * 3,) * 8),
        (ChatLine(LONG, LONG * 5),) * 50,
        50,
        PlayerList(2**32 - 1, (ListedPlayer(LONG, True),) * 64),
    )
    shown(hud, size, [Choice.PLAYERS, Choice.HELP], chat=LONG * 5, pointer=(30, 30))
    if min(size) >= 360:
        assert {f"choice-{n}" for n in range(8)} <= buttons(shown(hud, size))


def test_images_that_are_missing_or_broken_are_reported_for_a_while(written):
    studio, broken = Studio(size=SMALL), b"\x89PNG and no more"
    images = (Image(sha256(broken).digest()), Image(MISSING_IMAGE))
    studio.manifest = replace(studio.manifest, images=images)
    studio.assets.add(broken)
    studio.show(hero((0, 0)))
    assert "2 images could not be loaded. Plain shapes stand in." in written
    (line,) = studio.assets.take_failures()
    assert sha256(broken).hexdigest()[:12] in line and "broken" in line

    studio.show(hero((0, 0)))
    assert not studio.draw(studio.frame(hero((0, 0))))
    studio.now_us += 10_000_000
    assert studio.draw(studio.frame(hero((0, 0))))

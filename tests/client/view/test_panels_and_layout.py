"""The panel widget, the buttons, and the promise that no card covers the hero or another."""

from dataclasses import replace
from hashlib import sha256
from itertools import combinations, product

import pytest

from tests.support.frames import FIGURE_COLOURS, HERO, PINK, Studio, count, hero, where
from tileglide_client.input.keys import key_event
from tileglide_client.input.menu import Choice
from tileglide_client.input.panels import Panels
from tileglide_client.presentation.frame import HudState
from tileglide_client.view import Playback, theme
from tileglide_protocol import limits
from tileglide_protocol.game_info import (
    ActionInfo,
    ChatLine,
    Feature,
    GameInfo,
    ListedPlayer,
    PlayerList,
)
from tileglide_protocol.manifest import MISSING_IMAGE, Image
from tileglide_protocol.messages import HeroState
from tileglide_protocol.panels import (
    Bar,
    Field,
    Icon,
    Invite,
    Panel,
    PanelPlace,
    Row,
    Text,
    TextStyle,
)

SMALL, USUAL = (640, 360), (1280, 720)
SIZES = [(320, 568), (568, 320), SMALL, (800, 600), USUAL, (1920, 1080)]
LONG = "Wide words " * 4
GAME = GameInfo("Heist", Feature.CHAT, (ActionInfo(7, "dash", "Dash", "space"),))
BUSY_GAME = GameInfo(
    "", 7, tuple(ActionInfo(8 + at, f"a{at}", f"Action {at}", "q") for at in range(16))
)
SHOP = Panel(
    "shop",
    "Smith",
    rows=tuple(Row((Icon(PINK), Text(f"Ware {n}"), Text(f"{n} gold")), n) for n in range(1, 101)),
    dismiss_key=500,
)
ASK = Panel(
    "dialogue",
    "Ann",
    PanelPlace.BOTTOM,
    (Row((Text(LONG * 3),)), Row((Text("Yes"),), 201), Row((Text("No"),), 202)),
    203,
)
LASTING = tuple(
    Panel(place.name, place.name, place, (Row((Text("Goal"), Text(LONG))),) * 2)
    for place in PanelPlace
)


class Player:
    """Looks at some panels in a window, and presses keys."""

    def __init__(self, *panels, size=USUAL, hud=None, **changes):
        self.studio, self.panels = Studio(size=size, lawn=2), Panels()
        self.frame = self.studio.frame(panels=panels, hud=hud or HudState(GAME), **changes)
        self.interface = self.studio.view.interface
        self.panels.show(panels, 0)
        self.look()

    def look(self, **overlay):
        self.studio.draw(self.frame, bare=False, panels=self.panels.state, **overlay)
        self.panels.crowded_out = self.interface.crowded_out

    def press(self, *keys):
        for key in keys:
            self.panels.open_next() if key == "tab" else self.panels.press(
                key_event(10**6, key, True)
            )
            self.look()

    @property
    def buttons(self):
        """Those that a click on their middle would press."""
        spots = [
            (spot.button, spot.area.move(each.area.topleft))
            for each in self.interface.placed
            for spot in each.card.hotspots
        ]
        button_at = self.studio.view.button_at
        return {name for name, area in spots if area and button_at(*area.center) == name}

    def area(self, slot):
        return next((each.area for each in self.interface.placed if each.slot == slot), None)


def test_every_kind_of_cell_is_drawn_and_text_stays_text(written):
    rows = (
        Row((Icon(PINK), Text("<b>Gem</b>\n{0} %s"), Bar(3, 4))),
        Row((Field(hint="Your name"),), 1),
        Row((Invite("K7QD"),)),
    )
    player = Player(Panel("all", "Everything", rows=rows))
    player.look(page_url="http://inn/")

    words = {"Everything", "<b>Gem</b>", "{0} %s", "3 / 4", "Your name", "http://inn/#room=K7QD"}
    assert words <= {*written} and count(player.studio.surface, FIGURE_COLOURS[PINK])
    assert "copy:http://inn/#room=K7QD" in player.buttons


def test_chat_and_players_are_written_and_old_lines_show_only_while_typing(written):
    chat, players = (
        (ChatLine("", "Old"), ChatLine("Ann", "Hi")),
        PlayerList(70, (ListedPlayer("Bob"),)),
    )
    player = Player(hud=HudState(GAME, chat=chat, fresh_lines=1, players=players))
    player.studio.menu.switched_on |= {Choice.PLAYERS}
    player.look()
    assert {"Ann", "Hi", "Bob", "and 69 more"} <= {*written} and "Old" not in written

    player.look(chat="typ", note="The line is full.")
    assert player.interface.typing_rect and {"Old", "typ", "The line is full."} <= {*written}


def test_every_button_can_be_clicked_and_a_game_can_hide_those_of_the_lab():
    usual = {"action:dash", "run-switch", "chat", "players", "map", "help", "menu"}
    assert Player(ASK).buttons == usual | {"pick-201", "pick-202", "pick-203"}
    lab = HudState(GAME._replace(features=Feature.CHAT | Feature.LAB_BUTTONS))
    assert Player(hud=lab).buttons == usual | {"interpolation", "netgraph"}


@pytest.mark.parametrize(("game", "button"), [(GAME, "action:dash"), (GameInfo(), "use")])
def test_the_key_bar_says_what_space_would_do(written, game, button):
    player = Player(hud=HudState(game), hero_state=HeroState(prompt="Talk"))
    assert {"Talk", "Space"} <= {*written} and "Dash" not in written and button in player.buttons


@pytest.mark.parametrize("size", SIZES[:2] + SIZES[-2:-1])
def test_keys_and_the_wheel_each_reach_all_of_a_hundred_wares(size):
    by_keys, by_wheel, found = Player(SHOP, size=size), Player(SHOP, size=size), set()
    for number in range(1, 101, 3):
        assert f"pick-{number}" in by_keys.buttons
        by_keys.press(*["down"] * 3)
    for _ in range(30):
        found |= by_wheel.buttons
        assert by_wheel.interface.scroll(by_wheel.area("panel:shop").center, 0.85)
        by_wheel.look()
    assert {f"pick-{number}" for number in range(1, 101)} <= found


def test_a_long_question_shows_from_its_start_and_keys_bring_each_choice_into_view():
    player = Player(ASK._replace(rows=(Row((Text(LONG * 20),)), *ASK.rows[1:])), size=SIZES[1])
    assert "pick-201" not in player.buttons
    for key, button in (("down", "pick-202"), ("up", "pick-201")):
        player.press(key)
        assert button in player.buttons
    player.press(*["left"] * 3)
    assert "pick-201" not in player.buttons


def test_a_price_that_changes_leaves_the_shop_scrolled_where_it_was():
    player = Player(SHOP)
    player.interface.scroll(player.area("panel:shop").center, 3)
    player.look()
    before, panels = player.buttons, (SHOP._replace(title="Smith: 9 gold"),)
    player.frame = replace(player.frame, panels=panels)
    player.panels.show(panels, 1)
    player.look()
    assert player.buttons == before and "pick-1" not in before


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("asking", [(), (SHOP,), (SHOP, ASK)], ids=["none", "shop", "both"])
def test_no_card_covers_the_hero_or_another_with_every_place_in_use(size, asking):
    hud = HudState(BUSY_GAME, chat=(ChatLine("Ann", LONG),) * 9, fresh_lines=9)
    player = Player(*LASTING, *asking, size=size, hud=hud)
    body = where(player.studio.show(), FIGURE_COLOURS[HERO])
    player.look()
    assert not asking or {f"pick-{asking[-1].dismiss_key}"} <= player.buttons

    seen = set()
    for _ in range(len(LASTING) + len(asking) + 1):
        cards = [each for each in player.interface.placed if each.slot != "minimap"]
        areas = [body, *(each.area for each in cards)]
        assert not any(a.colliderect(b) for a, b in combinations(areas, 2))
        assert all(map(player.studio.surface.get_rect().contains, areas))
        assert {"menu", "chat", "panels"} <= player.buttons
        seen |= {each.slot for each in cards}
        player.press("tab")
    assert {f"panel:{each.name}" for each in (*LASTING, *asking)} <= seen


@pytest.mark.parametrize("size", SIZES)
def test_all_sixteen_actions_can_be_clicked_with_their_labels(size, written):
    player, found = Player(size=size, hud=HudState(BUSY_GAME)), set()
    for _ in range(4):
        found |= player.buttons
        player.interface.turn_action_page()
        player.look()
    assert {f"action:a{at}" for at in range(16)} <= found
    assert {f"Action {at}" for at in range(16)} <= {*written}


@pytest.mark.parametrize("size", SIZES[:3])
def test_a_long_message_covers_neither_the_hero_nor_a_button(size):
    player = Player(*LASTING[:1], size=size, notice=LONG * 3)
    buttons, body = player.buttons, player.studio.view.picture.hero_box()
    player.look(status="The server is full. Still trying; your saved progress is safe.")
    others = [body, *map(player.area, ("client", "actions"))]
    assert all(player.area(slot).collidelist(others) < 0 for slot in ("notice", "connection"))
    assert player.buttons == buttons


@pytest.mark.parametrize("size", [(160, 120), (200, 900), USUAL])
def test_the_most_that_the_wire_allows_is_drawn(size):
    cells = (
        Text(LONG * 23, TextStyle.LARGE),
        Icon(PINK),
        Bar(2**32 - 1, 0),
        Field(LONG),
        Invite("W" * 24),
        Text(""),
    )
    rows = (Row(cells, 1), Row(()), Row((Text("\n" * 1024),)), Row(cells[2:], 0, False)) * (
        limits.MAX_PANEL_ROWS // 4
    )
    panels = [Panel(f"{place}", LONG * 3, place, rows, 2) for place in PanelPlace]
    game = GameInfo(LONG, 7, tuple(ActionInfo(8, "a", LONG, "space") for _ in range(19)))
    players = PlayerList(2**32 - 1, (ListedPlayer(LONG, True),) * 64)
    hud = HudState(game, chat=(ChatLine(LONG, LONG * 5),) * 50, fresh_lines=50, players=players)
    player = Player(*panels, Panel("empty"), size=size, hud=hud)
    player.studio.menu.switched_on |= {Choice.PLAYERS, Choice.HELP}
    player.look(chat=LONG * 5, typed=LONG * 5, pointer=(30, 30))
    assert count(player.studio.surface, theme.GOLD)


def buttons(studio):
    grid = product(*(range(0, side, 6) for side in studio.surface.size))
    return {studio.view.button_at(x, y) for x, y in grid} - {None, ""}


def test_the_menu_takes_every_click_and_a_small_window_can_turn_its_pages():
    studio = Studio(size=(640, 200), lawn=2)
    studio.menu.is_open = True
    studio.draw(studio.frame(), bare=False)
    found = buttons(studio)
    assert studio.view.button_at(1, 1) == "" and all(each.startswith("menu-") for each in found)
    assert "menu-0" in found and f"menu-{len(studio.menu.rows) - 1}-select" in found


def test_a_replays_track_runs_from_its_start_to_its_end():
    player = Player()
    player.look(playback=Playback(10, 60, 1, False))
    studio = player.studio
    along = [*dict.fromkeys(studio.view.button_at(x, 690) for x in range(1280))]
    assert [each for each in along if each] == ["pause", *(f"seek-{n}" for n in range(100))]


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

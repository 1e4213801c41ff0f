"""Working panels by key, pad, pointer and script."""

import pytest

from tests.client.input.test_bindings import Hands
from tileglide_protocol.commands import InputFlag
from tileglide_protocol.panels import Field, Panel, PanelPlace, Pick, Row, Text

DISMISS = 99


def panel(*keys, name="ask", place=PanelPlace.BOTTOM, **more):
    rows = (Row((Text("Well?"),)), *(Row((Text(f"Row {key}"),), key) for key in keys))
    return Panel(name, "", place, rows, **{"dismiss_key": DISMISS, **more})


class Reader(Hands):
    def __init__(self, *panels):
        super().__init__()
        self.see(*panels)

    def see(self, *panels, ticks=3):
        """Shows some panels, and lets time pass."""
        self.controls.show(panels, self.now_us)
        for _ in range(ticks):
            self.tap("f12")
            self.controls.show(panels, self.now_us)

    def picks(self, keys=""):
        assert not any(self.tap(key) for key in keys.split()), "the hero got a panel's key"
        return [each.key for each in self.controls.take_messages()]

    @property
    def focused(self):
        return self.controls.panels.state.focused


@pytest.mark.parametrize(
    ("keys", "picks"),
    [
        ("2", [12]),
        ("keypad-3", [13]),
        ("choice-0", [11]),
        ("pick-13", [13]),
        ("pick-14 4", []),
        ("down return", [12]),
        ("w space", [13]),
        ("pad-down stick-down pad-a", [13]),
        ("escape", [DISMISS]),
        ("pad-b", [DISMISS]),
    ],
)
def test_a_panel_is_answered_and_the_hero_gets_none_of_its_keys(keys, picks):
    reader = Reader(panel(11, 12, 13))
    assert reader.picks(keys) == picks and not reader.menu.is_open


@pytest.mark.parametrize("key", ["space", "return", "1", "pad-a"])
def test_a_choice_takes_no_press_at_once_and_nor_does_the_next_question(key):
    reader = Reader()
    for first in (11, 21):
        reader.see(panel(first, first + 1), ticks=0)
        assert reader.picks(f"{key} {key} {key}") == []
        assert reader.picks(key) == [first]


def test_a_key_that_was_down_before_the_panel_opened_never_picks():
    reader = Reader()
    reader.controls.buffer.post(reader.menu.event(1, "space", down=True))
    reader.tap("f12")
    reader.see(panel(11))
    assert reader.picks("space") == []  # its auto-repeat, and then its release
    assert reader.picks("space") == [11]


def test_a_row_that_moves_keeps_the_selection_and_waits_again():
    reader = Reader(panel(11, 12, 13))
    reader.picks("down")
    reader.see(panel(12, 13), ticks=0)
    assert reader.picks("return f12 f12 return") == [12]


def test_a_number_that_ticks_spoils_no_press():
    reader = Reader(panel(11))
    reader.see(panel(11)._replace(title="9 s left"), ticks=0)
    assert reader.picks("return") == [11]


def test_a_disabled_row_can_be_selected_but_not_picked():
    rows = Row((Text("Dear"),), 11, is_enabled=False), Row((Text("Cheap"),), 12)
    assert Reader(Panel("shop", rows=rows)).picks("return up return 1 pick-11") == [12]


def test_a_long_list_is_paged_and_digits_are_the_games_again():
    reader = Reader(panel(*range(101, 201)))
    assert reader.picks("right pad-right page-down page-up return end return 1") == [117, 200]


def test_the_hero_can_walk_away_from_words_with_no_choice_and_space_goes_on():
    reader = Reader(panel())
    assert reader.tap("up") == InputFlag.UP
    assert reader.picks("space") == Reader(panel()).picks("1") == [DISMISS]


def test_escape_on_a_panel_that_cannot_be_dismissed_opens_the_menu():
    reader = Reader(panel(11, dismiss_key=0))
    assert reader.picks("escape") == [] and reader.menu.is_open


def test_a_panel_that_closes_on_a_pick_takes_one_and_returns_if_the_server_keeps_it():
    ask = panel(11, closes_on_pick=True)
    reader = Reader(ask)
    assert reader.picks("1 1 pick-11") == [11] and reader.focused is None
    reader.see(ask, ticks=12)
    assert reader.focused == "ask"


def test_the_newest_panel_has_the_keys_and_gives_them_back():
    shop = panel(1, 2, name="shop", place=PanelPlace.CENTRE, dismiss_key=3)
    reader = Reader(shop)
    reader.picks("down")
    reader.see(panel(11), shop)
    assert reader.picks("return") == [11]
    reader.see(shop)
    assert reader.picks("return") == [2]


@pytest.mark.parametrize("key", ["tab", "pad-back"])
def test_tab_goes_through_the_drawers_and_the_edges_and_back_to_the_hero(key):
    side = panel(1, name="side", place=PanelPlace.SIDE, dismiss_key=0)
    reader = Reader(side, panel(2, name="bag", place=PanelPlace.DRAWER, dismiss_key=0))
    assert reader.tap("space") == InputFlag.ACTION
    assert [reader.picks(key) or reader.focused for _ in range(4)] == ["bag", "side", None, "bag"]
    assert reader.picks("escape") == [] and (reader.focused, reader.menu.is_open) == (None, False)


def test_a_script_picks_by_text_in_a_folded_drawer_and_types_into_a_field():
    form = Panel("form", rows=(Row((Field(),), 5),))
    reader = Reader(panel(1, 2, name="bag", place=PanelPlace.DRAWER), form)
    reader.controls.run_script("pick Row 2; type Ann Lee")
    reader.tap("f12", "f12")
    assert reader.controls.take_messages() == [Pick(2), Pick(5, "Ann Lee")]


def test_a_drawer_that_closes_on_a_pick_folds_and_can_be_opened_again_at_once():
    drawer = panel(1, 2, place=PanelPlace.DRAWER, dismiss_key=0, closes_on_pick=True)
    reader = Reader(drawer)
    for _ in range(2):
        reader.picks("tab")
        reader.see(drawer)

        assert (reader.picks("2"), reader.focused) == ([2], None)

import pytest

from tests.support.timing import TICK_US
from tileglide_client.input.clock import InputClock
from tileglide_client.input.controls import Controls, InputMode
from tileglide_client.input.keys import Keymap
from tileglide_client.input.menu import Choice, Row
from tileglide_client.input.preferences import Preferences
from tileglide_protocol.commands import InputFlag
from tileglide_protocol.game_info import ActionInfo, Feature, GameInfo

DASH, DIG = 1 << 8, 1 << 23
GAME = GameInfo(
    "Mine",
    Feature.LAB_BUTTONS,
    actions=(ActionInfo(8, "dash", "Dash", "g"), ActionInfo(23, "dig", "Dig", "e")),
)


class Hands:
    """Taps keys, each on a tick of its own."""

    def __init__(self, game=GAME):
        self.controls, self.now_us = Controls(InputMode.AGILE), 0
        self.controls.clock = InputClock(TICK_US, 0)
        self.controls.clock.next_us = TICK_US
        self.controls.bind(game)
        self.menu = self.controls.menu

    def tap(self, *keys):
        """Returns the flags that the hero got of the last."""
        for key in keys:
            for down in (True, False):
                self.controls.buffer.post(self.menu.event(self.now_us + 1 + (not down), key, down))
            self.now_us += TICK_US
            ((_, command),) = self.controls.poll(self.now_us, lambda x, y: None).commands
        return command.pressed

    def choose(self, label, suffix=""):
        self.tap(f"menu-{[row.label for row in self.menu.rows].index(label)}{suffix}")

    def rebind(self, label, key):
        self.tap("escape")
        self.choose("Keys")
        self.choose(label)
        assert Row(label, "press a key") in self.menu.rows
        self.tap(key, "escape", "escape")
        assert not self.menu.is_open


def test_a_games_own_actions_are_latched_on_their_keys_and_on_spare_pad_buttons():
    hands = Hands()

    assert [hands.tap(key) for key in ("g", "e", "pad-x", "pad-y")] == [DASH, DIG, DASH, DIG]


def test_an_action_that_the_game_does_not_list_has_no_key():
    assert Hands().tap("f") == 0


def test_a_games_key_beats_a_shortcut_which_stays_in_the_menu():
    hands = Hands()
    hands.tap("g")
    assert Choice.NETGRAPH not in hands.menu.switched_on

    hands.tap("escape")
    hands.choose("Netgraph")
    assert Choice.NETGRAPH in hands.menu.switched_on


@pytest.mark.parametrize("key", ["w", "escape", "return", "no-such-key", ""])
def test_a_game_cannot_take_a_key_that_walks_or_opens_the_menu(key):
    keymap = Keymap(GameInfo("", actions=(ActionInfo(8, "dash", "Dash", key),)), Preferences())

    assert "action:dash" not in keymap.keys


def test_a_rebound_control_leaves_its_old_key_and_keeps_the_arrow():
    hands = Hands()
    hands.rebind("Up", "u")

    assert [hands.tap(key) for key in ("u", "w", "up")] == [InputFlag.UP, 0, InputFlag.UP]


def test_binding_a_key_that_is_in_use_swaps_the_two():
    hands = Hands()
    hands.rebind("Dig", "m")

    assert (hands.tap("m"), Choice.REGION_MAP in hands.menu.switched_on) == (DIG, False)
    assert (hands.tap("e"), Choice.REGION_MAP in hands.menu.switched_on) == (0, True)


def test_a_shortcut_that_has_moved_no_longer_answers_to_its_old_key():
    hands = Hands()
    hands.rebind("Region map", "k")
    hands.tap("m")

    assert Choice.REGION_MAP not in hands.menu.switched_on


def test_a_pad_button_is_bound_beside_the_key():
    hands = Hands()
    hands.rebind("Dash", "pad-left-trigger")

    assert [hands.tap(key) for key in ("pad-left-trigger", "g", "pad-x")] == [DASH, DASH, 0]


def test_escape_cancels_a_rebinding_and_reset_undoes_them_all():
    hands = Hands()
    hands.rebind("Up", "escape")
    assert hands.menu.preferences == Preferences()

    hands.rebind("Up", "u")
    hands.tap("escape")
    hands.choose("Keys")
    hands.choose("Reset all keys")
    assert hands.menu.preferences == Preferences()


def test_volume_is_set_by_keys_and_clicks_and_stops_at_its_ends():
    hands = Hands()
    hands.tap("escape")
    hands.choose("Volume", "-less")
    hands.tap("left")
    assert hands.menu.preferences.volume == 50

    hands.tap(*["right"] * 9)
    assert Row("Volume", "100%", adjustable=True) in hands.menu.rows


def test_with_no_drawer_tab_lists_the_players_and_escape_closes_that_before_it_opens_the_menu():
    hands = Hands()
    hands.tap("tab")
    assert Choice.PLAYERS in hands.menu.switched_on

    hands.tap("escape")
    assert (Choice.PLAYERS in hands.menu.switched_on, hands.menu.is_open) == (False, False)


@pytest.mark.parametrize("control", ["Dig", "Region map", "Up"])
@pytest.mark.parametrize("key", ["down", "pad-down"])
def test_the_menus_keys_work_whatever_they_are_bound_to(control, key):
    hands = Hands()
    hands.rebind(control, key)
    hands.tap("escape", key, key)

    assert hands.menu.selected == 2 and Choice.REGION_MAP not in hands.menu.switched_on


def test_a_game_can_hide_the_labs_switches_from_the_menu_and_the_keyboard():
    hands = Hands(GameInfo())
    hands.tap("i", "g", "t", "escape")

    assert hands.menu.switched_on == {Choice.INTERPOLATION}
    assert not {"Interpolation", "Netgraph"} & {row.label for row in hands.menu.rows}


def test_the_menu_switches_prediction_and_the_profile_is_to_keep_that():
    hands = Hands()
    hands.menu.is_predicting = True
    hands.tap("escape")
    hands.choose("Prediction")

    assert hands.menu.predict is hands.menu.preferences.predict is False
    assert Row("Prediction", "off") in hands.menu.rows


def test_a_gamepad_reaches_an_action_that_has_no_button_through_the_menu():
    actions = tuple(ActionInfo(8 + at, f"a{at}", f"Action {at}", "") for at in range(16))
    hands = Hands(GameInfo(actions=actions))
    hands.tap("pad-start", *["pad-up"] * 3, "pad-a", "pad-up", "pad-up")

    assert (hands.tap("pad-a"), hands.menu.is_open) == (1 << 23, False)


def test_space_uses_things_in_a_game_with_no_action_on_it():
    assert [Hands().tap(key) for key in ("space", "pad-a")] == [InputFlag.ACTION] * 2

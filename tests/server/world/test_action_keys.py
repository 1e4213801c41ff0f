import pytest

from tileglide_protocol.commands import Command
from tileglide_protocol.game_info import ActionInfo
from tileglide_server.world.action_keys import ActionKeys

FLAG = 1 << 8


def taps(numbers_and_ticks, **fields):
    """The ticks on which some taps fire."""
    keys, actions = ActionKeys(), {FLAG: ActionInfo(8, "dash", "Dash", "e", **fields)}
    return [
        tick
        for number, tick in numbers_and_ticks
        for _, held in keys.read(Command(number, pressed=FLAG, released=FLAG), actions, tick)
        if held is None
    ]


def test_a_cooldown_is_counted_in_commands():
    assert taps([(n, n) for n in range(1, 10)], cooldown_ticks=4) == [1, 5, 9]


def test_commands_that_a_link_has_bunched_keep_their_cooldown():
    assert taps([(1, 10), (5, 11), (9, 14)], cooldown_ticks=4) == [10, 11, 14]


def test_skipping_command_numbers_buys_no_faster_rate():
    fired = taps([(100 * tick, tick) for tick in range(1, 81)], cooldown_ticks=8)

    assert len(fired) == 11


@pytest.mark.parametrize(("on_release", "fires"), [(False, True), (True, False)])
def test_an_action_that_fires_on_release_cools_down_from_then(on_release, fires):
    keys = ActionKeys()
    actions = {FLAG: ActionInfo(8, "cast", "", "", cooldown_ticks=4, on_release=on_release)}
    commands = Command(1, FLAG, FLAG), Command(6, released=FLAG), Command(7, FLAG, FLAG)

    events = [list(keys.read(each, actions, each.number)) for each in commands]

    assert events == [[(FLAG, None)], [(FLAG, 1)], [(FLAG, None)] if fires else []]

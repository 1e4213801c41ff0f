import pytest

from tileglide_protocol.commands import Command
from tileglide_protocol.game_info import ActionInfo
from tileglide_server import load_game
from tileglide_server.rules import ClipKind, Direction, Rules, action, release
from tileglide_server.world.action_keys import ActionKeys
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net


class Band(Rules):
    def __init__(self):
        self.heard = []

    @action(key="e")
    def clap(self, hero):
        self.heard.append(("clap", hero.heading))

    @action(key="1", repeat=3)
    def drum(self, hero):
        self.heard.append("drum")

    @release("drum")
    def hush(self, hero, held_ticks):
        self.heard.append(held_ticks)


def test_an_action_fires_once_a_press_and_knows_the_held_direction(play):
    table, ann = play(Band)

    ann.press("clap", ticks=9)
    ann.press("clap", "right")

    assert table.rules.heard == [("clap", None), ("clap", Direction.EAST)]


def test_a_held_action_repeats_and_its_release_says_how_long(play):
    table, ann = play(Band)

    ann.press("drum", ticks=7)

    assert table.rules.heard == ["drum", "drum", "drum", 7]


def test_a_key_that_is_down_as_its_hero_is_frozen_is_released(play):
    table, ann = play(Band)
    ann.hold("drum", "right")
    table.step(2)

    ann.hero.frozen = True
    table.step(6)

    assert (table.rules.heard, ann.tile.x) == (["drum", 2], 1)


def test_a_release_and_a_press_within_one_tick_both_count():
    keys = ActionKeys()
    commands = [Command(1, 1, 1), Command(2, 1, 1, 1), Command(3, 0, 1, 1)]
    actions = {1: ActionInfo(0, "jump", "Jump", "e")}

    events = [held for each in commands for _, held in keys.read(each, actions, each.number)]

    assert events == [None, 1, None, 1, None, 0]


def test_a_script_presses_a_games_own_action_over_a_bad_link_and_no_tap_is_lost(on_map):
    simulation = Simulation(load_game(on_map(Band)), net=load_net("jitter-150"))
    simulation.game.run_script("input seq " + "/".join(f"{4 + 2 * n}:clap:1" for n in range(20)))

    list(simulation.frames(60))

    assert simulation.server.rules.heard == [("clap", None)] * 20


def test_a_subclass_changes_one_action_and_removes_another(play):
    class Solo(Band):
        without_actions = ("drum",)

        def clap(self, hero):
            self.heard.append("snap")

    table, ann = play(Solo)
    ann.press("clap")

    assert table.rules.heard == ["snap"]
    with pytest.raises(ValueError, match="there is no key 'drum'"):
        ann.press("drum")


def actions(**keys):
    return {name: action(key=key)(lambda self, hero: None) for name, key in keys.items()}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda: actions(jump="w"), "apart from WASD"),
        (lambda: actions(jump="e", dash="E"), "both have the key 'e'"),
        (lambda: actions(run="e"), "cannot be named 'run'"),
        (lambda: actions(**{f"do_{k}": k for k in "0123456789bcefghi"}), "may add 16 actions"),
        (lambda: {"land": release("jump")(lambda self, hero, ticks: None)}, "which is no action"),
    ],
)
def test_actions_that_could_not_work_are_refused_as_the_class_is_made(members, message):
    with pytest.raises(ValueError, match=message):
        type("Game", (Rules,), members())


def test_an_action_is_described_to_clients_and_waits_out_its_cooldown(play):
    class Game(Rules):
        swings = 0

        @action(key="e", cooldown=4, clip=ClipKind.STRIKE)
        def swing(self, hero):
            self.swings += 1

    table, ann = play(Game)
    for keys in [["swing"], []] * 4:
        ann.hold(*keys)
        table.step()

    told = ann.replica.game.actions[-1]
    assert (told.clip, told.cooldown_ticks, table.rules.swings) == (ClipKind.STRIKE, 4, 2)

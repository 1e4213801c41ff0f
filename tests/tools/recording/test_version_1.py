"""Both recordings were made by released clients. The game's has had its images taken out."""

from pathlib import Path

import pytest

from tests.support.command import read_trace, succeeds
from tileglide_client.game import Game, GameOptions
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.panels import Bar
from tileglide_protocol.standard_panels import VITALS, inventory_of, values_of
from tileglide_tools.recording import Recording, Replay

FIRST_RELEASE = Path(__file__).with_name("version-1.tgr")
WITH_A_GAME = Path(__file__).with_name("version-1-game.tgr")


def replica_at(path, seconds):
    game = Game(GameOptions())
    for time_us, _ in Replay(Recording(path), game).frames():
        if time_us >= seconds * 1e6:
            return game.connection.replica
    pytest.fail("the recording is shorter than that")


def look_of(replica, name):
    return next(each.look for each in replica.entities.values() if each.look.name == name)


def test_a_recording_of_the_first_release_moves_as_it_did(tmp_path):
    succeeds("replay", FIRST_RELEASE, "--trace", tmp_path / "trace")

    lines = read_trace(tmp_path / "trace")
    assert len(lines) == 61
    assert lines[-1]["camera"] == [6, 6]
    assert Recording(FIRST_RELEASE).settings.lab.net == "clean"


def test_the_first_release_gets_the_health_and_actions_that_its_client_took_for_granted():
    replica = replica_at(FIRST_RELEASE, 0.5)

    assert list(values_of(replica.panels, VITALS)) == ["Health", "Arrows"]
    assert [action.name for action in replica.game.actions] == ["throw", "cast", "strike"]


def test_the_hud_inventory_and_dialogue_become_panels():
    replica = replica_at(WITH_A_GAME, 1)

    assert values_of(replica.panels, VITALS) == {"Health": Bar(70, 100, "70%"), "Arrows": "3"}
    assert values_of(replica.panels) == {"Goal": "Find the key", "Mana": Bar(3, 10)}
    assert inventory_of(replica.panels) == {"Potion": 2, "Rope": 1}
    assert replica.dialogue[:3] == ("Elder", "Well?", ("Yes", "No"))
    assert len(look_of(replica, "imp").badges) == 2
    assert look_of(replica, "imp").aura.alpha


def test_later_changes_and_the_chat_follow():
    replica = replica_at(WITH_A_GAME, 3)

    assert replica.dialogue is None
    assert values_of(replica.panels, VITALS) == {
        "Health": Bar(40, 100, "40%"),
        "Arrows": "Unlimited",
    }
    assert list(values_of(replica.panels)) == ["Mana"]
    assert [line.text for line in replica.chat] == ["hello", "Good."]
    imp = look_of(replica, "imp")
    assert (imp.pose, imp.badges, imp.aura.alpha) == (ClipKind.FALLEN, (), 0)

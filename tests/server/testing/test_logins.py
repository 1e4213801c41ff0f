"""A test can log in for real, and restart the server."""

import pytest

from tileglide_server.rules import GameError, LoginRefusedError, Rules
from tileglide_server.testing import Playtest


class Bank(Rules):
    map = "field"

    def on_start(self):
        self.world.saved["starts"] = self.world.saved.get("starts", 0) + 1

    def on_join(self, hero):
        hero.inventory["Gold"] += 10


class NewBank(Bank):
    saved_version = 2

    @staticmethod
    def migrate_hero(saved, version):
        saved["inventory"]["Gold"] *= 100


def test_a_restart_keeps_the_world_and_each_heros_data_and_place():
    table = Playtest(Bank, saved={"founded": 1})
    ann = table.log_in("ann")
    ann.press("right", ticks=4)
    tile = ann.tile
    table.restart()
    assert ann.farewell and table.world.heroes == []
    ann = table.log_in("ann")

    assert (ann.inventory, ann.tile) == ({"Gold": 20}, tile)
    assert dict(table.world.saved) == {"founded": 1, "starts": 2}


def test_a_later_version_migrates_and_a_bad_migration_changes_nothing():
    class BadBank(NewBank):
        @staticmethod
        def migrate_hero(saved, version):
            saved["inventory"]["Gold"] /= 2

    table = Playtest(Bank)
    table.log_in("ann")
    with pytest.raises(GameError, match=r"count of 'Gold' is 5\.0"):
        table.restart(BadBank)
    table.restart(NewBank)

    assert table.log_in("ann").inventory == {"Gold": 1010}


def test_a_name_is_owned_until_a_recovery_code_adds_a_device():
    table = Playtest(Bank)
    ann = table.log_in("ann")
    with pytest.raises(LoginRefusedError):
        table.log_in("Ann", device="phone")
    table.log_in("anybody", device="phone", recovery_code=ann.recovery_code()).leave()

    assert "elsewhere" in ann.farewell
    assert table.log_in("ann", device="phone").inventory == {"Gold": 20}
    assert table.log_in("ann", device="").hero.is_guest


def test_check_login_is_asked_and_its_account_stands_in_for_the_key():
    class Club(Bank):
        @staticmethod
        def check_login(name, credential):
            if credential != "secret":
                raise LoginRefusedError("Members only.")
            return "member 1"

    table = Playtest(Club)
    with pytest.raises(LoginRefusedError, match="Members only"):
        table.log_in("ann")
    table.log_in("ann", credential="secret").leave()

    assert table.log_in("ann", device="phone", credential="secret").inventory == {"Gold": 20}


def test_a_kick_and_a_ban_are_read_as_the_player_reads_them():
    table = Playtest(Bank)
    ann, bob = table.log_in("ann", net="50-150"), table.join("bob")
    ann.hero.ban("Rude.")
    bob.hero.kick("Idle.")
    table.step()
    table.restart()

    assert "Idle." in bob.farewell
    with pytest.raises(LoginRefusedError, match="Rude"):
        table.log_in("annie", device="ann")


def test_join_makes_a_new_hero_each_time_and_checks_its_data():
    table = Playtest(Bank)
    kept = table.join("ann").leave()

    assert table.join("ann").inventory == {"Gold": 10}
    assert table.join("ann", kept).inventory == {"Gold": 20}
    with pytest.raises(TypeError, match="quests"):
        table.join("bob", {"quests": {7: "done"}})

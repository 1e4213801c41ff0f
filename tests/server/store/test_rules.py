"""What the rules offer for saved data, in a `Playtest`."""

import pytest

from tests.server.store.coins import CHEST, write_game
from tileglide_server.rules import GoneError, Rules
from tileglide_server.testing import Playtest


@pytest.fixture
def table(tmp_path):
    return Playtest(write_game(tmp_path, settings="region_capacity = 2"))


def test_a_change_that_fails_half_way_is_undone(table):
    ann, bob = table.join("ann"), table.join("bob")
    with pytest.raises(ValueError, match="coin"), table.world.all_or_nothing(ann.hero, bob.hero):
        table.world.saved["trades"] = 1
        bob.hero.inventory["coin"] += 101
        ann.hero.inventory["coin"] -= 101
    table.step()
    assert (ann.inventory, bob.inventory) == ({"coin": 100}, {"coin": 100})
    assert table.world.saved == {"bank": 0, "chest": CHEST}


def test_a_transaction_runs_on_the_next_tick(table):
    ann = table.join("ann")
    table.rules.bank(ann.hero)
    assert table.world.saved["bank"] == 0
    table.step()
    assert (table.world.saved["bank"], ann.inventory) == (1, {"coin": 99})


def test_a_transaction_from_on_leave_can_read_its_hero(table):
    def record(hero):
        table.world.saved[hero.name] = hero.inventory["coin"]

    table.rules.on_leave = lambda hero: table.world.transaction(record, hero)
    table.join("ann").leave()
    assert table.world.saved["ann"] == 100


def test_nothing_can_be_taken_from_a_hero_who_has_left(table):
    ann = table.join("ann")
    hero = ann.hero
    ann.leave()
    with pytest.raises(GoneError):
        hero.inventory["coin"] -= 1


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"saved_version": 0}, "saved_version"),
        ({"region_capacity": "many"}, "region_capacity"),
        ({"check_login": lambda self, name, credential: None}, "needs @staticmethod"),
    ],
)
def test_a_bad_setting_is_refused_where_it_is_written(setting, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        type("Game", (Rules,), setting)

"""What a game's author can count on, one promise at a time."""

import copy
import dataclasses
import enum
import heapq
import json
import pickle
from collections import Counter, OrderedDict, defaultdict
from contextlib import suppress

import numpy as np
import pytest

from tileglide_server.saved import (
    Document,
    GoneError,
    HeroDocument,
    Journal,
    RaceError,
    Texts,
    check_hero,
)
from tileglide_server.saved import document as document_module
from tileglide_server.saved.originals import MAX_WATCHED_ITEMS
from tileglide_server.saved.values import MAX_DEPTH, MAX_VALUE_BYTES


class Game:
    """A world and a hero on one journal."""

    def __init__(self, world=None, hero=None):
        self.warnings, self.redraws = [], []
        self.hook = Journal(self.warnings.append)
        self.world = Document(self.hook, world)
        self.hero = HeroDocument(self.hook, hero, lambda: self.redraws.append(1))
        self.saved, self.inventory = self.world.data, self.hero.inventory

    def checkpoint(self, document=None):
        self.hook.settle()
        changes = (document or self.world).take_changes()
        return {key: text and json.loads(text) for key, text in changes.items()}


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def doubled(times):
    value = []
    for _ in range(times):
        value = [value, value]
    return value


def cycle():
    value = []
    value.append(value)
    return value


UNSAVABLE = {
    "a number as a key": {7: "done"},
    "a tuple": (1, 2),
    "a set": {1},
    "bytes": b"x",
    "a Counter": Counter(a=1),
    "a defaultdict": defaultdict(int),
    "an OrderedDict": OrderedDict(),
    "an enum": enum.IntEnum("Rank", "LOW").LOW,
    "an array": np.zeros(2),
    "a numpy float": np.float64(1),
    "NaN": float("nan"),
    "a huge number": 10**5000,
    "half a surrogate pair": "\ud83d",
    "too deep": nested(MAX_DEPTH + 1),
    "too large": "x" * MAX_VALUE_BYTES,
    "a billion copies": doubled(30),
    "a cycle": cycle(),
}
WRITES = {
    "at the top": lambda saved, value: saved.__setitem__("quests", value),
    "in a literal": lambda saved, value: saved.update(quests={"a": [value]}),
    "in a dict": lambda saved, value: saved["quests"].setdefault("new", value),
    "by update": lambda saved, value: saved["quests"].update(fine=1, new=value),
    "in a list": lambda saved, value: saved["quests"]["log"].append(value),
    "in a slice": lambda saved, value: saved["quests"]["log"].__setitem__(slice(1), [2, value]),
}


@pytest.mark.parametrize("write", WRITES)
def test_a_value_that_a_store_would_change_is_refused_on_its_line_and_names_its_key(write):
    game = Game({"quests": {"log": [1]}})
    for value in UNSAVABLE.values():
        with pytest.raises((TypeError, ValueError), match=r"saved\['quests'\]"):
            WRITES[write](game.saved, value)

    assert (game.saved["quests"], game.checkpoint()) == ({"log": [1]}, {})


@pytest.mark.parametrize("key", [7, None, "a\0b", "k" * 513, "\ud83d"], ids=ascii)
def test_a_key_that_a_store_cannot_keep_is_refused(key):
    with pytest.raises((TypeError, ValueError)):
        Game().saved[key] = 1


def test_a_saved_list_cannot_be_put_inside_itself():
    saved = Game({"a": [[]]}).saved
    with pytest.raises(ValueError, match="itself"):
        saved["a"][0].append({"outer": saved["a"]})


def test_sizes_count_in_utf8_up_to_the_very_byte():
    saved = Game().saved
    saved["diary"] = ["ж" * (MAX_VALUE_BYTES // 2 - 3)]
    saved["diary"].append(1)

    with pytest.raises(ValueError, match=f"{MAX_VALUE_BYTES + 1} bytes"):
        saved["diary"][1] = 10


def test_what_an_older_store_holds_over_a_limit_can_be_read_and_made_smaller():
    game = Game(Texts(old=json.dumps(["\ud83d", "x" * MAX_VALUE_BYTES, 1])))
    game.saved["old"].pop()

    assert json.loads(game.world.take_changes()["old"].encode())[0] == "\ud83d"


def test_saved_containers_are_dicts_and_lists_and_their_copies_are_plain():
    value = {"bag": [{"name": "rope"}]}
    game = Game({"a": value})
    kept = game.saved["a"]
    record = dataclasses.make_dataclass("Record", ["it"])(kept)
    copies = copy.deepcopy(kept), pickle.loads(pickle.dumps(kept)), dataclasses.asdict(record)["it"]

    assert isinstance(kept, dict) and isinstance(kept["bag"], list)
    assert (json.dumps(kept), repr(kept)) == (json.dumps(value), repr(value))
    assert all((each, type(each), type(each["bag"])) == (value, dict, list) for each in copies)
    assert (type(copy.copy(kept)), type(kept.copy()), type(kept["bag"][:])) == (dict, dict, list)


def test_a_trade_that_raises_is_undone_for_everybody_and_shown():
    game = Game({"sales": [1]}, {"inventory": {"Sword": 1, "Gold": 2}})
    sales = game.saved["sales"]
    with pytest.raises(ValueError, match="count of 'Gold' is -3"), game.hook:
        sales.append(2)
        game.inventory["Sword"] -= 1
        game.redraws.clear()
        game.inventory["Gold"] -= 5

    assert (sales, list(game.inventory.items())) == ([1], [("Sword", 1), ("Gold", 2)])
    assert sales is game.saved["sales"]
    assert game.redraws
    assert not (game.world.has_changes or game.hero.has_changes)


def test_a_savepoint_undoes_only_its_own_part_and_a_hook_undoes_its_savepoints():
    game = Game({"log": []})
    with game.hook:
        game.saved["log"].append("kept")
        with suppress(KeyError), game.hook:
            game.saved["log"].append("inner")
            raise KeyError
    with suppress(KeyError), game.hook:
        with game.hook:
            game.saved["log"].append("outer")
        raise KeyError

    assert game.checkpoint() == {"log": ["kept"]}


def test_a_checkpoint_has_only_the_changed_keys_and_parses_no_other(monkeypatch):
    game = Game({f"house {n}": {"beds": n} for n in range(1000)})
    parsed, loads = [], json.loads
    monkeypatch.setattr(document_module.json, "loads", lambda it: parsed.append(it) or loads(it))
    with game.hook:
        game.saved["house 5"]["beds"] = True
        game.saved["house 1"]["beds"] = True  # which Python holds equal to 1
        del game.saved["house 6"]
    game.hook.settle()

    assert game.world.take_changes() == {
        "house 5": '{"beds":true}',
        "house 1": '{"beds":true}',
        "house 6": None,
    }
    assert len(parsed) == 3


def test_an_item_that_is_moved_to_another_hero_stays_saved_after_the_first_has_left():
    game = Game({"chest": []}, {"bag": [{"wear": 0}]})
    sword = game.hero.data["bag"][0]
    game.saved["chest"].append(sword)
    game.hero.data["bag"].remove(sword)
    game.hero.close()
    game.checkpoint()
    sword["wear"] += 1

    assert game.checkpoint() == {"chest": [{"wear": 1}]}


def test_a_change_to_one_default_that_two_owners_were_given_is_reported():
    game, starter_kit = Game(), ["rope"]
    for saved in game.saved, game.hero.data:
        saved.setdefault("kit", starter_kit)
    assert game.warnings == []
    game.hero.data["kit"].append("sword")

    assert ["saved['kit']" in each and "deepcopy" in each for each in game.warnings] == [True]


def test_every_write_to_a_hero_who_has_left_is_refused():
    game = Game(hero={"held": [[]], "unread": [[]], "inventory": {"Gold": 1}})
    held, saved = game.hero.data["held"][0], game.hero.data
    saved["plain"] = plain = []
    game.hero.close()

    def through_the_plain_list():
        with game.hook:
            plain.append(1)

    for write in (
        lambda: held.append(1),
        lambda: saved["unread"][0].append(1),
        lambda: saved.pop("held"),
        lambda: game.inventory.pop("Gold"),
        lambda: game.inventory.update(Key=1),
        through_the_plain_list,
    ):
        with pytest.raises(GoneError, match="this hero has left"):
            write()
    assert (plain, game.checkpoint(game.hero)) == ([], {"plain": []})


@pytest.mark.parametrize("count", [5.0, -1, "3", True, [1], 2**32])
def test_an_inventory_takes_only_counts_however_it_is_reached(count):
    saved = Game(hero={"inventory": {"Gold": 1}}).hero.data
    for write in (
        lambda: saved["inventory"].update(Gold=count),
        lambda: saved.update(inventory={"Gold": count}),
        lambda: check_hero({"inventory": {"Gold": count}}),
    ):
        with pytest.raises(ValueError, match="count of 'Gold'"):
            write()


def test_a_plain_list_that_the_game_holds_is_saved_undone_and_checked():
    game = Game()
    with game.hook:
        bag = []
        game.saved["kit"] = {"bag": bag}
        bag.append(1)
        game.saved["kit"]["bag"].append(2)
    assert (bag, game.checkpoint()) == ([1, 2], {"kit": {"bag": [1, 2]}})

    with suppress(KeyError), game.hook:
        bag.append(3)
        raise KeyError
    with pytest.raises(TypeError, match=r"saved\['kit'\].*test_journal.py:\d+ saved"), game.hook:
        game.inventory["Gold"] += 1
        bag.append((4, 5))
    assert (bag, dict(game.inventory)) == ([1, 2], {})

    with game.hook:
        bag.append(6)
    assert game.checkpoint() == {"kit": {"bag": [1, 2, 6]}}


def test_literals_are_forgotten_so_that_later_hooks_compare_nothing():
    game = Game()
    with game.hook:
        game.saved["a"] = {"b": [{"c": []}]}
        game.saved["a"]["b"].append({"d": [1]})

    assert game.hook._originals.copies == {}


def test_a_game_that_holds_too_much_is_told_and_still_loses_nothing():
    game = Game()
    houses = {f"house {n}": {"beds": 1} for n in range(MAX_WATCHED_ITEMS)}
    with game.hook:
        game.saved.update(houses)
    game.checkpoint()
    last = f"house {MAX_WATCHED_ITEMS - 1}"
    with game.hook:
        houses[last]["beds"] = 2
    with suppress(KeyError), game.hook:
        game.saved[last]["beds"] = 3
        raise KeyError

    assert game.checkpoint() == {last: {"beds": 2}}
    (warning,) = game.warnings
    assert "test_journal.py:" in warning and "saved['house " in warning


def test_heapq_which_goes_round_a_lists_methods_is_found_out():
    game = Game({"best": [5], "pairs": []})
    heapq.heappush(game.saved["best"], 3)
    heapq.heappush(game.saved["pairs"], (1, "ann"))

    assert (game.checkpoint(), game.saved["pairs"]) == ({"best": [3, 5]}, [])
    assert ["'best'" in game.warnings[0], "'pairs'" in game.warnings[1]] == [True, True]


RACES = {
    "read, then write": lambda saved: saved.update(chest=saved["chest"] - 1),
    "look for it, then write": lambda saved: "won" in saved or saved.update(won=True),
    "count the keys, then write": lambda saved: saved.update(number=len(saved)),
    "change in place": lambda saved: saved["log"].append(1),
    "take it": lambda saved: saved.pop("chest"),
    "be the first": lambda saved: saved.setdefault("winner", "ann"),
}


@pytest.mark.parametrize("race", RACES)
def test_a_race_between_processes_is_refused_and_undone_but_not_in_a_transaction(race):
    game = Game({"chest": 100, "log": []})
    game.world.is_shared = True
    with pytest.raises(RaceError, match=r"world\.transaction"), game.hook:
        game.inventory["Gold"] += 100
        RACES[race](game.saved)
    assert (game.checkpoint(), dict(game.inventory)) == ({}, {})

    with game.world.exclusively(), game.hook:
        RACES[race](game.saved)
    assert game.checkpoint()


def test_a_write_that_read_nothing_is_no_race_and_wins():
    game = Game({"weather": "sun", "chest": 100})
    game.world.is_shared = True
    with game.hook:
        assert game.saved["weather"] == "sun"
    with game.hook:
        game.saved["weather"] = "sun"
        game.saved.setdefault("chest", 5)
        game.saved.setdefault("scores", {})

    assert game.world.receive({"weather": '"rain"', "scores": '{"bob":1}'}) == []
    assert (game.checkpoint(), game.saved["scores"]) == ({"weather": "sun"}, {"bob": 1})


def test_another_process_wins_over_an_unsaved_change_and_held_containers_follow():
    game = Game({"bank": {"log": [1]}})
    log = game.saved["bank"]["log"]
    log.append(2)

    assert game.world.receive({"bank": '{"log":[1,3]}'}) == ["bank"]
    log.append(4)
    assert game.checkpoint() == {"bank": {"log": [1, 3, 4]}}


def test_a_reset_drops_unsaved_changes():
    game = Game({"same": [1], "gone": 1})
    game.saved["same"].append(2)
    game.saved["new"] = 1
    game.world.reset({"same": "[1]", "theirs": "2"})

    assert (dict(game.saved), game.checkpoint()) == ({"same": [1], "theirs": 2}, {})

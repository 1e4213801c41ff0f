"""Tests play in virtual time, with no window. Run them with `pytest`."""

from pathlib import Path

from tileglide import Playtest

GAME = Path(__file__).parent


def test_a_coin_is_picked_up_once() -> None:
    table = Playtest(GAME)
    ann, bob = table.join("ann"), table.join("bob")

    ann.walk_to(7, 2)
    bob.walk_to(7, 2)

    assert (ann.inventory, bob.inventory) == ({"Gold": 1}, {})


def test_the_door_opens_only_for_the_key() -> None:
    ann = Playtest(GAME).join("ann")
    ann.walk_to(10, 5)
    ann.press("right")
    assert (ann.tile.x, ann.notices) == (10, ["It is locked."])

    ann.walk_to(9, 8)
    ann.walk_to(10, 5)
    ann.press("right")

    assert (ann.tile.x, "Key" in ann.inventory) == (11, False)


def test_the_keeper_gives_a_hint() -> None:
    table = Playtest(GAME)
    ann = table.join("ann")

    ann.click(table.world.entities("keeper")[0])
    ann.choose("Where is the key?")

    assert ann.speech == ["Try the south-east corner."]

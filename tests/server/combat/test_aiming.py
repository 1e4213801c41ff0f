"""A shot at a selected foe that is in range, with no wall between, hits it."""

from random import Random

import pytest

from tests.support.party import Party
from tests.support.worlds import lawn, patrol, world
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import Hit
from tileglide_server import Kind
from tileglide_server.combat import Combat, Missile
from tileglide_server.world.plan import Spawn


def shoot_at(party, victim, weapon="throw"):
    party.me.target(victim)
    party.run()
    before = victim.health
    party.press(weapon, then=14)
    return before - victim.health


@pytest.mark.parametrize("seed", range(4))
def test_among_scattered_walls_whatever_is_in_the_line_of_fire_is_hit(seed):
    random, side = Random(seed), 13
    marks = random.choices("#Md.", (12, 3, 25, 60), k=side * side)
    marks[len(marks) // 2] = "@"
    rows = ("".join(marks[at : at + side]) for at in range(0, len(marks), side))
    party = Party(world(" ".join(rows), unlimited_arrows=True))
    party.run()
    in_view = [each for each in party.all("dummy") if each.entity_id in party.me.replica.entities]

    assert len(in_view) > 5
    hero, dummies = party.rules.world.heroes[0], party.rules.world.entities("dummy")
    assert [each.tile for each in dummies if hero.sees(each)] == [each.tile for each in in_view]
    exposed = {each.tile for each in dummies if hero.has_line_of_fire(each)}
    assert len(exposed) > 5
    assert {shoot_at(party, each) for each in in_view if each.tile in exposed} == {12}


@pytest.mark.parametrize("weapon", ["throw", "cast"])
def test_a_target_that_is_walking_across_is_hit(weapon):
    party = Party(world(lawn(21), spawns=[patrol("goblin", (17, 7), (17, 20))]))
    party.run()

    assert shoot_at(party, party.the("goblin"), weapon) > 0


def test_a_target_below_a_ledge_is_hit():
    party = Party(world(".......d", "@.______"))
    party.run()

    assert shoot_at(party, party.the("dummy")) == 12


def test_a_target_beyond_the_weapons_reach_is_not():
    party = Party(world("@" + "." * 10 + "d", view_radius=12))
    party.run()

    assert shoot_at(party, party.the("dummy")) == 0


@pytest.mark.parametrize(("arrows", "damage", "x"), [(1, 12, 0), (0, 14, 4)])
def test_a_second_click_attacks_with_the_bow_or_else_walks_up_and_strikes(arrows, damage, x):
    party = Party(world("@....d"))
    party.run()
    party.rules.world.heroes[0].arrows = arrows
    for _ in range(2):
        party.me.target(party.the("dummy"))
        party.run()
    party.run(12)

    assert (500 - party.the("dummy").health, party.me.hero.tile.x) == (damage, x)


@pytest.mark.parametrize(("drawing", "is_hit"), [("@..g ....", True), ("@.#g ..#. ....", False)])
def test_a_monster_does_not_notice_through_a_wall(drawing, is_hit):
    party = Party(world(drawing), kinds=[Kind("goblin", damage=5, roam=1, rest_ticks=60_000)])
    party.run(40)

    assert bool(party.me.records(Hit)) is is_hit


def test_a_giants_blow_can_be_dodged_during_its_wind_up():
    party = Party(world("....@t. ......."))
    (giant,) = party.rules.world.entities("giant")
    for _ in range(20):
        party.run(0 if giant.status else 1)
    assert giant.status

    party.press("left run", 3, then=3)

    assert (giant.status, party.me.hero.health) == (0, 100)


def test_a_kind_named_hero_changes_the_heroes():
    party = Party(world("@d"), kinds=[Kind("hero", "guard", health=7, damage=100)])
    party.press("action")

    hero = party.me.replica.hero
    assert (party.me.replica.figure_of(hero), party.me.hero.health) == ("guard", 7)
    assert party.the("dummy").health == 400


def test_an_unknown_item_is_left_out_and_an_unknown_monster_is_stood_in_for_with_a_word():
    spawns = [Spawn("coin", Tile(1, 0), is_item=True, source="a.tmj"), Spawn("orc", Tile(2, 0))]
    party = Party(world("@..", spawns=spawns))

    assert [each.kind for each in party.region.entities.values()] == ["slime", "hero"]
    assert party.server.warnings == (
        "a.tmj: the item 'coin' is left out; there are potion and spent_arrow",
        "a slime stands in for the monster 'orc'",
    )


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda: Kind("goblin", missile="arrow"), "the missile of 'goblin' is 'arrow', not a Miss"),
        (lambda: Kind("imp"), "no figure is named 'imp'"),
        (lambda: Kind("hero", size=2), "a hero's kind sets"),
        (lambda: Missile("dart", 1), "no figure is named 'dart'"),
        (lambda: Missile("arrow", 1, speed=5), "the speed of 'arrow' is 5"),
        (lambda: type("Game", (Combat,), {"kinds": ["goblin"]}), "not a Kind"),
    ],
)
def test_a_bad_kind_or_missile_is_refused_where_it_is_written(wrong, message):
    with pytest.raises((TypeError, ValueError), match=message):
        wrong()

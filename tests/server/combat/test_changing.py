"""The stock combat within a game that changes it."""

import pytest

from tileglide_server.combat import Combat
from tileglide_server.rules import Status
from tileglide_server.testing import Playtest


class Arena(Combat):
    map = "ring"


def test_a_condition_scales_the_games_own_speeds_and_puts_them_back():
    table = Playtest(Arena)
    hero = table.join("ann").hero
    hero.speed = hero.run_speed = 0.25

    table.rules.afflict(hero, Status.SLOWED, 8)
    table.rules.afflict(hero, Status.HASTED, 4)
    assert (hero.speed, hero.run_speed) == (0.125, 0.125)

    table.step(10)
    assert (hero.speed, hero.run_speed) == (0.25, 0.25)


def test_a_hero_whose_health_was_set_to_nothing_falls_at_the_next_blow():
    table = Playtest(Arena)
    hero = table.join("ann").hero
    hero.health = 0

    table.rules.hurt(hero, 1)

    assert Status.FALLEN in hero.status


def test_damage_is_rounded():
    table = Playtest(Arena)
    hero = table.join("ann").hero
    table.rules.hurt(hero, 14 * 0.7)

    assert hero.health == 90


@pytest.mark.parametrize("junk", ["text", 7, [1], [-5, 3], {"health": 1}, [1.5, None]])
def test_junk_under_its_saved_key_counts_as_nothing(junk):
    hero = Playtest(Arena).join("ann", {"combat": junk}).hero

    assert (hero.health, hero.arrows) == (100, 40)


@pytest.mark.parametrize(
    ("left_out", "made"),
    [(["throw"], {"strike": 1}), (["strike"], {"throw": 1}), (["strike", "throw"], {})],
)
def test_a_click_uses_no_weapon_that_is_left_out(left_out, made):
    table = Playtest(type("Disarmed", (Arena,), {"without_actions": left_out}))
    ann = table.join("ann")
    dummy = table.rules.spawn("dummy", (11, 8))
    table.step()
    ann.click(dummy)
    ann.click(dummy)

    assert table.rules.attacks_made(ann.hero) == made


def test_a_shot_its_hit_and_a_pick_up_are_each_heard_once():
    table = Playtest(Arena)
    ann = table.join("ann")
    ann.hero.target = table.rules.spawn("dummy", (11, 8))
    table.rules.drop("potion", table.world.at(8, 9))
    ann.press("throw")
    table.step(4)
    ann.walk_to(8, 9)
    table.step(2)

    assert ann.sounds == ["shot", "hit", "pick_up"]

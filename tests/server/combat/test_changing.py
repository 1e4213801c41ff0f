"""The stock combat within a game that changes it."""

import gc
import weakref

import pytest

from tileglide_server.combat import Combat
from tileglide_server.rules import Status
from tileglide_server.testing import Playtest


class Arena(Combat):
    map = "ring"


def test_a_condition_scales_the_games_own_speeds_and_leaves_them_as_they_are():
    table = Playtest(Arena)
    hero = table.join("ann").hero
    hero.speed = hero.run_speed = 0.25

    table.rules.afflict(hero, Status.SLOWED, 8)
    table.rules.afflict(hero, Status.HASTED, 4)
    assert (hero.speed, hero.speed_factor, hero.always_runs) == (0.25, 0.5, True)

    table.step(10)
    assert (hero.speed, hero.speed_factor, hero.always_runs) == (0.25, 1, False)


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


@pytest.mark.parametrize("speed", [0.5, 0.25])
def test_a_speed_that_the_game_sets_during_a_condition_outlasts_it(speed):
    table = Playtest(Arena)
    hero = table.join("ann").hero
    hero.speed = 1
    table.rules.afflict(hero, Status.SLOWED, 8)
    table.rules.afflict(hero, Status.HASTED, 8)

    hero.speed = speed
    table.step(10)

    assert (hero.speed, hero.speed_factor, hero.always_runs) == (speed, 1, False)


def test_a_condition_that_comes_again_lasts_from_then():
    table = Playtest(Arena)
    hero = table.join("ann").hero
    for _ in range(2):
        table.rules.afflict(hero, Status.SLOWED, 8)
        table.step(6)
    assert hero.speed_factor == 0.5

    table.step(4)
    assert hero.speed_factor == 1


def test_heroes_fight_a_round_in_an_instance_and_are_restored_for_the_next():
    class Duel(Arena):
        heroes_fight = True

        def fallen_ticks(self, hero):
            return None

    table = Playtest(Duel)
    ann, bob = table.join("ann"), table.join("bob")
    match = table.world.open("ring")
    ann.hero.teleport(match.at(8, 8))
    bob.hero.teleport(match.at(9, 8))
    bob.hero.health = 1
    table.step(8)

    ann.press("strike")
    table.step(40)
    assert (ann.hero.health, bob.hero.health, bob.hero.frozen) == (100, 0, True)

    table.rules.restore(bob.hero)
    assert (bob.hero.health, bob.hero.frozen, bob.hero.status) == (100, False, 0)


def test_the_fallen_come_back_in_their_own_instance_and_nothing_outlives_it():
    table = Playtest(Arena)
    hero, match = table.join("ann").hero, table.world.open("ring")
    hero.teleport(match.start)
    dummy = table.rules.spawn("dummy", match.at(11, 8), respawn=True)
    for victim in (hero, dummy):
        table.rules.hurt(victim, 999)
    table.step(50)
    assert (hero.location, len(match.entities("dummy"))) == (match.start, 1)

    heir = weakref.ref(match.entities("dummy")[0])
    table.rules.hurt(heir(), 999)
    table.step(10)
    match.close()
    table.step(50)
    gc.collect()
    assert (heir(), table.world.entities("dummy")) == (None, [])

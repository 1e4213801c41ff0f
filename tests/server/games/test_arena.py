"""The arena: its rooms, its rounds, and its hits on a bad link."""

from random import Random

import pytest

from tileglide import Hero, Playtest, Status
from tileglide_server.games.arena.grid import lay_out
from tileglide_server.games.arena.rules import HEARTS

SECOND = 8


@pytest.fixture
def table():
    return Playtest("arena")


def round_of(player):
    return player.hero.instance.data["room"].round


def start_fight(table, player):
    """With bots that stand still, and no kegs."""
    table.step_until(lambda: round_of(player))
    fight = round_of(player)
    for bot in (each for each in fight.fighters if not isinstance(each, Hero)):
        bot.data["mind"].cancel()
    for keg in fight.arena.entities("keg"):
        keg.remove()
    table.step_until(lambda: fight.is_on)
    return fight


def test_a_player_alone_is_fighting_three_bots_within_ten_seconds(table):
    ann = table.join("ann")
    assert table.warnings == ()
    assert (ann.view.music, ann.panels["room"].choices) == ("lobby", ["Start in 4 s"])

    table.step_until(lambda: "banner" in ann.panels and ann.panels["banner"].lines == ["3"])
    assert ann.hero.frozen
    table.step_until(lambda: ann.hero.health < HEARTS, 10 * SECOND)

    assert table.world.tick < 15 * SECOND
    assert (ann.view.music, ann.view.camera.width) == ("battle", 15)
    assert len(ann.panels["scores"].rows) == 4


@pytest.mark.parametrize("seed", range(3))
def test_rounds_end_by_themselves_and_leave_nothing_behind(seed):
    table = Playtest("arena", seed=seed)
    ann = table.join("ann")
    for _ in range(2):
        table.step_until(lambda: round_of(ann))
        arena = round_of(ann).arena
        table.step_until(lambda arena=arena: arena.closed, 60 * SECOND)

        assert (ann.hero.health, ann.hero.frozen, ann.hero.status) == (HEARTS, False, Status(0))
        assert ann.hero.location.map == "Courtyard"
        assert table.world.entities("bomb") == []


@pytest.mark.parametrize("seed", range(20))
def test_no_corner_of_an_arena_is_better_than_another(seed):
    floor = [row[1:-1] for row in lay_out(Random(seed))[1:-1]]

    assert floor == floor[::-1] == [row[::-1] for row in floor]
    assert "".join(floor).count("S") == 4


def test_friends_join_a_private_room_by_code_or_link_and_strangers_do_not(table):
    ann = table.join("ann")
    table.step()
    ann.pick("Make a room for friends")
    code = ann.panels["room"].code
    bob, cat, stranger = table.join("bob"), table.join("cat", room=code), table.join("dan")
    table.step()
    bob.enter(code.lower())
    table.step(10 * SECOND)

    assert ann.panels["room"].lines[2:-1] == ["ann", "cat", "bob"]
    bob.pick("Start")
    assert ann.hero.instance is cat.hero.instance is not stranger.hero.instance
    assert ann.view.music == "battle"


def test_a_latecomer_watches_unseen_and_plays_the_next_round(table):
    ann = table.join("ann")
    fight = start_fight(table, ann)
    bob = table.join("bob")
    bob.press("bomb")

    assert (bob.sees(ann.hero), ann.sees(bob.hero), fight.danger) == (True, False, {})
    table.step_until(lambda: round_of(bob) not in (None, fight), 70 * SECOND)
    assert bob.hero in round_of(bob).fighters
    assert not bob.hero.watching


def test_a_round_goes_on_when_a_player_leaves_it(table):
    ann, bob = table.join("ann"), table.join("bob")
    fight = start_fight(table, ann)
    bob.press("bomb")
    bob.leave()

    table.step_until(lambda: fight.arena.closed, 60 * SECOND)
    assert ann.panels["room"].lines[2:-1] == ["ann"]


@pytest.mark.parametrize("seed", range(3))
def test_bots_fight_each_other_and_do_not_gang_up_on_a_player(seed):
    table = Playtest("arena", seed=seed)
    ann = table.join("ann")
    table.step_until(lambda: round_of(ann) and round_of(ann).is_on)
    fight = round_of(ann)
    table.step(3 * SECOND)

    assert sum(ann.hero.distance(bot) <= 2 for bot in fight.fighters[1:]) <= 1


def test_a_player_who_falls_among_bots_has_lost_and_not_drawn(table):
    ann = table.join("ann")
    start_fight(table, ann).hurt(ann.hero, HEARTS)
    table.step()

    assert ann.panels["banner"].lines == ["The bots win!"]


def test_the_rooms_can_be_opened_again_after_a_wrong_code(table):
    ann = table.join("ann")
    table.step()
    ann.enter("zzzzzz")

    assert ann.notices
    assert ann.panels["Rooms"].lines[-1] == "Nobody has won yet"


def test_a_public_room_that_was_left_empty_starts_for_the_next_stranger(table):
    table.join("ann").leave()
    table.step(10 * SECOND)
    bob = table.join("bob")

    table.step_until(lambda: round_of(bob), 5 * SECOND)
    assert bob.hero in round_of(bob).fighters


def test_a_win_is_on_the_leaderboard_after_a_restart(table):
    ann = table.log_in("ann")
    fight = start_fight(table, ann)
    for bot in fight.fighters[1:]:
        fight.hurt(bot, HEARTS)
    table.step()
    assert ann.panels["banner"].lines == ["ann wins!"]

    table.restart()
    bob = table.log_in("bob")
    table.step(SECOND)
    assert bob.panels["Rooms"].lines[-1] == "1. ann 1"


@pytest.mark.parametrize(
    ("offset", "lands"), [(0.5, True), (-1, True), (2.2, False), (-2.2, False)]
)
def test_on_a_bad_link_the_sword_hits_what_is_drawn_beside_the_hero(table, offset, lands):
    ann = table.join("ann", net="50-150")
    fight = start_fight(table, ann)
    runner, at = fight.fighters[1], fight.arena.at
    ann.hero.teleport(at(6, 7))
    runner.teleport(at(7, 1))
    table.step(3 * SECOND)
    runner.speed = 1
    runner.walk_to(at(7, 13))

    table.step_until(lambda: ann.drawn(runner).y - 7 >= offset)
    ann.press("sword")

    assert runner.health == HEARTS - lands


def test_on_a_bad_link_a_hero_who_is_drawn_clear_of_a_blast_is_not_burnt():
    outcomes = set()
    for wait in (13, 14, 17, 18):
        table = Playtest("arena")
        ann = table.join("ann", net="50-150")
        fight = start_fight(table, ann)
        ann.hero.teleport(fight.arena.at(7, 7))
        table.step(2 * SECOND)
        fight.light_bomb(ann.hero.location)
        table.step(wait)
        ann.hold("down", "right")
        table.step_until(lambda ann=ann, f=fight: any(map(ann.drawn, f.arena.entities("blast"))))
        tiles_clear = ann.drawn(ann.hero).x - 9.5
        table.step(SECOND)
        if not -1.1 < tiles_clear < 0.1:
            outcomes.add((tiles_clear > 0, ann.hero.health))

    assert outcomes == {(True, HEARTS), (False, HEARTS - 2)}

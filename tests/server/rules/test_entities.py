import threading

import pytest

from tileglide_server.rules import Direction, GoneError, Rules, Status, Ticks

OPEN = "@...... ....... ....... ......."


def test_an_entity_walks_round_a_wall_and_says_when_it_is_there(play):
    table, _ = play(Rules, "@.#.. ..#.. .....")
    wolf, arrivals = table.world.spawn("wolf", (1, 0)), []

    wolf.walk_to((3, 0), then=lambda: arrivals.append(wolf.tile))
    table.step(20)

    assert arrivals == [(3, 0, 0)]


def test_a_walk_finds_another_way_when_its_own_is_shut(play):
    table, _ = play(Rules, "@...... .#####. .......")
    wolf = table.world.spawn("wolf", (1, 0))
    wolf.walk_to((6, 0))
    table.step(2)

    table.world.at(5, 0).blocked = True
    table.step(40)

    assert wolf.tile == (6, 0, 0)


def test_a_walk_that_leads_into_another_loses_no_tick(play):
    table, _ = play(Rules, "@" + "." * 12)
    relay, through = (table.world.spawn("wolf", (0, 0)) for _ in range(2))

    relay.walk_to((3, 0), then=lambda: relay.walk_to((12, 0)))
    through.walk_to((12, 0))
    table.step(14)

    assert relay.tile == through.tile == (7, 0, 0)


def test_a_follower_stops_at_its_distance_and_outlives_its_leader(play):
    table, ann = play(Rules, "@........")
    dog = table.world.spawn("wolf", (8, 0))
    dog.follow(ann.hero, distance=2)
    table.step(20)
    assert dog.tile.x == 2

    ann.leave()
    table.step(4)
    assert dog.tile.x == 2


def test_nothing_steps_faster_than_its_speed(play):
    table, _ = play(Rules)
    wolf = table.world.spawn("wolf", (0, 0))
    table.step()

    assert [wolf.step(Direction.EAST) for _ in range(2)] == [True, False]


def test_a_handle_to_what_is_gone_never_acts_on_the_heir_to_its_id(play):
    table, ann = play(Rules)
    old = table.world.spawn("wolf", (1, 0))
    old.remove()
    table.step()
    heir = table.world.spawn("wolf", (2, 0))
    table.step()
    assert heir._body.entity_id == old._body.entity_id

    old.remove()
    with pytest.raises(GoneError, match="wolf is gone"):
        old.teleport((4, 0))
    assert (old.gone, old.tile.x, ann.sees(old)) == (True, 1, False)
    assert (heir.gone, heir.tile.x, ann.sees(heir)) == (False, 2, True)


@pytest.mark.parametrize("speed", [0.25, 0.5, 0.7, 0.85, 1])
def test_a_hero_touches_each_thing_on_its_way_once_at_any_speed(play, speed):
    table, ann = play(Rules, "@........")
    touched, ann.hero.speed = [], speed
    for x in range(1, 8):
        table.world.spawn("potion", (x, 0)).on_touch(lambda coin, _: touched.append(coin.tile.x))

    ann.press("right", ticks=40)

    assert touched == [1, 2, 3, 4, 5, 6, 7]


def test_what_walks_into_a_standing_hero_touches_it(play):
    table, ann = play(Rules)
    table.step(4)
    touched = []
    table.world.spawn("wolf", (3, 0)).on_touch(lambda _, hero: touched.append(hero)).walk_to((0, 0))

    table.step(20)

    assert touched == [ann.hero]


def test_space_uses_what_is_ahead_and_a_click_walks_up_to_what_is_far(play):
    table, ann = play(Rules, OPEN)
    used = []
    beside, ahead, far = (table.world.spawn("villager", at) for at in ((0, 1), (1, 0), (6, 3)))
    for each in (beside, ahead, far):
        each.on_use(lambda it, hero: used.append((it, hero.distance(it))))
    table.step()

    ann.press("action")
    ann.click(far)

    assert used == [(ahead, 1), (far, 1)]


def test_nothing_is_used_between_two_walls(play):
    table, ann = play(Rules, "@# #.")
    used = []
    table.world.spawn("villager", (1, 1)).on_use(lambda *both: used.append(both))

    ann.press("action")

    assert used == []


def test_a_pushed_crate_and_its_hero_move_as_one(play):
    table, ann = play(Rules, "@.......#")
    crate = table.world.spawn("dummy", (1, 0), blocks=True)
    crate.on_push(lambda crate, _, direction: crate.step(direction))
    table.step()

    ann.hold("right")
    path = [(table.step(2), ann.tile.x, crate.tile.x)[1:] for _ in range(7)]

    assert path == [(1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7), (6, 7)]


def test_a_blocker_frees_its_tile_when_it_goes(play):
    table, ann = play(Rules)
    rock = table.world.spawn("dummy", (1, 0), blocks=True)
    ann.press("right")
    assert ann.tile.x == 0

    rock.remove()
    ann.press("right")
    assert ann.tile.x == 1


def test_timers_run_on_their_ticks_and_end_with_their_entity(play):
    table, _ = play(Rules)
    world, calls = table.world, []
    began, wolf = world.tick, world.spawn("wolf", (1, 0))

    def note(what):
        calls.append((what, world.tick - began))

    world.after(0.5, note, "seconds")
    world.after(Ticks(3), note, "ticks")
    world.after(Ticks(1), note, "cancelled").cancel()
    pulse = wolf.every(Ticks(2), note, "pulse")
    wolf.after(Ticks(5), wolf.remove)
    table.step(12)

    assert calls == [("pulse", 2), ("ticks", 3), ("seconds", 4), ("pulse", 4)]
    assert not pulse.active


def test_the_same_seed_gives_the_same_game(play):
    def run(seed):
        table, _ = play(Rules, OPEN, seed=seed)
        hare = table.world.spawn("hare", (3, 2))
        hare.wander(rest=0)
        return [(table.step(), hare.tile, table.world.random.random()) for _ in range(30)]

    assert run(1) == run(1) != run(2)


def test_slow_work_runs_on_another_thread_and_comes_back_within_a_tick(play):
    table, _ = play(Rules)
    results = []

    table.world.background(
        threading.get_ident, lambda it: results.append((it, threading.get_ident()))
    )
    table.world.background(lambda: 1 / 0, results.append, lambda error: results.append(type(error)))
    assert results == []
    table.step()

    (worker, ticker), failure = results
    assert (worker != ticker, ticker, failure) == (True, threading.get_ident(), ZeroDivisionError)


def test_a_hidden_entity_is_neither_disclosed_nor_touched(play):
    table, ann = play(Rules)
    trap = table.world.spawn("potion", (1, 0)).on_touch(lambda trap, _: trap.remove())
    trap.hidden = True

    ann.press("right")

    assert (ann.sees(trap), trap.gone) == (False, False)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda w, e: w.spawn("wolff", (0, 0)), "no figure is named 'wolff'"),
        (lambda w, e: w.spawn("wolf.png", (0, 0)), "use Figure.sheet"),
        (lambda w, e: w.spawn("wolf", (9, 0)), "outside the map"),
        (lambda w, e: w.spawn("wolf", (0.5, 0)), "is no place"),
        (lambda w, e: w.spawn("giant", (4, 0), size=2), "outside the map"),
        (lambda w, e: w.spawn("wolf", (0, 0), speed=9), "speed is 9"),
        (lambda w, e: w.after(-1, print), "the time is -1"),
        (lambda w, e: w.after(1, None), "not a function"),
        (lambda w, e: w.every(1, lambda boss: None), r"must take \(\)"),
        (lambda w, e: e.on_touch(lambda hero: None), r"must take \(entity, hero\)"),
        (lambda w, e: setattr(e, "status", Status(128)), "the status is 128"),
        (lambda w, e: setattr(w.start, "blocks", True), "no attribute 'blocks'"),
        (lambda w, e: w.heroes[0].saved.update(inventory=["sword"]), "a dict of counts"),
        (lambda w, e: w.heroes[0].saved.update(inventory={"sword": "rusty"}), "count of 'sword'"),
        (lambda w, e: w.find("nowhere"), "no object is named"),
        (lambda w, e: e.step("east"), "not a Direction"),
        (lambda w, e: e.say(3), "not a text"),
        (lambda w, e: e.play("bark.wav"), "not a Sound"),
        (lambda w, e: e.patrol([]), "no corners"),
        (lambda w, e: setattr(e, "health", 3), "set its max_health"),
        (lambda w, e: setattr(e, "status", 1), "not a Status"),
        (lambda w, e: setattr(e, "tint", "red"), "not red, green and blue"),
        (lambda w, e: setattr(e, "tint", (300, 0, 0)), "a part of the tint is 300"),
        (lambda w, e: setattr(e, "layers", "hero"), "not a list of figures"),
        (lambda w, e: setattr(e, "layers", ["hero"] * 9), "the number of layers is 9"),
        (lambda w, e: e.sees((1, 0)), "is not an entity"),
        (lambda w, e: w.heroes[0].set_available("fly", False), "no action is named 'fly'"),
        (lambda w, e: w.heroes[0].wander(), "a hero cannot wander"),
        (lambda w, e: w.heroes[0].remove(), "a hero cannot be removed"),
        (lambda w, e: w.heroes[0].teleport((3, 0)), "cannot stand on"),
        (lambda w, e: setattr(w.heroes[0], "speed", 2), "a hero's speed is 2"),
        (lambda w, e: w.heroes[0].saved.update(at={1, 2}), "must be JSON"),
        (lambda w, e: w.heroes[0].saved.update(at={1: 2}), "give it back changed"),
    ],
)
def test_a_bad_value_is_refused_where_it_is_written_and_changes_nothing(play, wrong, message):
    table, _ = play(Rules, "@..#.")
    wolf = table.world.spawn("wolf", (1, 0))

    with pytest.raises((TypeError, ValueError, LookupError, AttributeError), match=message):
        wrong(table.world, wolf)

    table.step(2)
    assert (len(table.world.entities()), wolf.status) == (2, Status(0))


def test_a_shot_is_turned_by_what_it_meets(play):
    table, ann = play(Rules, OPEN)
    table.world.spawn("dummy", (3, 0))
    ends = []

    def turn(shot, _mirror):
        shot.facing = Direction.SOUTH
        return False

    ann.hero.shoot("arrow", Direction.EAST, turn, lambda shot: ends.append(shot.tile))
    table.step(5)

    assert ends == [(3, 3, 0)]


@pytest.mark.parametrize("meddle", [lambda s: s.step(Direction.EAST), lambda s: s.teleport((1, 0))])
def test_a_shot_cannot_be_steered_like_a_walker(play, meddle):
    _, ann = play(Rules)

    with pytest.raises(TypeError, match="a shot cannot"):
        meddle(ann.hero.shoot("arrow", Direction.EAST, lambda shot, other: True))

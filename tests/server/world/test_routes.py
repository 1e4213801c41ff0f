"""How creatures find their way, and what that may cost a tick."""

from random import Random

import pytest

from tests.support.worlds import lawn
from tileglide_paths import Search
from tileglide_protocol.grid import Tile
from tileglide_server.world.path_budget import LONG_TILES_PER_TICK, SHORT_TILES_PER_TICK

GATEWAY = "@...#..... .......... ....#....."


def courier(world, start, goal):
    """A walker, and a list that gains its tile when its walk is over."""
    walker, ends = world.spawn("villager", start), []
    walker.walk_to(goal, lambda: ends.append(walker.tile))
    return walker, ends


def walled_in(side):
    """A lawn whose start is ringed by water."""
    middle = side // 2
    rings = [[max(abs(x - middle), abs(y - middle)) for x in range(side)] for y in range(side)]
    return " ".join("".join({0: "@", 2: "~"}.get(ring, ".") for ring in row) for row in rings)


@pytest.mark.parametrize(
    "drawing",
    [
        "....... ...%... @..%..w ...%... .......",
        "....... .%%%%.. @...%.w .%%%%.. .......",
        "....... ..%%%%. @.%...w ..%%%%. .......",
        "|...... |...... |.....w |...... @......",
    ],
)
@pytest.mark.parametrize("is_told_again", [False, True])
def test_a_follower_goes_round_what_is_in_its_way(start, drawing, is_told_again):
    party, world, hero = start(drawing)
    hero.teleport((0, 2))
    dog = world.spawn("wolf", (6, 2))
    dog.follow(hero)
    if is_told_again:
        dog.every(0, dog.follow, hero)

    party.run(40)

    assert dog.touches(hero)


def test_a_follower_takes_the_stairs(start):
    party, world, hero = start("@.123_ ......", "_____. _____.")
    hero.teleport((5, 1, 1))
    dog = world.spawn("wolf", (5, 1))
    dog.follow(hero)

    party.run(40)

    assert dog.tile == Tile(5, 0, 1)


@pytest.mark.parametrize(("uses_doors", "x"), [(False, 5), (True, 1)])
def test_a_door_opens_only_for_a_creature_that_uses_doors(start, uses_doors, x):
    party, world, hero = start("@...+...")
    dog, was_open = world.spawn("wolf", (7, 0)), False
    dog.uses_doors = uses_doors
    dog.follow(hero)

    for _ in range(20):
        party.run()
        was_open |= not world.at(4, 0).opaque

    assert (dog.tile.x, was_open, world.at(4, 0).opaque) == (x, uses_doors, True)


@pytest.mark.parametrize(("barred_after", "barred_for"), [(0, 8), (0, 60), (2, 8), (2, 200)])
def test_a_walker_waits_while_its_only_way_is_barred(start, barred_after, barred_for):
    party, world, _ = start(GATEWAY)
    _, ends = courier(world, (1, 1), (8, 1))
    party.run(barred_after)
    guard = world.spawn("guard", (4, 1), blocks=True)
    party.run(barred_for)
    assert ends == []

    guard.remove()
    party.run(20)
    assert ends == [(8, 1, 0)]


@pytest.mark.parametrize(
    ("drawing", "is_blocked", "ticks"), [("@..#.", False, 8), ("@....", True, 90)]
)
def test_a_walker_with_no_way_at_all_ends_as_near_as_it_can(start, drawing, is_blocked, ticks):
    party, world, _ = start(drawing)
    world.at(3, 0).blocked = True if is_blocked else world.at(3, 0).blocked
    _, ends = courier(world, (0, 0), (4, 0))

    party.run(ticks)

    assert ends == [(2, 0, 0)]


def test_a_walk_to_a_solid_tile_ends_beside_it(start):
    party, world, _ = start("@...#")
    _, ends = courier(world, (0, 0), (4, 0))

    party.run(9)

    assert ends == [(3, 0, 0)]


@pytest.mark.parametrize("drawing", ["@......", "@...... ......."])
def test_a_patrol_waits_for_a_crate_to_go_or_goes_round_it(start, drawing):
    party, world, _ = start(drawing)
    crate = world.spawn("dummy", (3, 0), blocks=True)
    crate.after(3, crate.remove)
    sentry, xs = world.spawn("guard", (0, 0)), []
    sentry.patrol([(6, 0), (0, 0)])

    while 6 not in xs and len(xs) < 60:
        party.run()
        xs.append(sentry.tile.x)

    assert (xs[-1], xs) == (6, sorted(xs))


def test_a_heros_clicked_path_goes_round_what_closes_it(start):
    party, world, hero = start("@...... .......")
    party.me.walk_to(6, 0)
    party.run(2)
    world.at(3, 0).blocked = True

    party.run(20)

    assert hero.tile == Tile(6, 0)


def test_hopeless_chasers_share_a_budget_and_hold_up_no_easy_walk(start, monkeypatch):
    party, world, hero = start(walled_in(91))
    random, searched, run = Random(0), [], Search.run

    def counting(search, budget):
        searched[-1] += (count := run(search, budget))
        return count

    monkeypatch.setattr(Search, "run", counting)
    wolves = [world.spawn("wolf", (random.randrange(30, 40), 30 + n)) for n in range(30)]
    for wolf in wolves:
        wolf.every(1, wolf.walk_to, hero)
    for tick in range(60):
        searched.append(0)
        if tick == 20:
            _, ends = courier(world, (0, 0), (4, 0))
        party.run()

    assert SHORT_TILES_PER_TICK < max(searched) < SHORT_TILES_PER_TICK + LONG_TILES_PER_TICK + 200
    assert ends == [(4, 0, 0)]
    assert {wolf.distance(hero) for wolf in wolves} == {3}


def test_a_search_too_long_for_one_tick_goes_on_over_the_next(start):
    rows = lawn(61).split()
    rows[20] = "." + "~" * 60
    party, world, _ = start(" ".join(rows))
    _, ends = courier(world, (59, 21), (59, 19))

    party.run(260)

    assert ends == [(59, 19, 0)]

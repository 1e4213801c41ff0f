"""Who touches whom, and what a hand cannot reach."""

import pytest

from tests.support.worlds import lawn
from tileglide_protocol.grid import Direction, Tile

LANE = "@" + "." * 24


def watch(entity):
    """A list that gains the name of each hero who touches the entity."""
    touches = []
    entity.on_touch(lambda _, hero: touches.append(hero.name))
    return touches


@pytest.mark.parametrize("speed", [0.1, 0.5, 0.85, 1, 2, 4])
@pytest.mark.parametrize("keys", ["", "right", "right run"])
def test_a_creature_and_a_hero_in_one_lane_touch_once_at_any_speeds(start, speed, keys):
    for gap in (3, 4):
        party, world, hero = start(LANE)
        hero.teleport((2, 0))
        wolf = world.spawn("wolf", (2 + gap, 0), speed=speed)
        touches = watch(wolf)
        wolf.walk_to((0, 0))

        party.press(keys, 16, then=round(8 / speed) if not keys else 0)

        assert touches == ["me"]


def test_walkers_whose_diagonals_cross_touch_though_they_share_no_tile(start):
    party, world, _ = start("@. ..")
    wolf = world.spawn("wolf", (1, 0))
    touches = watch(wolf)
    party.run()

    wolf.walk_to((0, 1))
    party.press("down right", then=4)

    assert touches == ["me"]


@pytest.mark.parametrize("wolf_at", [(1, 0), (0, 1)])
def test_a_hero_who_keeps_a_tile_behind_or_beside_a_creature_touches_nothing(start, wolf_at):
    party, world, hero = start(f"{LANE} {'.' * 25}")
    wolf = world.spawn("wolf", wolf_at)
    touches = watch(wolf)
    party.run()

    wolf.walk_to((24, wolf_at[1]))
    party.press("right", 20, then=0)

    assert (touches, hero.distance(wolf)) == ([], 1)


def test_a_creature_that_passes_again_touches_again(start):
    party, world, hero = start(LANE)
    hero.teleport((2, 0))
    wolf = world.spawn("wolf", (0, 0), speed=1)
    touches = watch(wolf)
    wolf.patrol([(4, 0), (0, 0)])

    party.run(13)

    assert touches == ["me"] * 3


def test_two_heroes_who_swap_tiles_touch_each_other_and_not_themselves(start):
    party, world, me = start("@.")
    other = party.join("other")
    party.run(2)
    mine, theirs = watch(me), watch(world.heroes[1])

    other.hold("left")
    party.press("right", then=4)

    assert (mine, theirs) == (["other"], ["me"])


@pytest.mark.parametrize("is_walking", [False, True])
def test_a_thing_dropped_underfoot_is_touched_only_when_the_hero_comes_back(start, is_walking):
    party, world, hero = start(LANE)
    party.press("right", then=0 if is_walking else 4)
    touches = watch(world.spawn("potion", hero))
    party.run(8)
    assert touches == []

    party.press("right", then=2)
    party.press("left", then=2)
    assert touches == ["me"]


def test_an_upright_thing_that_appears_on_a_hero_touches_it(start):
    party, world, hero = start(LANE)
    touches = watch(world.spawn("frost", hero, flat=False))

    party.run(3)

    assert touches == ["me"]


@pytest.mark.parametrize("pads", [(1, 10), (1, 10, 20)])
@pytest.mark.parametrize("as_entities", [False, True])
def test_teleporters_in_a_loop_stop_short_of_the_first_and_work_again(start, pads, as_entities):
    party, world, hero = start(LANE)
    for x, to in zip(pads, (*pads[1:], pads[0]), strict=True):
        listen = world.spawn("potion", (x, 0)).on_touch if as_entities else world.at(x, 0).on_enter
        listen(lambda _, hero, to=to: hero.teleport((to, 0)))

    party.press("right", then=12)
    assert hero.tile.x == pads[-1]

    party.press("right", then=2)
    party.press("left", then=12)
    assert hero.tile.x == pads[-2]


def test_a_teleporter_still_sets_off_the_place_that_it_leads_to(start):
    party, world, _ = start(LANE)
    greeted = []
    world.at(1, 0).on_enter(lambda _, hero: hero.teleport((10, 0)))
    world.at(10, 0).on_enter(lambda _, hero: greeted.append(hero.name))

    party.press("right", then=6)

    assert greeted == ["me"]


@pytest.mark.parametrize(
    ("drawing", "there", "is_reached"),
    [
        ("@# #.", (1, 1), False),
        ("@% %.", (1, 1), False),
        ("@% ..", (1, 1), True),
        ("@~ ~.", (1, 1), True),
        ("|. |. @.", (1, 0), False),
        ("|. |. @.", (1, 1), False),
        ("|. .. @.", (1, 1), True),
    ],
)
def test_a_hand_reaches_round_a_corner_and_never_through_a_wall(start, drawing, there, is_reached):
    party, world, hero = start(drawing)
    hero.teleport((0, 0))
    uses = []
    lever = world.spawn("villager", there).on_use(lambda *_: uses.append(1))

    party.press("action")

    assert (hero.touches(lever), lever.touches(hero), bool(uses)) == (is_reached,) * 3


def test_a_crate_is_not_pushed_through_an_edge_wall(start):
    party, world, _ = start("@|..")
    crate = world.spawn("dummy", (2, 0), blocks=True)
    crate.on_push(lambda crate, _, direction: crate.step(direction))

    party.press("right", 8)

    assert crate.tile == Tile(2, 0)


@pytest.mark.parametrize(("keys", "tiles"), [("right", 6), ("right run", 12)])
def test_a_hero_pushes_a_crate_at_its_own_pace(start, keys, tiles):
    party, world, hero = start(LANE)
    crate = world.spawn("dummy", (1, 0), blocks=True)
    crate.on_push(lambda crate, _, direction: crate.step(direction))
    party.run()

    party.press(keys, 12)

    assert (hero.tile.x, crate.tile.x, crate.speed) == (tiles, tiles + 1, 0.5)


def test_the_prompt_names_what_space_would_use_as_things_come_and_go(start):
    party, world, hero = start(lawn(9))
    pedlar = world.spawn("villager", (7, 4)).on_use(lambda *_: None, prompt="Haggle")
    prompts = []
    for goal in (hero.location.neighbour(Direction.EAST), (8, 4)):
        pedlar.walk_to(goal)
        party.run(10)
        prompts.append(party.me.replica.hero_state.prompt)

    assert prompts == ["Haggle", ""]


def test_a_tap_towards_a_crate_in_mid_glide_is_kept(start):
    party, world, hero = start(LANE)
    crate = world.spawn("dummy", (2, 0), blocks=True)
    crate.on_push(lambda crate, _, direction: crate.step(direction))
    hero.speed = 0.25
    party.run()

    party.press("right")
    party.press("right", then=12)

    assert (hero.tile.x, crate.tile.x) == (2, 3)

from random import Random

import pytest

from tests.support.party import Party
from tests.support.random_worlds import random_flags, random_world
from tests.support.worlds import (
    OPEN_DOOR_SPRITE,
    SHUT_DOOR_SPRITE,
    joined,
    lawn,
    region,
    world,
)
from tileglide_protocol.grid import Projection, Tile
from tileglide_protocol.records import Appear, Motion, Step
from tileglide_server.rules import Status
from tileglide_server.world.plan import Spot


@pytest.mark.parametrize(
    ("flags", "orthogonal", "isometric"),
    [
        ("right", (1, 0), (1, -1)),
        ("down right", (1, 1), (1, 0)),
        ("down", (0, 1), (1, 1)),
        ("down left", (-1, 1), (0, 1)),
        ("left", (-1, 0), (-1, 1)),
        ("up left", (-1, -1), (-1, 0)),
        ("up", (0, -1), (-1, -1)),
        ("up right", (1, -1), (0, -1)),
    ],
)
def test_a_hero_steps_eight_ways_as_on_screen(flags, orthogonal, isometric):
    for projection, (dx, dy) in zip(Projection, (isometric, orthogonal), strict=True):
        party = Party(world(lawn(3), projection=projection))
        party.press(flags)

        assert party.me.hero.tile == Tile(1 + dx, 1 + dy)


@pytest.mark.parametrize(
    ("flags", "tiles"), [("right", 4), ("down right", 4), ("right run", 8), ("down right run", 8)]
)
def test_a_step_takes_two_ticks_walking_and_one_running(flags, tiles):
    party = Party(world(lawn(21)))
    party.press(flags, 8, then=3)

    assert party.me.hero.tile.x == 10 + tiles


@pytest.mark.parametrize("drawing", ["@#.", "@~.", "@M.", "@_.", "@=.", "@2.", "@"])
def test_walls_water_gaps_ledges_and_the_edge_block(drawing):
    party = Party(world(drawing))
    party.press("right", 4)

    assert party.me.hero.tile == Tile(0, 0)


@pytest.mark.parametrize(
    ("drawing", "way"),
    [
        ("@# ..", [(0, 1), (1, 1)]),
        ("@~ ..", [(0, 1), (1, 1)]),
        ("@_ ..", [(0, 1), (1, 1)]),
        ("@. #.", [(1, 0), (1, 1)]),
        ("@. .#", [(1, 0), (1, 0)]),
        ("@# #.", [(0, 0), (0, 0)]),
    ],
)
def test_a_blocked_diagonal_slides_along_the_wall_and_cuts_no_corner(drawing, way):
    party = Party(world(drawing))

    for tile in way:
        party.press("down right", 2)
        assert party.me.hero.tile == Tile(*tile)


def test_stairs_lead_to_another_depth_and_back():
    party = Party(world("@123_", "____."))

    party.press("right", 8)
    assert party.me.replica.hero.tile == Tile(4, 0, 1)
    party.press("left", 8)
    assert party.me.replica.hero.tile == Tile(0, 0, 0)


def test_a_door_is_open_only_while_a_hero_is_beside_it():
    party, door, sprites = Party(world("@..+...")), Tile(3, 0), []
    party.me.hold("right run")
    for _ in range(6):
        party.run()
        sprites.append(party.me.replica.cells[door].sprites[0][1])

    assert sprites == [SHUT_DOOR_SPRITE, *[OPEN_DOOR_SPRITE] * 3, *[SHUT_DOOR_SPRITE] * 2]


def test_a_warp_to_the_next_tile_is_marked_as_a_teleport():
    party = Party(world("@..", warps={Tile(1, 0): Spot(0, Tile(2, 0))}))
    party.press("right", then=4)

    assert len(party.me.records(Step)) <= 1
    _, landing = party.me.records(Appear)[-1]
    assert (landing.tile, bool(landing.motion_flags & Motion.SNAP)) == (Tile(2, 0), True)


def test_a_key_held_through_a_warp_does_not_set_off_the_way_back():
    here = region("@.", warps={Tile(1, 0): Spot(1, Tile(0, 0))})
    there = region("...", warps={Tile(1, 0): Spot(0, Tile(0, 0))})
    party = Party(joined(here, there))

    party.press("right", 30)
    assert (party.me.player.region is party.region, party.me.hero.tile) == (False, Tile(2, 0))
    party.press("left", then=4)
    assert party.me.player.region is party.region


def test_the_same_seed_and_input_give_the_same_bytes_and_another_seed_does_not():
    def maps(seed):
        random = Random(5)
        party = Party(random_world(random), seed=seed)
        party.join("other")
        for _ in range(15):
            party.press(random_flags(random), 3)
        return party.me.messages[1:]  # the welcome holds a secret token

    assert maps(1) == maps(1) != maps(2)


def test_a_flood_of_commands_buys_no_speed_and_only_its_last_second_and_a_half_is_kept():
    party = Party(world("@" + "." * 40))
    party.me.hold("right run")
    for _ in range(30):
        party.me.send_command(0)
    party.me.hold()

    party.run(5)
    assert party.me.hero.tile.x == 5
    party.run(30)
    assert party.me.hero.tile.x == 11  # the twelfth command lets go


def test_newcomers_get_tiles_of_their_own():
    party = Party(world(lawn(5)))
    for number in range(5):
        party.join(f"guest {number}")

    assert len({guest.hero.tile for guest in party.guests}) == 6


def test_a_hero_that_stands_still_is_told_its_pace_as_a_spell_begins_and_ends():
    party = Party(world("@.."))
    party.run(2)
    party.rules.afflict(party.rules.world.heroes[0], Status.SLOWED, 4)
    party.run()
    assert party.me.replica.stride.walk_duration == 4 * 256

    party.run(4)
    assert party.me.replica.stride.walk_duration == 2 * 256

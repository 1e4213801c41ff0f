"""What is worked out about tiles is right, bounded for the whole server, and let go."""

import gc
import weakref
from itertools import product
from random import Random

import pytest

from tests.support.random_worlds import SIDE, random_world
from tests.support.worlds import lawn
from tileglide_protocol.grid import DIRECTIONS, Terrain, Tile
from tileglide_protocol.steps import landing
from tileglide_server.world import Ground


@pytest.mark.parametrize("most", [40, 100_000])
def test_exits_follow_the_step_rule_as_tiles_change(monkeypatch, most):
    monkeypatch.setattr("tileglide_server.world.ground.MAX_FOOTINGS", most)
    random = Random(1)
    ground = Ground(random_world(random).regions[0])
    tiles = [Tile(*each) for each in product(range(SIDE), range(SIDE), (0, 1))]

    for _ in range(3):
        for tile in tiles:
            by_rule = [landing(ground.cell_at, tile, direction) for direction in DIRECTIONS]
            assert [there and there.tile for there in ground.exits(tile)] == by_rule
        for tile in random.sample(tiles, 60):
            ground.set_terrain(tile, int(Terrain.BLOCKED), random.random() < 0.5)


def test_walkers_keep_their_way_while_all_regions_share_one_bound(start, monkeypatch):
    monkeypatch.setattr("tileglide_server.world.ground.MAX_FOOTINGS", 40)
    party, world, _ = start(lawn(31))
    engine = party.server.engine
    other = engine.open_region(0, party.region.ground.plan)
    runner = world.spawn("runner", (0, 0), speed=1)
    runner.patrol([(30, 0), (0, 0)])

    for x in range(26):
        other.ground.exits(Tile(x, 5))
        party.run()

    assert runner.tile == (25, 0, 0)
    assert sum(len(region.ground._footings) for region in engine.regions) <= 40


def test_a_region_keeps_no_footings_once_its_last_hero_has_left(start):
    party, _, _ = start(lawn(31))
    party.press("right", 20)

    party.leave(party.me)

    assert not party.region.ground._footings


def test_a_closed_region_is_freed_with_all_that_was_under_way_in_it(start):
    party, _, _ = start("@")
    engine = party.server.engine
    region = engine.open_region(0, party.region.ground.plan)
    region.ground.exits(Tile(0, 0))
    ghost = weakref.ref(region)

    engine.close_region(region)
    del region
    party.run()
    gc.collect()

    assert ghost() is None

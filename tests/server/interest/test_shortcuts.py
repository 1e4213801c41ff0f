"""Each faster way gives the same bytes as the plain one."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support.party import Party
from tests.support.random_worlds import random_flags, random_world
from tileglide_protocol.grid import Terrain
from tileglide_protocol.messages import Area
from tileglide_protocol.wire.codec import write
from tileglide_protocol.wire.grid_layout import AREA
from tileglide_server import Kind, load_world
from tileglide_server.interest import entity_delta, tile_delta
from tileglide_server.interest.areas import area_of, areas_of
from tileglide_server.world import Engine
from tileglide_server.world.light import bake_light


@given(st.lists(arrays(np.bool_, (5, 9)).filter(np.any), min_size=1, max_size=4))
def test_areas_made_together_are_those_made_one_by_one(masks):
    sets, rows, columns = np.nonzero(masks)
    starts = np.searchsorted(sets, range(len(masks)))

    boxes, bits = areas_of(columns - 3, rows - 2, starts, np.bincount(sets), depth=1)

    one_by_one = [write(AREA, Area(*area_of(mask, -3, -2, depth=1))) for mask in masks]
    assert boxes.data.tobytes() == b"".join(area[: boxes.sizes] for area in one_by_one)
    assert bits.data.tobytes() == b"".join(area[boxes.sizes :] for area in one_by_one)
    assert list(bits.sizes) == [len(area) - boxes.sizes for area in one_by_one]


def records_sent(seed):
    random = Random(seed)
    party = Party(random_world(random), seed=seed)
    guests = [party.join(f"guest {number}") for number in range(3)]
    party.server.spawn(Kind("ghost", vanishes=True), guests[0].hero.tile)
    for _ in range(80):
        random.choice(guests).hold(random_flags(random))
        party.run()
    return [[Counter(each.snapshot.entities) for each in guest.commits] for guest in guests]


@pytest.mark.parametrize("seed", range(4))
def test_viewers_are_sent_the_same_when_no_entity_is_quiet(seed, monkeypatch):
    usual, simulate = records_sent(seed), Engine.simulate
    monkeypatch.setattr(entity_delta, "_LEAST_PAIRS_TO_SPLIT", 0)
    assert records_sent(seed) == usual, "with the unchanged pairs set aside"

    def with_empty_news(engine, *arguments):
        simulate(engine, *arguments)
        for region in engine.regions:
            for body in region.entities.values():
                body.note()

    monkeypatch.setattr(Engine, "simulate", with_empty_news)

    assert records_sent(seed) == usual


@pytest.mark.parametrize("slots_per_page", [1, 2])
def test_patches_written_in_bulk_hold_each_tile_as_it_is_planned(slots_per_page, monkeypatch):
    monkeypatch.setattr(tile_delta, "_SLOTS_PER_PAGE", slots_per_page)
    party, random = Party(load_world("village")), Random(1)
    guests = [party.join(f"guest {number}") for number in range(3)]
    party.run()
    party.leave(guests.pop())
    guests.append(party.join("heir"))
    for _ in range(12):
        random.choice(guests).hold(random.choice(["up run", "left run", "down right run"]))
        party.run()

    plan = party.region.ground.plan
    light, (left, top, _, _) = bake_light(plan), plan.manifest.bounds
    for guest in guests:
        assert guest.replica.sight <= guest.replica.cells.keys()
        for tile, cell in guest.replica.cells.items():
            level, row, column = at = tile.depth - plan.lowest_depth, tile.y - top, tile.x - left
            layers = sorted(plan.layers[level].items())
            sprites = tuple((n, layer[row, column]) for n, layer in layers if layer[row, column])
            assert (cell.height, cell.light) == (plan.heights[at], light[at])
            if not cell.terrain & Terrain.DOOR:
                assert (cell.terrain, cell.sprites) == (plan.terrain[at], sprites)

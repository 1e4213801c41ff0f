"""Every byte that several restless players are sent, checked against an oracle and the world."""

from random import Random

import pytest

from tests.support.party import Party
from tests.support.random_worlds import random_flags, random_place, random_world
from tests.support.sight_oracle import Oracle
from tileglide_protocol.grid import OFFSETS, Terrain, Tile
from tileglide_protocol.look import SubLayer
from tileglide_protocol.records import Act, Appear, Clear
from tileglide_protocol.wire.codec import encode_snapshot


def parts_of(entity, dx=0, dy=0):
    x, y, depth = entity.tile
    return [Tile(x + px - dx, y + py - dy, depth) for px, py in entity.look.part_offsets()]


def footprint(entity, dx=0, dy=0):
    all_parts = entity.look._replace(parts=2 ** (entity.look.size**2) - 1)
    return parts_of(entity._replace(look=all_parts), dx, dy)


def check_nothing_hidden_was_sent(guest, oracle):
    commit = guest.commits[-1]
    assert encode_snapshot(commit.snapshot) == guest.messages[-1:], "a byte went unread"
    for tile in {*commit.cells, *(commit.sight or ())}:
        assert oracle.may_see(tile) or oracle.may_see_shell(tile), tile
    for record, entity in commit.records:
        if not isinstance(record, Clear | Act):
            assert any(map(oracle.may_see, footprint(entity))), record
        if isinstance(record, Appear) and record.under_way:
            assert any(map(oracle.may_see, footprint(entity, *OFFSETS[record.direction]))), record
    for entity in guest.replica.entities.values():
        assert all(map(oracle.may_see, parts_of(entity))), entity


def check_replica_is_true(guest, oracle):
    replica, region = guest.replica, guest.player.region
    for known in replica.entities.values():
        real = region.entities[known.entity_id]
        assert not real.invisible
        assert (known.generation, known.tile, known.height, known.facing, known.is_hero) == (
            (real.generation, real.tile, real.footing.height, real.facing, real is guest.hero)
        )
        assert known.look._replace(parts=1, anim_speed=1) == real.look._replace(anim_speed=1)
    for real in region.entities.values():
        # One that dashes out of sight and back within a tick is shown again on the next.
        dashed = len(real.legs()) > 1
        if not (real.invisible or dashed) and any(map(oracle.must_see, real.tiles())):
            assert real.entity_id in replica.entities, real
    for tile in replica.sight:
        terrain, seen = oracle.terrain(tile), replica.cells[tile].terrain
        opened = terrain & ~int(Terrain.OPAQUE) if tile in oracle.open_doors else terrain
        assert seen == opened or (seen == terrain and not oracle.must_see(tile))
        assert seen == terrain or oracle.may_see(tile)


def play(seed, ticks):
    random = Random(seed)
    party = Party(random_world(random), seed=seed)
    for tick in range(ticks):
        if random.random() < 0.1:
            if len(party.guests) < 4:
                party.join(f"guest {tick}")
            else:
                party.leave(random.choice(party.guests))
        for guest in party.guests:
            if random.random() < 0.2:
                guest.hold(random_flags(random))
            if random.random() < 0.05:
                guest.hold()
                guest.walk_to(*random_place(random))
            actors = guest.player.region.entities.values()
            if random.random() < 0.05:
                guest.target(random.choice([e for e in actors if e.sub_layer is SubLayer.ACTOR]))
        party.run()
        for guest in party.guests:
            region = guest.player.region
            heroes = [each.hero.tile for each in party.guests if each.player.region is region]
            oracle = Oracle(region.ground.plan, guest.hero.tile, heroes)
            check_nothing_hidden_was_sent(guest, oracle)
            check_replica_is_true(guest, oracle)


@pytest.mark.parametrize("seed", range(4))
def test_players_are_sent_nothing_hidden_and_their_replicas_stay_true(seed):
    play(seed, ticks=80)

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
from tileglide_protocol.wire import fast, reference
from tileglide_protocol.wire.codec import decode_sections
from tileglide_protocol.wire.message_layout import SECTION_TAGS, SECTIONS
from tileglide_server import Kind
from tileglide_server.interest import audience
from tileglide_server.interest.areas import area_of, areas_of
from tileglide_server.interest.census import NOT_PLAIN, Census
from tileglide_server.interest.records import KNOWN, ORIGIN_SEEN, SEEN, tell
from tileglide_server.interest.runs import run_ends, run_starts


@given(st.lists(st.integers(0, 3)).map(sorted))
def test_runs_start_and_end_where_the_value_changes(values):
    starts = run_starts(np.array(values, np.int64))

    runs = [values[a:b] for a, b in zip(starts, run_ends(starts, len(values)), strict=True)]

    assert runs == [[value] * count for value, count in Counter(values).items()]


@given(st.lists(arrays(np.bool_, (5, 9)).filter(np.any), min_size=1, max_size=4))
def test_areas_made_together_are_those_made_one_by_one(masks):
    sets, rows, columns = np.nonzero(masks)
    starts = np.searchsorted(sets, range(len(masks)))

    together = areas_of(columns - 3, rows - 2, starts, depth=1)

    assert together == [fast.write_area(area_of(mask, left=-3, top=-2, depth=1)) for mask in masks]


def play(seed):
    random = Random(seed)
    party = Party(random_world(random), seed=seed)
    guests = [party.join(f"guest {number}") for number in range(3)]
    party.server.spawn(Kind("ghost", vanishes=True), guests[0].hero.tile)
    for _ in range(80):
        random.choice(guests).hold(random_flags(random))
        party.run()
    return guests


@pytest.mark.parametrize("seed", range(3))
def test_the_census_says_what_tell_says_of_any_plain_entity(seed, monkeypatch):
    covered = Counter()

    def checked(entities, tick):
        census = Census(entities, tick)
        rows = np.arange(len(census.ids))

        def told(glimpse):
            return [tell(each, entities[each], glimpse, tick)[0] for each in census.ids.tolist()]

        assert census.steps(rows[census.stepped]) == b"".join(told(KNOWN | SEEN))
        assert list(census.clears(rows)) == told(KNOWN)
        assert list(census.appears(rows, np.zeros(len(rows), np.bool_))) == told(SEEN)
        gliding = census.origins_of(census.ids) >= 0
        assert list(census.appears(rows, gliding)) == told(SEEN | ORIGIN_SEEN)
        covered.update(stepped=census.stepped.sum(), stood=(~census.stepped).sum())
        return census

    monkeypatch.setattr(audience, "Census", checked)
    play(seed)

    assert min(covered["stepped"], covered["stood"]) > 50


@pytest.mark.parametrize("seed", range(6))
def test_viewers_are_told_the_same_when_no_entity_counts_as_plain(seed, monkeypatch):
    def records(guests):
        return [[Counter(c.snapshot.entities) for c in guest.commits] for guest in guests]

    def nobody_plain(entities, tick):
        census = Census({}, tick)
        census.entities = entities
        census.others = [each for each in entities.values() if not each.invisible]
        assert (census.rows_of(np.array([*entities])) == NOT_PLAIN).all()
        return census

    usual = records(play(seed))
    monkeypatch.setattr(audience, "Census", nobody_plain)

    assert records(play(seed)) == usual


@pytest.mark.parametrize("seed", range(3))
def test_a_tiles_section_is_the_bytes_that_its_layout_builds(seed):
    maps = [data for guest in play(seed) for data in guest.messages[2:]]
    sections = [each for data in maps for each in fast.read_sections(data[fast.MAP_START_BYTES :])]
    tiles = [each for each in sections if each.tag == SECTION_TAGS["tiles"]]

    for section in tiles:
        patches = decode_sections(fast.write_section(*section))[0]["tiles"]
        assert reference.build(SECTIONS["tiles"], patches) == section.content
    assert tiles

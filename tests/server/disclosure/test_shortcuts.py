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
from tileglide_server import Kind
from tileglide_server.disclosure import shortcuts, sightings
from tileglide_server.disclosure.areas import area_of, areas_of
from tileglide_server.disclosure.records import tell


@given(st.lists(arrays(np.bool_, (5, 9)).filter(np.any), min_size=1, max_size=4))
def test_areas_made_together_are_those_made_one_by_one(masks):
    sets, rows, columns = np.nonzero(masks)
    starts = np.searchsorted(sets, range(len(masks)))

    together = areas_of(columns - 3, rows - 2, starts, depth=1)

    assert together == [area_of(mask, left=-3, top=-2, depth=1) for mask in masks]


@pytest.mark.parametrize("seed", range(3))
def test_a_shortcut_says_what_tell_says_of_any_entity(seed, monkeypatch):
    covered = Counter()

    def checked(ids, entities, glimpse, tick):
        everybody = [*entities, 999_999]
        for any_glimpse, shortcut in shortcuts.SHORTCUTS.items():
            found = [entities.get(each) for each in everybody]
            covered[any_glimpse] += sum(map(bool, shortcut(found, tick)))
            told = shortcuts.tell_all(everybody, entities, any_glimpse, tick)
            expected = [tell(each, entities.get(each), any_glimpse, tick) for each in everybody]
            assert list(zip(*told, strict=True)) == expected
        return shortcuts.tell_all(ids, entities, glimpse, tick)

    monkeypatch.setattr(sightings, "tell_all", checked)
    random = Random(seed)
    party = Party(random_world(random), seed=seed)
    guests = [party.join(f"guest {number}") for number in range(3)]
    party.server.spawn(Kind("ghost", vanishes=True), guests[0].hero.tile)
    for _ in range(80):
        random.choice(guests).hold(random_flags(random))
        party.run()

    assert min(covered[glimpse] for glimpse in shortcuts.SHORTCUTS) > 50

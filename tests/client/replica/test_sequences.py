from collections import deque
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.strategies import mutations, near_misses
from tests.support.wire_fixtures import cases, meaning, messages, session
from tileglide_client.connection import Connection, RefusedError
from tileglide_client.replica import Entity
from tileglide_protocol import ProtocolError
from tileglide_protocol.json_form import to_json
from tileglide_protocol.messages import Login

SEQUENCES = cases("sequences")
ACCEPTED = [case for case in SEQUENCES if meaning(case)["error"] is None]
NOTHING_SHOWN = {
    "game": {"title": "", "features": 0, "actions": [], "sounds": [], "footsteps": []},
    "panels": [],
    "view": {"light": [255, 255, 255, 255], "volume": 255, "fade_ms": 0},
    "chat": [],
    "players": {"total": 0, "players": []},
}


def cell_state(tile, cell):
    state = {"tile": list(tile), **cell._asdict(), "sprites": list(map(list, cell.sprites))}
    return {key: value for key, value in state.items() if key != "edges" or value}


def state_of(replica):
    """In the form that protocol/fixtures/README.md gives."""
    sections = {"place": replica.place, "stride": replica.stride, "hero": replica.hero_state}
    sections |= {name: getattr(replica, name) for name in ("game", "view", "players")}
    return {
        "tick": replica.header and replica.tick,
        **{name: value and to_json(value, type(value)) for name, value in sections.items()},
        "cells": [cell_state(*each) for each in sorted(replica.cells.items())],
        "chat": [line._asdict() for line in replica.chat],
        "panels": [to_json(panel, type(panel)) for panel in replica.panels.values()],
        "sight": sorted(map(list, replica.sight)),
        "entities": [to_json(entity, Entity) for _, entity in sorted(replica.entities.items())],
    }


def expected_state(case):
    after = meaning(case)["after"]
    return (expected_state(f"sequences/{after}") if after else NOTHING_SHOWN) | meaning(case)[
        "state"
    ]


def having_received(earlier):
    connection = Connection(Login("ada"))
    for data in earlier:
        connection.receive(data)
    return connection


def check_all_or_nothing(earlier, data):
    """Returns whether the message was refused."""
    connection = having_received(earlier)
    replica = connection.replica
    before = {k: v.copy() if isinstance(v, dict | deque) else v for k, v in vars(replica).items()}
    try:
        commit = connection.receive(data)
    except (ProtocolError, RefusedError):
        assert vars(replica) == before
        return True
    if commit is None:
        assert vars(replica) == before
        return False
    assert [each for each in replica.entities.values() if each.is_hero] == [replica.hero]
    assert replica.hero.tile == replica.header.player
    places = [*replica.cells, *replica.sight, *(each.tile for each in replica.entities.values())]
    assert all(replica.manifest.bounds.holds(x, y) for x, y, _ in places)
    assert before["header"] is None or replica.tick >= before["tick"]
    return False


@pytest.mark.parametrize("case", SEQUENCES)
def test_a_sequence_leaves_the_state_that_its_fixture_gives(case):
    *earlier, last = session(case)
    connection = having_received(earlier)
    before = deepcopy(vars(connection.replica))

    if field := meaning(case)["error"]:
        with pytest.raises(ProtocolError) as caught:
            connection.receive(last)
        assert caught.value.field == field
        assert vars(connection.replica) == before
    else:
        connection.receive(last)

    assert state_of(connection.replica) == expected_state(case)


@pytest.mark.parametrize("name", ["climb_to_another_depth", "teleport"])
def test_every_near_miss_of_a_map_is_applied_whole_or_not_at_all(name):
    opening, [last] = messages("sequences/opening"), messages(f"sequences/{name}")

    refusals = [check_all_or_nothing(opening, data) for data in near_misses(last)]

    assert set(refusals) == {True, False}


@settings(max_examples=200)
@given(st.sampled_from(ACCEPTED), st.data())
def test_any_mutation_is_applied_whole_or_not_at_all(case, data):
    *earlier, last = session(case)

    check_all_or_nothing(earlier, data.draw(mutations(last)))

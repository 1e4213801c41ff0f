"""A warp lands where it says, or the report says why it may not."""

import pytest

from tests.support.maps import floor, layer, objects, props, thing, write_map
from tileglide_protocol.grid import Tile
from tileglide_server.maps import inspect_map
from tileglide_server.world.plan import Spot

LADDER, START = Spot(1, Tile(3, 2)), Spot(1, Tile(1, 1))


@pytest.fixture
def follow(load, path):
    """Where a warp lands, and the report. The cave has a wall at (0, 0) and (0, 1)."""
    marks = objects("", thing(1, 1, type="start"), thing(3, 2, name="Ladder"))
    write_map(path.parent / "cave.tmx", floor(), layer("Collision", "1... 1... ...."), marks)

    def landing_and_report(properties, **fields):
        warp = thing(0, 0, **{"type": "Teleport", "properties": props(**properties)} | fields)
        world = load(floor(), objects("", warp))
        return world.regions[0].warps.get(Tile(0, 0)), inspect_map(path)

    return landing_and_report


@pytest.mark.parametrize(
    "properties",
    [
        {"map": "cave.tmj", "x": 3, "y": 2},
        {"Map": "cave", "X": "3", "Y": 2.5, "key": "brass", "index": 7},
        {"scene": "cave", "spawnX": 3, "spawnY": 2},
        {"destination": "cave", "position": "(3, 2)"},
        {"map": "cave", "to": "3,2"},
        {"map": "cave", "target": "ladder"},
        {"exitUrl": "cave.tmx#ladder"},
    ],
)
def test_a_warp_that_is_understood_lands_without_remark(follow, properties):
    landing, report = follow(properties)

    assert landing == LADDER
    assert report.guessed + report.ignored + report.warnings == ()


@pytest.mark.parametrize(
    ("properties", "spot", "guess"),
    [
        ({"map": "cave"}, START, "it gives no position"),
        ({"map": "cave", "x": 48, "y": 32}, LADDER, "read as pixels"),
        ({"map": "cave", "x": 0, "y": 0}, Spot(1, Tile(1, 0)), "the nearest walkable tile"),
        ({"x": 3, "y": 2}, LADDER, "the one that it is named after"),
    ],
)
def test_a_landing_that_is_a_guess_is_reported(follow, properties, spot, guess):
    landing, report = follow(properties, name="Cave")

    assert landing == spot
    assert guess in report.guessed[0]


@pytest.mark.parametrize(
    ("properties", "spot", "warning"),
    [
        ({"map": "cave", "x": 0}, START, '"x" may say where it leads'),
        ({"map": "cave", "endX": 3, "endY": 2}, START, '"endx", "endy" may say'),
        ({"map": "cave", "dest_x": "left", "dest_y": 2}, START, '"destx", "desty" may say'),
        ({"level": "cave", "x": 3, "y": 2}, Spot(0, Tile(3, 2)), '"level" may say'),
        ({"map": "cave", "spawn": "rope"}, START, '"cave.tmx" has nothing called "rope"'),
        ({"map": "cave", "x": 900, "y": 900}, START, "nobody can stand where it leads"),
    ],
)
def test_a_destination_that_is_not_understood_is_a_warning(follow, properties, spot, warning):
    landing, report = follow(properties, name="Hatch")

    assert landing == spot
    assert warning in report.warnings[0]


@pytest.mark.parametrize("kind", ["warp", "door"])
def test_a_warp_that_leads_nowhere_names_what_was_not_understood(follow, kind):
    landing, report = follow({"world": "cave"}, type=kind)

    assert landing is None
    assert '"world" may say where it leads' in report.ignored[0]

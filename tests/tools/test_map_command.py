"""`tileglide map` says what it found and what it ignored, and why."""

import json

import pytest
from PIL import Image

from tests.support.command import refusal, succeeds
from tests.support.maps import floor, layer, objects, props, thing, tile, tileset, write_map


def run(*arguments):
    return succeeds("map", *arguments)


@pytest.fixture
def town(tmp_path):
    events = objects(
        "Events",
        thing(3, 2, type="start", name="Gate"),
        thing(3, 0, type="warp", name="Inn", properties=props(dest_map="inn")),
        thing(2, 2, type="chest"),
    )
    layers = floor(), layer("Hedge", ".... 2... ...."), layer("Collision", "11.. .... ...."), events
    return write_map(tmp_path / "town.tmx", *layers)


def test_json_has_the_shape_the_counts_and_the_start(town):
    expected = {"orientation": "orthogonal", "width": 4, "height": 3, "blocked": 2, "warps": 1}

    assert json.loads(run(town, "--json")).items() >= (expected | {"spawn": [3, 2]}).items()


def test_the_report_gives_each_guess_with_its_reason(town):
    lines = [" ".join(line.split()) for line in run(town).splitlines()]

    assert lines[:4] == [
        "town: orthogonal, 4×3 tiles of 16×16 px",
        "Tiles 10 walkable, 2 blocked",
        'Start (3, 2): object "Gate"',
        "Warps 1 found, 0 followed",
    ]
    assert {
        "Collision tiles collision (its name says so)",
        'warps: object "Inn" at (3, 0)',
        'class "chest": no meaning is known for such objects',
        'map "inn": not there, so warps to it do nothing',
    } <= set(lines)


def test_options_change_the_report(town):
    report = json.loads(run(town, "--json", "--solid", "hedge", "--start", "2,1"))

    assert (report["blocked"], report["spawn"]) == (3, [2, 1])


def test_a_map_with_nothing_to_stand_on_is_still_described(tmp_path):
    path = write_map(tmp_path / "bare.tmj", objects("Things"))

    assert json.loads(run(path, "--json"))["spawn"] is None
    assert "nothing to stand on: it has no tile layers" in run(path)


def test_a_map_where_nothing_blocks_suggests_the_option(tmp_path):
    assert "--solid LAYER" in run(write_map(tmp_path / "open.tmj", floor()))


def test_an_option_makes_a_layer_the_only_walkable_ground(town):
    report = json.loads(run(town, "--json", "--walkable", "hedge"))

    assert (report["walkable"], report["spawn"]) == (1, [0, 1])


def test_a_map_of_walls_alone_says_where_its_floor_came_from(tmp_path):
    output = run(write_map(tmp_path / "maze.tmj", layer("Walls", "11 1.")))

    assert "Guessed\n  the floor: the map has only walls, so the empty ground is walkable" in output
    assert "--solid" not in output


@pytest.mark.parametrize(
    ("layers", "line"),
    [
        (
            [floor(2, 1), layer("Walls", ".2")],
            "ground (flat tiles that do not block are walked over)",
        ),
        (
            [floor(2, 1), layer("Walls", ".2"), layer("Collision", ".1")],
            'upright (it is called "Walls")',
        ),
        ([floor(2, 1), layer("Roof", ".3")], "ground (a tile's property says so)"),
        ([floor(2, 1), layer("Stuff", ".2")], "ground (its tiles lie flat)"),
        (
            [objects("Trees", thing(0, 1, gid=1)), floor()],
            "ground (it lies below every tile layer)",
        ),
    ],
)
def test_a_layers_stance_comes_with_the_reason_that_decided_it(tmp_path, layers, line):
    sheet = tileset(tile(2, stance="ground"))

    assert line in run(write_map(tmp_path / "map.tmj", *layers, tilesets=[sheet]))


def test_a_maps_own_text_cannot_steer_the_terminal(tmp_path):
    sly = "a\x1b]0;b\x07\rc"
    things = objects(sly, thing(0, 0, type=sly), thing(1, 1, type="start", name=sly))

    output = run(write_map(tmp_path / "sly.tmj", floor(), things, properties=props(name=sly)))

    assert all(line.isprintable() for line in output.split("\n"))
    assert output.startswith(r"a\x1b]0;b\x07\rc: orthogonal")


def test_the_picture_marks_what_blocks_the_warp_and_the_start(town, tmp_path):
    run(town, "--picture", tmp_path / "out.png")

    picture = Image.open(tmp_path / "out.png")

    def colour(x, y):
        return picture.getpixel((int(x * picture.width / 4), int(y * picture.width / 4)))

    assert colour(2.5, 1.5) == (0, 128, 0)  # the art
    assert colour(0.5, 0.5)[0] > 100  # blocked
    assert colour(3.01, 0.5) == (255, 60, 255)  # a warp to a map that is not there
    assert colour(3.5, 2.5) == (60, 255, 60)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sheet.png", "the map's own images"),
        ("town.tmx", "end in .png"),
        ("no/a.png", "cannot write"),
    ],
)
def test_a_picture_that_cannot_be_written_is_refused(town, name, cause):
    assert cause in refusal("map", town, "--picture", town.parent / name)


def test_a_games_map_is_reported_as_its_rules_read_it(town):
    (town.parent / "rules.py").write_text(
        "from tileglide_server.rules import Rules, placed\n"
        "class Town(Rules):\n"
        "    map = 'town.tmx'\n"
        "    @placed('chest')\n"
        "    def chest(self, spot): pass\n"
    )

    assert 'left to the game\'s rules: class "chest"' in run(town.parent)

"""What Tiled itself defines: projected shapes, inheritance, projects and worlds."""

import json

import pytest

from tests.support.maps import (
    floor,
    ground_plan,
    layer,
    objects,
    props,
    save,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Bounds, Tile
from tileglide_server.maps import MapError, inspect_map, load_world

BOX = {"objects": [thing(0, 0)]}
ISOMETRIC = {"orientation": "isometric", "tilewidth": 32}


def write_json(path, **record):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record))
    return path


def a_class(name, uses=("object", "tile", "layer"), **members):
    return {"name": name, "type": "class", "useAs": list(uses), "members": props(**members)}


@pytest.mark.parametrize(("x", "plan"), [(0, "... .#. ..."), (1, "... ..# ...")])
def test_shapes_on_an_isometric_tileset_lie_on_the_cell_at_the_foot_of_the_art(load, x, plan):
    post = {"id": 0, "objectgroup": {"objects": [thing(x, 0)]}}
    grid = {"orientation": "isometric", "width": 32, "height": 16}
    posts = tileset(post, firstgid=9, tilewidth=32, tileheight=32, grid=grid)

    world = load(floor(3, 3), layer("", "... .9. ..."), tilesets=[tileset(), posts], **ISOMETRIC)

    assert ground_plan(world) == plan


def test_a_capsule_has_straight_sides(load):
    world = load(floor(9, 4), objects("Collision", thing(0, 0, 9, 4, capsule=True)))

    assert ground_plan(world) == ".#######. ######### ######### .#######."


@pytest.mark.parametrize("own", [{"collides": False}, {"walkable": True}])
@pytest.mark.parametrize("shapes", [None, BOX])
def test_an_objects_property_beats_its_tiles(load, own, shapes):
    crates = tileset(tile(1, collides=True) | {"objectgroup": shapes})
    things = objects("", thing(0, 1, gid=2, properties=props(**own)), thing(1, 1, gid=2))

    assert ground_plan(load(floor(3, 1), things, tilesets=[crates])) == ".#."


def test_an_object_may_collide_though_its_tile_does_not(load):
    crates = tileset(tile(1, collides=False) | {"objectgroup": BOX})
    things = objects("", thing(0, 1, gid=2, properties=props(collides=True)), thing(1, 1, gid=2))

    assert ground_plan(load(floor(3, 1), things, tilesets=[crates])) == "#.."


@pytest.mark.parametrize("folder", ["game/maps", "game", "game/editor"])
def test_objects_tiles_and_layers_take_their_classes_defaults(tmp_path, folder):
    types = [a_class("Rock", collides=True), a_class("Moss", ["layer"], collides=True)]
    project = tmp_path / folder / "a.tiled-project"
    write_json(project, folders=["../maps", "."], propertyTypes=types)
    loose = thing(4, 0, type="Rock", properties=props(collides=False))
    path = write_map(
        tmp_path / "game/maps/a.tmx",
        layer("Ground", "211111"),
        layer("Stones", ".1....", **{"class": "Rock"}),
        objects("", thing(2, 0, type="Rock"), thing(3, 0, type="Moss"), loose),
        tilesets=[tileset({"id": 1, "type": "Rock"})],
    )

    world = load_world(path)

    assert ground_plan(world) == "###..."
    assert project.resolve() in world.files


def test_an_objects_own_class_replaces_its_tiles(load, tmp_path):
    types = [a_class("Rock", collides=True), a_class("Sign", text="Hello")]
    write_json(tmp_path / "a.tiled-project", propertyTypes=types)
    things = objects("", thing(0, 1, gid=2, type="Sign"), thing(1, 1, gid=2))

    world = load(floor(3, 1), things, tilesets=[tileset({"id": 1, "type": "Rock"})])

    assert ground_plan(world) == ".#."
    assert dict(world.regions[0].objects[0].properties) == {"text": "Hello"}


def test_a_property_of_a_class_type_has_all_its_members(tmp_path):
    write_json(tmp_path / "a.tiled-project", propertyTypes=[a_class("Loot", gold=1, gems=2)])
    loot = {"name": "loot", "type": "class", "propertytype": "Loot", "properties": props(gold=9)}
    path = write_map(tmp_path / "a.tmx", floor(), objects("", thing(0, 0, properties=[loot])))

    assert load_world(path).regions[0].objects[0].properties["loot"] == {"gold": 9, "gems": 2}


def test_the_older_file_of_object_types_is_read(load, tmp_path):
    (tmp_path / "objecttypes.xml").write_text(
        '<objecttypes><objecttype name="Rock">'
        '<property name="solid" type="bool" default="true"/></objecttype></objecttypes>'
    )

    assert ground_plan(load(floor(2, 1), objects("", thing(0, 0, type="Rock")))) == "#."


@pytest.mark.parametrize("name", ["a.tiled-project", "a.world"])
def test_a_broken_project_or_world_is_a_warning(load, tmp_path, name):
    (tmp_path / name).write_text("{")

    (warning,) = load(floor()).warnings

    assert name in warning
    assert "broken JSON" in warning


@pytest.mark.parametrize("folder", ["tilesets", "renamed"])
@pytest.mark.parametrize("home", ["C:\\Users\\me\\game", "/home/me", "../../../Users/me"])
def test_a_tileset_named_by_its_authors_path_is_found_next_door(tmp_path, home, folder):
    save(tmp_path / folder / "a.tsx", tileset(tile(1, collides=True), type="tileset"))
    entry = {"firstgid": 1, "source": f"{home}/tilesets/a.tsx"}

    path = write_map(tmp_path / "maps/a.tmx", layer("", "12"), tilesets=[entry])

    assert ground_plan(load_world(path)) == ".#"


def entry(name, x, y, width=64, height=48):
    return {"fileName": name, "x": x, "y": y, "width": width, "height": height}


def places(world):
    return {each.name: each.bounds[:2] for each in world.regions[0].maps}


@pytest.mark.parametrize("size", [{}, {"width": 0, "height": 0}])
def test_a_world_joins_the_maps_that_touch(tmp_path, size):
    spots = {"a": (160, 160), "b": (224, 144), "c": (288, 144), "far": (900, 0)}
    for name in spots:
        write_map(tmp_path / f"maps/{name}.tmx", floor())
    listed = [entry(f"maps/{name}.tmx", *spot) | size for name, spot in spots.items()]
    world = write_json(tmp_path / "all.world", type="world", maps=listed)

    expected = {"a": (0, 0), "b": (4, -1), "c": (8, -1)}
    assert places(load_world(tmp_path / "maps/a.tmx")) == places(load_world(world)) == expected


def test_a_worlds_pattern_places_maps_by_their_names(tmp_path):
    for name in ("m_0_0", "m_-1_0", "m_0_1"):
        write_map(tmp_path / f"{name}.tmx", floor())
    pattern = {"regexp": r"m_(-?\d+)_(\d+)\.tmx", "multiplierX": 64, "multiplierY": 48}
    write_json(tmp_path / "a.world", patterns=[pattern])

    world = load_world(tmp_path / "m_0_0.tmx")

    assert places(world) == {"m_0_0": (0, 0), "m_-1_0": (-4, 0), "m_0_1": (0, 3)}


def test_an_isometric_world_places_the_left_edge_of_each_map(tmp_path):
    path = write_map(tmp_path / "a.tmx", floor(4, 3), **ISOMETRIC)
    write_map(tmp_path / "b.tmx", floor(2, 2), **ISOMETRIC)
    write_json(tmp_path / "a.world", maps=[entry("a.tmx", 0, 0, 112, 56), entry("b.tmx", 80, 32)])

    assert load_world(path).regions[0].maps[1].bounds == Bounds(4, 0, 2, 2)


def test_maps_that_overlap_in_a_world_stay_apart_and_the_report_says_so(tmp_path):
    path, _ = (write_map(tmp_path / f"{name}.tmx", floor()) for name in "ab")
    write_json(tmp_path / "a.world", maps=[entry("a.tmx", 0, 0), entry("b.tmx", 32, 0)])

    report = inspect_map(path)

    assert (report.linked_maps, report.start) == ((), Tile(1, 1))
    assert "would overlap another map" in report.ignored[0]


def test_a_world_without_maps_is_refused(tmp_path):
    with pytest.raises(MapError, match="none of the maps that it names is there"):
        load_world(write_json(tmp_path / "a.world", maps=[entry("gone.tmx", 0, 0)]))

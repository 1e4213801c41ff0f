"""A map that cannot be played gets one line, with the file and the cause."""

import base64
import re
import tracemalloc
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.maps import (
    corners,
    floor,
    group,
    layer,
    objects,
    props,
    save,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Tile
from tileglide_server.maps import MapError, MapOptions, inspect_map, limits, load_world
from tileglide_server.maps.read.tile_data import zstd


@contextmanager
def refused(file, cause):
    with pytest.raises(MapError, match=cause) as caught:
        yield
    assert str(caught.value).startswith(f"{file}: ")
    assert str(caught.value).isprintable()


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def packed(content, compression, **fields):
    data = base64.b64encode(content).decode()
    return floor() | {"data": data, "encoding": "base64", "compression": compression, **fields}


@pytest.mark.parametrize("orientation", ["staggered", "hexagonal"])
def test_other_projections_are_refused(load, path, orientation):
    with refused(path, f'"{orientation}" maps are not supported'):
        load(floor(), orientation=orientation)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"\x89PNG\r\n", "neither XML nor a JSON object"),
        (b"<map>\n<layer>\n</map>", "broken XML: mismatched tag: line 3"),
        (b'{"width": 3,\n', "broken JSON: .* line 1"),
        (b'{"name": "my-package"}', "not a Tiled map"),
        (b"<tileset/>", 'it holds a "tileset"'),
        (b'<!DOCTYPE map [<!ENTITY a "aa">]><map>&a;</map>', "declares XML entities"),
        (b'<!DOCTYPE map [<!ENTITY a SYSTEM "sheet.png">]><map>&a;</map>', "declares XML entities"),
        pytest.param(b"<map>" + b"<group>" * 100_000, "nested too deeply", id="deep XML"),
        pytest.param(b'{"layers":' + b"[" * 100_000, "nested too deeply", id="deep JSON"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    (path := tmp_path / "map.tmx").write_bytes(content)

    with refused(path, cause):
        load_world(path)


@pytest.mark.parametrize(("name", "cause"), [("gone.tmx", "no such file"), ("", "a folder")])
def test_a_path_that_is_no_file_is_refused(tmp_path, name, cause):
    with refused(tmp_path / name, cause):
        load_world(tmp_path / name)


@pytest.mark.parametrize(
    ("ground", "fields", "cause"),
    [
        (layer("Lawn", "19"), {}, 'layer "Lawn": unknown tile ID 9'),
        (layer("Lawn", "1"), {"tilesets": []}, 'layer "Lawn": unknown tile ID 1'),
        (layer("a\x1b[2J\n", "9"), {}, None),
        (floor() | {"data": [1, 1]}, {}, "it has 2 tiles, but 4×3 needs 12"),
        (floor(1, 1) | {"data": [-1]}, {}, "its tile data holds"),
        (floor(1, 1) | {"data": [2**64 + 1]}, {}, "not a tile ID"),
        (floor() | {"data": "$", "encoding": "base64"}, {}, "not valid base64"),
        (packed(b"nonsense", "zlib"), {}, "its zlib data is damaged"),
        (packed(b"nonsense", "zstd"), {}, "its zstd data is damaged"),
        (packed(b"nonsense", "lzma"), {}, 'unknown compression "lzma"'),
        (floor(), {"tilewidth": 0}, "tilewidth is 0"),
        (floor(), {"width": "NaN"}, "not a usable number"),
        (floor(), {"tilesets": [{"source": "a.tsx"}]}, 'the tileset "a.tsx" is not there'),
    ],
)
def test_a_fault_in_a_map_is_named(load, path, ground, fields, cause):
    with refused(path, cause):
        load(ground, **fields)


def test_a_broken_tileset_is_the_file_named(load, tmp_path):
    (tmp_path / "a.tsx").write_text("<tileset")

    with refused(tmp_path / "a.tsx", "broken XML"):
        load(floor(), tilesets=[{"source": "a.tsx"}])


def test_a_cycle_of_templates_is_refused(load, tmp_path):
    for name, other in ("ab", "ba"):
        save(tmp_path / f"{name}.tx", {"type": "template", "object": {"template": f"{other}.tx"}})

    with refused(tmp_path / "b.tx", 'template cycle: "a.tx"'):
        load(floor(), objects("", {"template": "a.tx"}))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (MapOptions(solid_layers=("Wals",)), 'no layer called "Wals"; its layers are "Ground"'),
        (MapOptions(start="well"), 'no object or tile layer called "well"'),
        (MapOptions(start=Tile(4, 0)), r"runs from \(0, 0\) to \(3, 2\)"),
    ],
)
def test_an_option_that_fits_nothing_is_refused(load, path, options, cause):
    with refused(path, cause):
        load(floor(), options=options)


FAR_APART = [{"x": x, "y": 0, "width": 1, "height": 1, "data": [1]} for x in (0, 10**6)]
VAST = floor() | {"width": 4096, "height": 4096}
BOMBS = {
    "zlib": ([packed(zlib.compress(bytes(2**24), 1), "zlib")], "unpacks to more"),
    "zstd": ([packed(zstd.compress(bytes(2**24)), "zstd")], "unpacks to more"),
    "size": ([floor() | {"width": 10**6, "height": 10**6}], "4,096 a side"),
    "chunks": ([{"type": "tilelayer", "chunks": FAR_APART}], "4,096 a side"),
    "cells": ([VAST] * 4, "64,000,000 cells"),
}


@pytest.mark.parametrize(("layers", "cause"), BOMBS.values(), ids=BOMBS)
def test_a_small_file_that_would_unpack_large_is_refused_before_it_does(path, layers, cause):
    write_map(path, *layers)

    def attempt():
        with refused(path, cause):
            load_world(path)

    assert peak_bytes(attempt) < 2**20


def test_groups_nest_only_so_deep(load, path):
    nest = floor()
    for _ in range(64):
        nest = group("", nest)

    with refused(path, "nested too deeply: the limit is 64"):
        load(nest)


@pytest.mark.parametrize(
    "limit",
    [
        "read.nodes.MAX_FILE_BYTES",
        "read.tiled_map.MAX_MAP_LAYERS",
        "read.tiled_map.MAX_OBJECTS",
        "interpret.places.MAX_WARPS",
        "interpret.places.MAX_WARP_TILES",
        "assemble.single_map.MAX_SHAPE_TESTS",
        "interpret.sprites.MAX_SPRITES",
    ],
)
def test_each_count_has_a_limit(load, path, monkeypatch, limit):
    monkeypatch.setattr(f"tileglide_server.maps.{limit}", 1)

    with refused(path, "too large: over the limit"):
        load(layer("", "12"), objects("", thing(0, 0, type="warp"), thing(1, 0, type="warp")))


def test_the_corners_of_a_polygon_count_as_elements(load, path, monkeypatch):
    for module in ("nodes", "xml_form"):
        monkeypatch.setattr(f"tileglide_server.maps.read.{module}.MAX_ELEMENTS", 50)

    with refused(path, "50 elements"):
        load(floor(), objects("", thing(0, 0, polygon=corners(*[(0, 0)] * 50))))


def test_maps_past_the_limit_are_left_out_with_one_warning(load, tmp_path, monkeypatch):
    monkeypatch.setattr("tileglide_server.maps.assemble.links.MAX_MAPS", 2)
    for name in "abc":
        write_map(tmp_path / f"{name}.tmx", floor())
    warps = [thing(x, 0, properties=props(dest_map=name)) for x, name in enumerate("abc")]

    world = load(floor(), objects("", *warps))

    (warning,) = world.warnings
    assert len(world.regions) == 2
    assert warning.endswith('the limit is 2 maps, which leaves out "b.tmx", "c.tmx"')


@pytest.mark.parametrize(("kind", "limit"), [("monster", "MAX_SPAWNS"), ("lamp", "MAX_LAMPS")])
def test_monsters_and_lamps_past_the_limit_are_left_out(load, monkeypatch, kind, limit):
    monkeypatch.setattr(f"tileglide_server.maps.interpret.places.{limit}", 2)

    world = load(floor(), objects("", *[thing(0, 0, type=kind, properties=props(kind="wolf"))] * 4))

    (region,), (warning,) = world.regions, world.warnings
    assert len(region.spawns + region.lamps) == 2
    assert "object 3, object 4" in warning


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[3] / "docs/maps.md").read_text("utf-8")
    stated = set(re.findall(r"\d+(?:,\d{3})*", manual.partition("## Limits")[2]))
    values = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    values |= {name: value // 2**20 for name, value in values.items() if name.endswith("BYTES")}

    assert [name for name, value in values.items() if f"{value:,}" not in stated] == []


def test_memory_grows_in_proportion_to_a_maps_area(tmp_path):
    small, large = (write_map(tmp_path / f"{side}.tmx", floor(side, side)) for side in (100, 400))

    assert peak_bytes(lambda: load_world(large)) < 20 * peak_bytes(lambda: load_world(small))


def fields_of(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from fields_of(value[key])


ODD_VALUES = [None, True, -1, 0, 0.5, 2**32 - 1, 1e308, "", "\0", "\ud800", [], [[]], {}, {"a": 1}]


@given(st.data())
def test_any_field_of_any_type_gives_a_report_or_one_message(tmp_path_factory, data):
    sheet = tileset(tile(1, collides=True), {"id": 0, "objectgroup": {"objects": [thing(0, 0)]}})
    things = objects("", thing(1, 1, gid=2), thing(0, 0, type="warp", properties=props(to="a")))
    fields = {"tilesets": [sheet], "layers": [layer("Ground", "12 13"), things], "width": 2}
    parent, key = data.draw(st.sampled_from(list(fields_of(fields))))
    parent[key] = data.draw(st.sampled_from(ODD_VALUES))
    path = write_map(tmp_path_factory.getbasetemp() / "odd.tmj", **fields)

    try:
        text = "".join(inspect_map(path).ignored)
    except MapError as error:
        text = str(error)

    assert text.isprintable()

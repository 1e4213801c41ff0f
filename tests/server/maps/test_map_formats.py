"""Whatever Tiled writes, and however it is saved again, gives the same world."""

import base64
import codecs
import gzip
import struct
import unicodedata
import zlib

import pytest

from tests.support.maps import (
    FLIP_X,
    essence,
    floor,
    ground_plan,
    group,
    image_bytes,
    layer,
    objects,
    props,
    save,
    sprites_at,
    thing,
    tile,
    tileset,
    write_map,
)
from tileglide_protocol.grid import Bounds, Projection, Tile
from tileglide_protocol.manifest import Colour, Rect
from tileglide_server.maps import MapError, load_world
from tileglide_server.maps.read.tile_data import zstd

CELLS = layer("Ground", [[1, 2, 0], [8, 3 | FLIP_X, 1]])
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


@pytest.mark.parametrize("compression", PACKERS)
def test_base64_in_any_compression_reads_as_csv_does(load, compression):
    packed = base64.b64encode(PACKERS[compression](struct.pack("<6I", *CELLS["data"]))).decode()
    encoded = CELLS | {"data": f"\n   {packed}\n", "encoding": "base64", "compression": compression}

    world = load(encoded)

    assert ground_plan(world) == ".._ ..."
    assert essence(world) == essence(load(CELLS))


def test_the_oldest_xml_needs_no_newer_attribute(tmp_path):
    (tmp_path / "sheet.png").write_bytes(image_bytes())
    (tmp_path / "old.tmx").write_text("""<?xml version="1.0"?>
        <!DOCTYPE map SYSTEM "map.dtd">
        <map orientation="orthogonal" width="3" height="1" tilewidth="16" tileheight="16">
         <tileset firstgid="1" tilewidth="16" tileheight="16"><image source="sheet.png"/></tileset>
         <layer><data><tile gid="6"/><tile/><tile gid="1"/></data></layer>
         <objectgroup><object type="start" x="32"/></objectgroup>
        </map>""")

    world = load_world(tmp_path / "old.tmx")

    assert ground_plan(world) == "._."
    assert sprites_at(world, 0, 0)[0].source == Rect(16, 16, 16, 16)
    assert world.start.tile == Tile(2, 0)


def test_old_json_keeps_its_properties_in_objects(tmp_path):
    old = tileset(tiles={}, tileproperties={"1": {"collides": "true"}})
    path = write_map(
        tmp_path / "a.json", layer("", "121"), tilesets=[old], properties={"name": "Old"}
    )

    world = load_world(path)

    assert (ground_plan(world), world.regions[0].maps[0].name) == (".#.", "Old")


def test_the_content_decides_the_format_and_not_the_suffix(tmp_path):
    path = write_map(tmp_path / "a.tmx", floor(2, 1)).rename(tmp_path / "a.json")

    assert ground_plan(load_world(path)) == ".."


def test_a_layers_type_may_be_in_any_case_and_an_unknown_one_is_a_warning(tmp_path):
    layers = floor(2, 1) | {"type": "TileLayer"}, {"type": "sound", "name": "Wind"}

    world = load_world(write_map(tmp_path / "a.tmj", *layers))

    (warning,) = world.warnings
    assert ground_plan(world) == ".."
    assert 'layer "Wind": left out' in warning


def test_a_map_keeps_its_own_projection_tile_size_and_background(load):
    world = load(floor(), orientation="isometric", tilewidth=64, backgroundcolor="#102030")

    manifest = world.regions[0].manifest
    assert manifest.projection is Projection.ISOMETRIC
    assert (manifest.tile_width, manifest.tile_height) == (64, 16)
    assert manifest.background == Colour(0x10, 0x20, 0x30)


@pytest.mark.parametrize("suffix", ["tsx", "tsj"])
def test_an_external_tileset_finds_its_image_from_its_own_folder(load, tmp_path, suffix):
    own = image_bytes(colour="red")
    save(tmp_path / f"sets/a.{suffix}", tileset(tile(1, collides=True), type="tileset"))
    (tmp_path / "sets/sheet.png").write_bytes(own)

    world = load(layer("", [[11, 12]]), tilesets=[{"firstgid": 11, "source": f"sets/a.{suffix}"}])

    assert (ground_plan(world), list(world.images.values())) == (".#", [own])


def test_a_lost_tileset_that_no_tile_uses_does_no_harm(load):
    world = load(floor(2, 1), tilesets=[tileset(), {"firstgid": 9, "source": "gone.tsx"}])

    assert (ground_plan(world), world.warnings) == ("..", ())


def test_an_infinite_map_keeps_negative_coordinates_and_sheds_its_padding(load):
    chunks = [
        {"x": -4, "y": -2, "width": 4, "height": 2, "data": [0, 0, 0, 0, 0, 0, 1, 2]},
        {"x": 0, "y": 0, "width": 4, "height": 2, "data": [3, 0, 0, 0, 0, 0, 0, 0]},
    ]
    ground = {"type": "tilelayer", "name": "Ground", "chunks": chunks}

    world = load(ground, objects("", thing(-2, -1, type="start")), infinite=True)

    assert world.regions[0].manifest.bounds == Bounds(-2, -1, 3, 2)
    assert ground_plan(world) == ".._ __."
    assert world.start.tile == Tile(-2, -1)


def test_groups_pass_on_their_offset_opacity_tint_and_visibility(load):
    inner = layer("a", "2", offsetx=1, opacity=0.5)
    outer = group("b", inner, offsetx=2, offsety=3, opacity=0.5, tintcolor="#ff0000")

    world = load(floor(1, 1), outer, group("c", layer("d", "3"), visible=False))

    _, shifted = sprites_at(world, 0, 0)
    assert (shifted.target, shifted.tint) == (Rect(-5, -5, 16, 16), Colour(255, 0, 0, 64))


@pytest.mark.parametrize("suffix", ["tx", "tj"])
def test_an_object_overrides_only_some_of_its_template(load, tmp_path, suffix):
    wolf = {"type": "monster", "name": "Fang", "properties": props(kind="wolf", speed=0.5)}
    save(tmp_path / f"wolf.{suffix}", {"type": "template", "object": wolf})
    slow = {"template": f"wolf.{suffix}", "x": 16, "y": 32, "properties": props(speed=0.25)}

    (spawn,) = load(floor(), objects("", slow)).regions[0].spawns

    assert spawn[:5] == ("wolf", Tile(1, 2), "Fang", (), 0.25)


def test_a_template_numbers_its_tiles_by_its_own_tileset(load, tmp_path):
    save(tmp_path / "a.tsx", tileset(type="tileset"))
    bush = {"tileset": {"firstgid": 50, "source": "a.tsx"}, "object": {"gid": 52}}
    save(tmp_path / "bush.tx", {"type": "template", **bush})

    world = load(floor(), objects("", {"template": "bush.tx", "x": 16, "y": 32}))

    assert sprites_at(world, 1, 1)[1].source == Rect(32, 0, 16, 16)


def write_project(folder, suffix, art="art", slash="/"):
    """A map, its tileset and its image, in two folders."""
    sheet = tileset(tile(1, collides=True), type="tileset", image=f"..{slash}{art}{slash}{art}.png")
    source = save(folder / art / f"{art}.ts{suffix[-1]}", sheet)
    (folder / art / f"{art}.png").write_bytes(image_bytes(colour="blue"))
    entry = {"firstgid": 1, "source": f"..{slash}{art}{slash}{source.name}"}
    marker = objects("", thing(0, 1, type="marker", name="café"))
    return write_map(folder / f"maps/{art}{suffix}", CELLS, marker, tilesets=[entry]), source


RESAVES = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("resave", RESAVES.values(), ids=RESAVES)
def test_another_text_encoding_gives_the_same_world(path, resave):
    files = write_project(path.parent, path.suffix)
    before = load_world(files[0])

    for file in files:
        file.write_bytes(resave(file.read_text("utf-8")))

    assert essence(load_world(files[0])) == essence(before)


def test_a_code_page_is_refused_with_the_cause(path):
    file, _ = write_project(path.parent, path.suffix)
    file.write_bytes(file.read_text("utf-8").encode("cp1252"))

    with pytest.raises(MapError, match=r"line \d+.* is not UTF-8: save the file as UTF-8"):
        load_world(file)


def test_xml_may_declare_a_code_page(tmp_path):
    file, _ = write_project(tmp_path, ".tmx")
    file.write_bytes(file.read_text("utf-8").replace("UTF-8", "windows-1252").encode("cp1252"))

    assert list(load_world(file).markers) == ["café"]


@pytest.mark.parametrize(("art", "slash"), [("art", "\\"), ("Forêt d'été 2", "/"), ("森 #1", "\\")])
def test_backslashes_spaces_and_accents_give_the_same_world(path, art, slash):
    plain, _ = write_project(path.parent / "plain", path.suffix)
    other, _ = write_project(path.parent / "my maps", path.suffix, art, slash)

    assert essence(load_world(other)) == essence(load_world(plain))


@pytest.mark.parametrize(
    "reference",
    ["ÉTÉ.PNG", unicodedata.normalize("NFD", "été.png"), "été"],
)
def test_an_image_is_found_as_its_authors_system_would_find_it(load, tmp_path, reference):
    (tmp_path / "été.png").write_bytes(own := image_bytes(colour="red"))

    world = load(floor(), tilesets=[tileset(image=reference)])

    assert (list(world.images.values()), world.warnings) == ([own], ())

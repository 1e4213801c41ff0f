"""Only the images that a map draws are served, and a bad one costs no more than a warning."""

import base64
import hashlib
import os

import pytest

from tests.support.maps import floor, image_bytes, layer, sprites_at, tileset, write_map
from tileglide_protocol.manifest import MISSING_IMAGE
from tileglide_server.maps import load_world
from tileglide_server.maps.read import images

PNG = image_bytes()
NOT_IMAGES = {
    "empty": b"",
    "text": b"password=swordfish\n",
    "text that starts like a bitmap": b"BMX riders and their addresses, one a line\n",
    "sound": b"RIFF\x24\0\0\0WAVEfmt " + bytes(32),
    "cut short": PNG[:-20],
    "line endings converted": PNG.replace(b"\r\n", b"\n"),
    "damaged": PNG[:50] + bytes([PNG[50] ^ 1]) + PNG[51:],
}


def test_only_drawn_images_are_served_each_by_its_hash(load, tmp_path):
    for name, colour in (("mask", "red"), ("unused", "blue")):
        (tmp_path / f"{name}.png").write_bytes(image_bytes(colour=colour))
    others = tileset(firstgid=9, image="mask.png"), tileset(firstgid=20, image="unused.png")

    world = load(floor(2, 1), layer("Collision", "9."), tilesets=[tileset(), *others])

    assert world.images == {hashlib.sha256(PNG).digest(): PNG}


@pytest.mark.parametrize("content", NOT_IMAGES.values(), ids=NOT_IMAGES)
def test_a_file_that_is_no_whole_image_is_never_served(load, tmp_path, content):
    (tmp_path / "bad.png").write_bytes(content)

    world = load(floor(), tilesets=[tileset(image="bad.png")])

    (warning,) = world.warnings
    assert world.images == {}
    assert '"bad.png" (not a whole PNG' in warning


def load_with_lost_image(root, map_file, image_file, content=PNG, marks=()):
    for name, written in ((image_file, content), *((mark, b"{}") for mark in marks)):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(written)
    lost = tileset(image="C:\\Users\\bob\\Pictures\\Untitled.png")
    return load_world(write_map(root / map_file, floor(), tilesets=[lost]))


@pytest.mark.parametrize(
    ("map_file", "image_file", "marks"),
    [
        ("game/a.tmx", "game/Untitled.png", ()),
        ("game/maps/a.tmx", "game/art/Untitled.png", ()),
        ("game/east/a.tmx", "game/Pictures/Untitled.png", ["game/rules.py"]),
        ("game/east/a.tmx", "game/art/Untitled.png", ["game/my.tiled-project"]),
    ],
)
def test_a_guess_within_the_project_is_used_and_reported(tmp_path, map_file, image_file, marks):
    world = load_with_lost_image(tmp_path, map_file, image_file, marks=marks)

    (warning,) = world.warnings
    assert list(world.images.values()) == [PNG]
    assert warning.endswith(
        f'Untitled.png": not there, so taken from {(tmp_path / image_file).parent}'
    )


@pytest.mark.parametrize(
    ("map_file", "image_file", "marks"),
    [
        ("games/one/a.tmx", "Pictures/Untitled.png", ()),
        ("games/one/a.tmx", "games/two/Untitled.png", ()),
        ("maps/a.tmx", "Pictures/Untitled.png", ()),
        ("a.tmx", "Pictures/Untitled.png", ()),
        ("Downloads/maps/a.tmx", "Downloads/scans/Untitled.png", ()),
        ("home/game/a.tmx", "home/Bilder/Untitled.png", ["home/old.tiled-project"]),
    ],
)
def test_a_guess_outside_the_project_is_never_served(
    tmp_path, monkeypatch, map_file, image_file, marks
):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))

    assert load_with_lost_image(tmp_path, map_file, image_file, marks=marks).images == {}


def test_a_guess_of_another_size_is_never_served(tmp_path):
    world = load_with_lost_image(tmp_path, "a.tmx", "Untitled.png", image_bytes(640, 480))

    assert world.images == {}
    assert "has another size, 640×480" in world.warnings[0]


def test_a_map_cannot_have_itself_served(load, path):
    assert load(floor(), tilesets=[tileset(image=path.name)]).images == {}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_opened(load, tmp_path):
    os.mkfifo(tmp_path / "pipe.png")

    assert load(floor(), tilesets=[tileset(image="pipe.png")]).images == {}


def test_missing_images_give_distinct_placeholders_and_one_warning(load):
    unsized = tileset(firstgid=9, image="b.png", imagewidth=None, imageheight=None)

    world = load(layer("", "129"), tilesets=[tileset(image="a.png"), unsized])

    (warning,) = world.warnings
    assert warning.endswith('placeholders stand in for "a.png" (not found), "b.png" (not found)')
    assert [image.sha256 for image in world.regions[0].manifest.images] == [MISSING_IMAGE]
    assert sprites_at(world, 0, 0) != sprites_at(world, 1, 0)


def test_a_tile_lost_when_its_image_shrank_is_a_placeholder(load, tmp_path):
    (tmp_path / "sheet.png").write_bytes(image_bytes(64, 16))

    (warning,) = load(layer("", "18")).warnings

    assert "smaller than its tileset says" in warning


def test_an_embedded_image_is_served(load):
    embedded = "data:image/png;base64," + base64.b64encode(PNG).decode()

    assert list(load(floor(), tilesets=[tileset(image=embedded)]).images.values()) == [PNG]


@pytest.mark.parametrize("limit", ["MAX_IMAGE_PIXELS", "MAX_IMAGE_BYTES", "MAX_TOTAL_IMAGE_BYTES"])
def test_an_image_over_a_limit_is_a_placeholder(load, monkeypatch, limit):
    monkeypatch.setattr(images, limit, 50)

    world = load(floor())

    assert (world.images, len(world.warnings)) == ({}, 1)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in ("PNG", "JPEG", "GIF", "BMP", "WEBP")),
        ("JPEG", {"progressive": True}),
        ("WEBP", {"lossless": True}),
        ("WEBP", {"xmp": b"<note/>"}),
    ],
)
def test_each_formats_header_gives_its_size(kind, settings):
    assert images.measure(image_bytes(300, 17, kind, **settings)) == (300, 17)

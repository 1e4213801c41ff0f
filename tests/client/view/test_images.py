import io
import struct
from dataclasses import replace
from hashlib import sha256

import PIL.Image
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.frames import (
    BACKGROUND,
    FIGURE_COLOURS,
    GRASS,
    HERO,
    PLANKS,
    TILE_COLOURS,
    WALL,
    Studio,
    actor,
    count,
    flat_art,
    hero,
    png,
    square,
)
from tileglide_client.assets import Assets
from tileglide_client.input.menu import Choice
from tileglide_client.view import View, sprites
from tileglide_client.view.cache import Cache
from tileglide_client.view.images import decode, excerpt
from tileglide_protocol import limits
from tileglide_protocol.grid import Projection
from tileglide_protocol.manifest import (
    CLEAR,
    AnimationFrame,
    Colour,
    Flip,
    Image,
    Rect,
    Sprite,
    Stance,
)

MANIFEST, SHEET = flat_art(Projection.ISOMETRIC)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def saved(form, **options):
    file = io.BytesIO()
    PIL.Image.new("RGB", (6, 4), RED).save(file, form, **options)
    return file.getvalue()


def patched(data, at, layout, *values):
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout) :]


def corners_of(colour_key=CLEAR, **sprite):
    """Draws a sprite of four colours on a tile, and reads them back row by row."""
    art = pygame.Surface((2, 2))
    for at, colour in zip(((0, 0), (1, 0), (0, 1), (1, 1)), (RED, GREEN, BLUE, WHITE), strict=True):
        art.set_at(at, colour)
    images = (*MANIFEST.images, Image(sha256(png(art)).digest(), colour_key))
    added = Sprite(1, Rect(0, 0, 2, 2), Rect(-4, -4, 8, 8), **sprite)
    studio = Studio(images=images, sprites=(*MANIFEST.sprites, added))
    studio.assets.add(png(art))
    studio.put([(0, 0)], GRASS, len(studio.manifest.sprites))
    surface, (x, y) = studio.show(), studio.pixel_of(0, 0)
    return [surface.get_at((x + dx, y + dy))[:3] for dy in (-3, 3) for dx in (-3, 3)]


@pytest.mark.parametrize(
    ("flip", "corners"),
    [
        (0, [RED, GREEN, BLUE, WHITE]),
        (Flip.HORIZONTAL, [GREEN, RED, WHITE, BLUE]),
        (Flip.VERTICAL, [BLUE, WHITE, RED, GREEN]),
        (Flip.DIAGONAL, [RED, BLUE, GREEN, WHITE]),
        (Flip.DIAGONAL | Flip.HORIZONTAL, [BLUE, RED, WHITE, GREEN]),
    ],
)
def test_a_tile_is_flipped_as_tiled_does_and_scaled_to_its_target(flip, corners):
    assert corners_of(flip=flip) == corners


def test_a_colour_key_is_transparent_and_a_tint_is_multiplied_in():
    corners = corners_of(Colour(*RED), tint=Colour(255, 0, 255))
    assert corners == [TILE_COLOURS[GRASS], (0, 0, 0), BLUE, (255, 0, 255)]


@pytest.mark.parametrize("number", [PLANKS, WALL])
def test_an_animated_tile_shows_the_frame_that_is_due(number):
    art = list(MANIFEST.sprites)
    art[number - 1] = replace(art[number - 1], frames=(AnimationFrame(GRASS, 100),))
    studio = Studio(sprites=tuple(art))
    studio.put([(0, 0)], GRASS, number)
    shown = [
        bool(count(studio.show(animated_sprites={number: due}), TILE_COLOURS[number]))
        for due in (number, GRASS, number)
    ]
    assert shown == [True, False, True]


def test_placeholders_stand_in_until_the_image_arrives():
    studio, assets = Studio(), Assets()
    studio.view = View(assets, 1)
    surface = studio.show(hero((0, 0)))
    assert not count(surface, TILE_COLOURS[GRASS]) and not count(surface, BACKGROUND)
    body, floor = (surface.get_at(studio.pixel_of(*at)) for at in ((0, 0, 0.4), (2, 0)))
    assert body != floor

    assets.add(SHEET)
    assert count(studio.show(hero((0, 0))), FIGURE_COLOURS[HERO])


def test_images_on_their_way_are_waited_for_but_not_for_long():
    studio, assets = Studio(), Assets()
    studio.view, assets.loading = View(assets, 1), True
    studio.show()
    assert studio.view.picture is None
    studio.now_us += 2_000_000
    studio.show()
    assert studio.view.picture is not None

    assets.add(SHEET)
    assets.loading = False
    assert count(studio.show(), TILE_COLOURS[GRASS])


def test_a_rectangle_outside_its_image_gives_a_placeholder_for_that_tile_alone():
    outside = replace(MANIFEST.sprites[0], source=Rect(390, 0, 32, 16))
    studio = Studio(sprites=(*MANIFEST.sprites, outside))
    studio.put([(0, 0)], len(studio.manifest.sprites))
    colour = studio.show().get_at(studio.pixel_of(0, 0))[:3]
    assert colour not in (BACKGROUND, TILE_COLOURS[GRASS])
    assert count(studio.surface, TILE_COLOURS[GRASS])


@pytest.mark.parametrize(
    "data",
    [*map(saved, ("PNG", "JPEG", "GIF", "BMP", "WEBP")), saved("WEBP", lossless=True)],
    ids=lambda data: data[:4].hex(),
)
def test_each_format_decodes_and_no_cut_of_it_raises(data):
    red, green, _, alpha = excerpt(decode(data), pygame.Rect(5, 3, 1, 1), CLEAR).get_at((0, 0))
    assert red > 240 and green < 16 and alpha == 255
    cuts = [decode(data[:length]) for length in range(len(data))]
    assert all(cut is None or cut.size == (6, 4) for cut in cuts)


@pytest.mark.parametrize(
    "data",
    [
        patched(saved("PNG"), 16, ">II", 60_000, 60_000),
        patched(saved("BMP"), 18, "<ii", 60_000, -60_000),
        patched(saved("JPEG"), saved("JPEG").index(b"\xff\xc0") + 5, ">HH", 60_000, 60_000),
        patched(saved("GIF"), saved("GIF").index(b",") + 5, "<HH", 60_000, 60_000),
        patched(saved("WEBP"), 26, "<HH", 16_000, 16_000),
        b'<svg xmlns="http://www.w3.org/2000/svg" width="60000" height="60000"/>',
        saved("TIFF"),
    ],
    ids=lambda data: data[:4].hex(),
)
def test_an_image_that_is_absurd_or_cannot_be_measured_never_reaches_a_decoder(data, monkeypatch):
    monkeypatch.setattr(pygame.image, "load", pytest.fail)
    assert decode(data) is None


def test_a_cache_keeps_to_its_bytes_and_keeps_what_is_in_use():
    made = []
    cache = Cache(lambda key: made.append(key) or key, abs, 100_000)
    for key in (*range(2000, 2400), 10**9):
        assert (cache[1], cache[key]) == (1, key) and cache.size <= 100_000
    assert made.count(1) == 1


def test_a_frame_prepares_no_more_art_than_its_budget(monkeypatch):
    monkeypatch.setattr(sprites, "_FRAME_BUDGET_BYTES", 8 * 2**20)
    large = Sprite(0, Rect(32, 0, 32, 16), Rect(-256, -256, 512, 512), Stance.UPRIGHT)
    studio = Studio(sprites=(*MANIFEST.sprites, *[large] * 200))
    for number, tile in enumerate(square(6), len(MANIFEST.sprites) + 1):
        studio.put([tile], number)
    studio.show()
    assert (
        2**20
        < sum(4 * art.width * art.height for art in studio.view.picture.scenery.surfaces)
        < 2**23
    )


def extremes(*values):
    return st.sampled_from(values)


@settings(max_examples=25)
@given(
    projection=extremes(*Projection),
    tile_width=extremes(1, 3, 31, 256, limits.MAX_TILE_PX),
    tile_height=extremes(1, 16, limits.MAX_TILE_PX),
    storey_px=extremes(0, 32, limits.MAX_SPRITE_PX),
    figure_scale=extremes(1, limits.MAX_FIGURE_SCALE),
    offset=extremes(-32_768, 0, 32_767),
    depth=extremes(limits.MIN_DEPTH, 0, limits.MAX_DEPTH),
    zoom=extremes(None, 1 / 16, 8),
)
def test_any_manifest_that_the_wire_allows_can_be_drawn(projection, offset, depth, zoom, **sizes):
    far = replace(MANIFEST.sprites[WALL - 1], target=Rect(offset, offset, 4096, 1))
    studio = Studio(projection, size=(480, 120), zoom=zoom, lawn=1, sprites=(far,) * 6, **sizes)
    studio.menu.switched_on |= {Choice.SERVER_TILES, Choice.REGION_MAP}
    frame = studio.frame(hero((0, 0, depth), (1, 0, depth), 0.5), actor((0, 1), health=0))
    assert studio.draw(frame, bare=False, pointer=(3, 3))


def test_a_new_zoom_decodes_no_image_again(monkeypatch):
    studio = Studio()
    studio.show()
    monkeypatch.delattr(pygame.image, "load")
    studio.view.zoom_by(1)
    assert count(studio.show(), FIGURE_COLOURS[HERO]) == 4 * 10 * 26

"""Small worlds in flat colours, so that a test can tell from a pixel what was drawn there."""

import io
import math
from dataclasses import replace
from functools import cache
from hashlib import sha256

import numpy as np
import pygame

from tileglide_client.assets import Assets
from tileglide_client.diagnostics import Diagnostics
from tileglide_client.input.menu import Menu
from tileglide_client.motion import RenderTime, Transform
from tileglide_client.presentation.frame import Actor, Frame, Identity, ShownView
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.view import Overlay, View
from tileglide_protocol.grid import Bounds, Cell, Direction, Projection, Terrain, Tile
from tileglide_protocol.look import Look
from tileglide_protocol.manifest import (
    CLEAR,
    Clip,
    ClipKind,
    Colour,
    FigureArt,
    Image,
    Manifest,
    Rect,
    Sprite,
    Stance,
)
from tileglide_protocol.messages import HeroState, Place

BACKGROUND = (10, 10, 10)
# Sprite numbers.
GRASS, PLANKS, WALL, ROOF, STEP, CANOPY = range(1, 7)
TILE_COLOURS = {
    GRASS: (0, 160, 0),
    PLANKS: (160, 120, 0),
    WALL: (128, 128, 128),
    ROOF: (200, 0, 0),
    STEP: (90, 60, 30),
    CANOPY: (0, 80, 80),
}
# FigureArt numbers. Each is a plain box whose feet reach two pixels beyond its foot point.
HERO, BLUE, PINK, GIANT = range(4)
FIGURE_COLOURS = {HERO: (255, 255, 0), BLUE: (0, 0, 255), PINK: (255, 0, 255), GIANT: (0, 255, 255)}
FIGURE_SIZES = {HERO: (10, 26), BLUE: (10, 26), PINK: (10, 26), GIANT: (36, 56)}

_RISES = {GRASS: 0, PLANKS: 0, WALL: 32, ROOF: 8, STEP: 8, CANOPY: 0}
_STANCES = {GRASS: Stance.GROUND, PLANKS: Stance.GROUND, CANOPY: Stance.OVERHEAD}


def png(surface):
    file = io.BytesIO()
    pygame.image.save(surface, file, "png")
    return file.getvalue()


@cache
def flat_art(projection):
    """A manifest with tiles of 32×16, and its one image."""
    sheet, sprites, figures = pygame.Surface((400, 64), pygame.SRCALPHA), [], []
    for number, rise in _RISES.items():
        for row in range(16):
            half = 16 if projection is Projection.ORTHOGONAL else 2 * min(row, 15 - row) + 1
            sheet.fill(TILE_COLOURS[number], (32 * number + 16 - half, row, 2 * half, rise + 1))
        source, target = Rect(32 * number, 0, 32, 16 + rise), Rect(-16, -8 - rise, 32, 16 + rise)
        sprites.append(Sprite(0, source, target, _STANCES.get(number, Stance.UPRIGHT)))
    for number, (width, height) in FIGURE_SIZES.items():
        cell = Rect(240 + 40 * number, 0, width, height)
        sheet.fill(FIGURE_COLOURS[number], cell)
        clips = (Clip(ClipKind.IDLE, cell, 1, 1),)
        figures.append(FigureArt("box", 0, width // 2, height - 2, height - 2, 4, CLEAR, clips))
    image = png(sheet)
    images, bounds = (Image(sha256(image).digest()),), Bounds(-500, -500, 1000, 1000)
    art = images, tuple(sprites), tuple(figures)
    return Manifest(projection, 32, 16, 32, 1, Colour(*BACKGROUND), bounds, *art), image


def actor(start, end=None, share=0.0, *, figure=BLUE, entity_id=None, **look):
    """Someone part of the way between two places, each (x, y[, depth[, height]])."""
    a, b = Transform(*start), Transform(*(end or start))
    x, y = a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share
    z = a.depth + a.height + (b.depth + b.height - a.depth - a.height) * share
    identity, tile = Identity(entity_id or figure + 1, 7), Tile(b.x, b.y, b.depth)
    appearance = Look(figure, **look), 0, Direction.EAST, ClipKind.IDLE, 0, 255
    return Actor(identity, x, y, z, a, b, tile, *appearance)


def hero(start, end=None, share=0.0, **look):
    return actor(start, end, share, figure=HERO, **look)


def square(radius, depth=0, around=(0, 0)):
    xs, ys = (range(middle - radius, middle + radius + 1) for middle in around)
    return [Tile(x, y, depth) for x in xs for y in ys]


def count(surface, colour):
    """How many pixels have exactly a colour."""
    return pygame.mask.from_threshold(surface, colour, (1, 1, 1, 255)).count()


def where(surface, colour):
    """The rectangle around the pixels of a colour, or None."""
    boxes = pygame.mask.from_threshold(surface, colour, (1, 1, 1, 255)).get_bounding_rects()
    return boxes[0].unionall(boxes) if boxes else None


def pixels(surface):
    return pygame.surfarray.array3d(surface).astype(np.int16)


def whole(figure):
    """The pixels of a figure that nothing hides."""
    return math.prod(FIGURE_SIZES[figure])


class Studio:
    """A lawn in plain sight, a view of it, and a clock that leaves no time for fades."""

    def __init__(self, projection=Projection.ISOMETRIC, *, size=(300, 200), zoom=1, lawn=14, **art):
        manifest, image = flat_art(projection)
        self.manifest = replace(manifest, **art)
        self.assets = Assets([image])
        self.scenery = Scenery(self.manifest)
        self.view, self.surface = View(self.assets, zoom), pygame.Surface(size)
        self.menu, self.diagnostics = Menu(), Diagnostics()
        self.now_us, self.frame_us = 0, 1_000_000
        self.put(square(lawn), GRASS)

    def put(self, tiles, *sprites, terrain=Terrain.FLOOR, **cell):
        """Discloses tiles."""
        cell = Cell(int(terrain), sprites=tuple(enumerate(sprites)), **cell)
        cells = {Tile(*tile): cell for tile in tiles}
        self.scenery.apply(cells, self.scenery.sight.union(cells))

    def wall(self, *tiles):
        self.put(tiles, GRASS, WALL, terrain=Terrain.FLOOR | Terrain.BLOCKED)

    def frame(self, *actors, **changes):
        """Of some actors. Unless the first is a hero, one stands well to the side."""
        if not actors or actors[0].look.figure != HERO:
            actors = (hero((2, -1)), *actors)
        self.now_us += self.frame_us
        place = Place("Lawn", self.manifest.bounds)
        world = self.manifest, place, self.scenery, {}, actors[0], actors
        view = ShownView(actors[0].x, actors[0].y, actors[0].z)
        frame = Frame(self.now_us, RenderTime(0), 0, *world, (), (), HeroState(), "", view)
        return replace(frame, **changes)

    def draw(self, frame, **overlay):
        overlay = Overlay(self.menu, self.diagnostics, **{"bare": True, **overlay})
        return self.view.draw(self.surface, frame, overlay)

    def show(self, *actors, **changes):
        """Draws some actors, and returns the surface."""
        self.draw(self.frame(*actors, **changes))
        return self.surface

    def visible(self, figure, *actors):
        """How many of a figure's pixels show among some actors."""
        return count(self.show(*actors), FIGURE_COLOURS[figure])

    def pixel_of(self, x, y, z=0):
        """Where a point was on screen in the last frame."""
        picture = self.view.picture
        across, down = picture.lens.pixel(x, y, z)
        return across + picture.camera.shift[0], down + picture.camera.shift[1]

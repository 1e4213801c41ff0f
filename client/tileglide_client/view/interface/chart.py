"""The minimap and the region map: a pixel for each tile seen, dimmed where it is remembered."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Color, Rect, Surface

from tileglide_client.presentation.frame import Frame
from tileglide_client.view import theme
from tileglide_client.view.fog import REMEMBERED
from tileglide_client.view.lens import Size
from tileglide_client.view.picture import Picture
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.grid import OFFSETS, Cell, Projection, Terrain, Tile
from tileglide_protocol.look import SubLayer, Tag
from tileglide_protocol.manifest import ClipKind

# The minimap's scale: a tile is about this many pixels wide.
_MINIMAP_TILE_PX = 6
_LARGEST_TILE_PX = 24
# A map may be this late without anybody noticing.
_LONGEST_WAIT_US = 250_000
# About a millisecond's work.
_COLUMNS_A_FRAME = 150
# More kinds of tile than a real map has.
_MOST_BLENDS = 8192
_WARP, _DOOR = int(Terrain.WARP), int(Terrain.DOOR)
_WARP_TONE = (200, 140, 255)
_REMEMBERED_ALPHA = round(255 * REMEMBERED)
_HERO, _FOE = int(Tag.HERO), int(Tag.FOE)
_SIDES = _HERO | _FOE
# By an actor's tags and whether it has fallen. The shapes differ too, for colour-blind players.
_DOTS = {
    (0, False): (theme.PAPER, "disc"),
    (_FOE, False): (theme.RED, "diamond"),
    (_SIDES, False): (theme.RED, "diamond"),
    (_HERO, True): (theme.ICE, "ring"),
    (_HERO, False): (theme.ICE, "disc"),
}


@dataclass(slots=True)
class _Drawn:
    checked_us: int  # when it was last known to be right
    edition: int
    state: object
    actors: object
    terrain: Surface
    surface: Surface


class Chart:
    """One region, in the colours of its own art."""

    def __init__(self, frame: Frame) -> None:
        self.scenery = frame.scenery
        self._bounds = Rect(frame.manifest.bounds)
        self._isometric = frame.manifest.projection is Projection.ISOMETRIC
        self._pixels = Surface(self._bounds.inflate(2, 2).size, pygame.SRCALPHA)  # a clear rim
        self._pixels.set_clip(Rect((1, 1), self._bounds.size))
        self._seen: Rect | None = None
        self._colours: dict[int, Color] = {}
        self._blends: dict[object, theme.Tone] = {}  # by a cell's sprites
        self._stacked: set[tuple[int, int]] = set()  # columns that look different by depth
        self._revision: int | None = None
        self._owed: set[tuple[int, int]] = set()  # columns that have changed
        self._edition = 0
        self._is_behind = False
        self._depth = frame.hero.destination.depth
        self._drawn: dict[bool, _Drawn] = {}

    @property
    def settled(self) -> bool:
        """Whether every change that it knows of is on it."""
        return not (self._owed or self._is_behind)

    def minimap(self, picture: Picture, size: Size, scale: float) -> Surface:
        """The tiles around the hero."""
        if kept := self._kept(picture, size, whole=False):
            return kept
        hero = picture.frame.hero.tile
        return self._view(picture, size, (hero.x, hero.y), _MINIMAP_TILE_PX * scale, whole=False)

    def region_map(self, picture: Picture, size: Size) -> Surface:
        """Every tile seen so far."""
        if kept := self._kept(picture, size, whole=True):
            return kept
        seen = (self._seen or self._bounds).inflate(4, 4)
        if self._isometric:
            tile_px = min(2 * size[0], 4 * size[1]) / (seen.width + seen.height)
        else:
            tile_px = min(size[0] / seen.width, size[1] / seen.height)
        return self._view(picture, size, seen.center, min(tile_px, _LARGEST_TILE_PX), whole=True)

    def _kept(self, picture: Picture, size: Size, *, whole: bool) -> Surface | None:
        """The last one drawn, if this frame has had enough to do and it is not too old."""
        drawn, edition = self._drawn.get(whole), self._edition
        is_recent = drawn and picture.frame.now_us - drawn.checked_us < _LONGEST_WAIT_US
        if drawn is None or drawn.surface.size != size or not (picture.smoothly and is_recent):
            self._follow(picture)
            return None
        if not picture.landscape.busy:
            self._follow(picture)
            if self._edition == edition:
                return None
        self._is_behind = drawn.edition != self._edition
        return drawn.surface

    def _view(
        self, picture: Picture, size: Size, centre: tuple[int, int], tile_px: float, *, whole: bool
    ) -> Surface:
        frame, self._is_behind = picture.frame, False
        actors = frame.tick, len(frame.actors), frame.hero.tile  # dots are on committed tiles
        state = size, centre, tile_px, self._edition
        drawn = self._drawn.get(whole)
        if drawn is None or drawn.state != state:
            terrain = self._terrain(size, centre, tile_px)
        elif drawn.actors == actors:
            drawn.checked_us = frame.now_us
            return drawn.surface
        else:
            terrain = drawn.terrain
        surface, radius = terrain.copy(), max(round(tile_px / 3), 2)
        marked = defaultdict(list)
        for actor in frame.actors:
            if actor.look.sub_layer is SubLayer.ACTOR and actor.identity != frame.hero.identity:
                marked[actor.look.tags & _SIDES, actor.look.pose is ClipKind.FALLEN].append(
                    actor.tile
                )
        marks = [(_dot(*_DOTS[kind], radius), marked[kind]) for kind in _DOTS]
        if not frame.hero_state.is_watching:
            marks.append((_dot(theme.GOLD, "disc", radius + 1), [frame.hero.tile]))
        for dot, tiles in marks:
            left, top = (size[0] - dot.width) / 2, (size[1] - dot.width) / 2
            offsets = [(x - centre[0], y - centre[1]) for x, y, _ in tiles]
            if self._isometric:
                points = [
                    (left + (x - y) * tile_px / 2, top + (x + y) * tile_px / 4) for x, y in offsets
                ]
            else:
                points = [(left + x * tile_px, top + y * tile_px) for x, y in offsets]
            surface.fblits(zip(repeat(dot), points))
        self._drawn[whole] = _Drawn(frame.now_us, self._edition, state, actors, terrain, surface)
        return surface

    def _terrain(self, size: Size, centre: tuple[int, int], tile_px: float) -> Surface:
        offsets = _offsets(size, tile_px, self._isometric)
        columns = offsets[0] + np.int32(centre[0] - self._bounds.x + 1)
        rows = offsets[1] + np.int32(centre[1] - self._bounds.y + 1)
        width, height = self._pixels.size
        at = rows.clip(0, height - 1) * np.int32(width) + columns.clip(0, width - 1)
        terrain = Surface(size, pygame.SRCALPHA)
        pygame.surfarray.pixels2d(terrain).T[:] = pygame.surfarray.pixels2d(self._pixels).T.take(at)
        return terrain

    def _follow(self, picture: Picture) -> None:
        scenery, depth = self.scenery, picture.frame.hero.destination.depth
        changed = None if self._revision is None else scenery.changed_since(self._revision)
        tiles: Iterable[Tile] = scenery.cells if changed is None else changed
        columns = set(self._stacked) if depth != self._depth else set()
        self._revision, self._depth = scenery.revision, depth
        self._owed |= columns.union(tile[:2] for tile in tiles)
        most = _COLUMNS_A_FRAME if picture.smoothly else len(self._owed)
        columns = {self._owed.pop() for _ in range(min(most, len(self._owed)))}
        if not columns:
            return
        self._edition += 1
        # The hero's own depth, or else what lies below it, or else a roof.
        depths = sorted(scenery.depths, key=lambda each: (each > depth, abs(each - depth)))
        for x, y in columns:
            self._chart_column(x, y, depths, picture.sprites)
        xs, ys = zip(*columns, strict=True)
        box = Rect(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
        self._seen = box.union(self._seen or box)

    def _chart_column(self, x: int, y: int, depths: list[int], sprites: Sprites) -> None:
        shown = None
        for depth in depths:
            cell = self.scenery.cells.get(tile := Tile(x, y, depth))
            if cell is None or not cell.sprites:
                continue
            if shown:
                self._stacked.add((x, y))
                return
            shown = self._colour_of(cell, sprites)
            alpha = 255 if tile in self.scenery.sight else _REMEMBERED_ALPHA
            self._pixels.set_at((x - self._bounds.x + 1, y - self._bounds.y + 1), (*shown, alpha))

    def _colour_of(self, cell: Cell, sprites: Sprites) -> theme.Tone:
        if cell.terrain & (_WARP | _DOOR):
            return _WARP_TONE if cell.terrain & _WARP else theme.GOLD
        if len(self._blends) > _MOST_BLENDS:
            self._blends.clear()
        if cell.sprites not in self._blends:
            self._blends[cell.sprites] = self._blend(cell, sprites)
        return self._blends[cell.sprites]

    def _blend(self, cell: Cell, sprites: Sprites) -> theme.Tone:
        colour = Color(theme.INK)
        for _, number in cell.sprites:
            if number not in self._colours:
                self._colours[number] = _mean_colour(sprites.cutout(number).surface)
            layer = self._colours[number]
            colour = colour.lerp(layer, layer.a / 255)
        return colour.r, colour.g, colour.b


@lru_cache(maxsize=2)
def _offsets(size: Size, tile_px: float, isometric: bool) -> NDArray[np.int32]:
    """The x and the y of the tile under each pixel, from the tile in the middle."""
    across, down = np.meshgrid(*(np.arange(side) - side / 2 + 0.5 for side in size))
    points = (2 * down + across, 2 * down - across) if isometric else (across, down)
    return np.asarray(np.floor(np.array(points) / tile_px + 0.5), np.int32)


@lru_cache(maxsize=16)
def _dot(tone: theme.Tone, shape: str, radius: int) -> Surface:
    reach = radius + 1 + (shape != "disc")
    dot = Surface((2 * reach + 1, 2 * reach + 1), pygame.SRCALPHA)
    for colour, size in ((theme.INK, reach), (tone, reach - 1)):
        if shape == "diamond":
            corners = [(reach + x * size, reach + y * size) for x, y in OFFSETS[::2]]
            pygame.draw.polygon(dot, colour, corners)
        else:
            is_hollow = shape == "ring" and colour is tone
            pygame.draw.circle(dot, colour, (reach, reach), size, is_hollow)
    return dot


def _mean_colour(surface: Surface) -> Color:
    """Its alpha is how much of a tile the art hides; half of its box is taken to hide it all."""
    if not surface.width or not surface.height:
        return Color(0, 0, 0, 0)
    colour = Color(pygame.transform.average_color(surface, consider_alpha=True))
    colour.a = min(2 * pygame.transform.average_color(surface)[3], 255)
    return colour

"""Which tiles an object covers.

A shape covers the tiles whose centres it holds. A fence or a post may hold none, so a shape is
first widened to at least one tile, and a line covers every tile that it passes through.
"""

import math
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds
from tileglide_protocol.manifest import Flip
from tileglide_server.maps.limits import Budget
from tileglide_server.maps.read.document import Point, Shape, TiledObject, Tileset
from tileglide_server.maps.read.geometry import Grid, overlap, tile_at, turned

_ELLIPSE_CORNERS = 32
# Tests just past each centre, so that an edge through one falls on the same side everywhere.
_NUDGE = 1e-6
_SAMPLES_PER_TILE = 4
# A line's samples, and the call to numpy for any edge, each cost about this many cell tests.
_TESTS_PER_SAMPLE = 20
_TESTS_PER_EDGE = 2000


class Outline(NamedTuple):
    """Corners in fractional tiles. One that is not closed is a line, or a point."""

    corners: list[Point]
    closed: bool


class Coverage(NamedTuple):
    """Tiles, as indices into an array that covers the map."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


def path_of(thing: TiledObject, grid: Grid, offset: Point) -> list[Point]:
    """An object's own points, or else its origin, in fractional tiles."""
    return _placed(list(thing.points) or [(0, 0)], thing, grid, offset)


def outline_of(thing: TiledObject, grid: Grid, offset: Point) -> Outline:
    """The outline of an object on a layer with that offset."""
    unit = (grid.height if grid.isometric else grid.width, grid.height)
    corners, closed = _local_outline(thing, unit)
    return Outline(_placed(corners, thing, grid, offset), closed)


def outline_on_tile(
    shape: TiledObject,
    tileset: Tileset,
    grid: Grid,
    art: Point,
    flip: int,
    box: tuple[Point, Point],
) -> Outline:
    """A shape from the collision editor, on art of size `art`. `box` is its corner and scale."""
    corner, scale = box
    unit = (grid.width / scale[0], grid.height / scale[1])
    local, closed = _local_outline(shape, (0, 0) if grid.isometric else unit)
    origin = shape.x, shape.y
    if tileset.isometric_cell:
        # Tiled projects the shape on one cell, which lies in the art's bottom left corner.
        cell = Grid(True, *tileset.isometric_cell)
        local = [cell.to_screen(*cell.from_saved(*point)) for point in local]
        x, y = cell.to_screen(*cell.from_saved(*origin))
        origin = x + cell.width / 2, y + art[1] - cell.height
    corners = []
    for point in local:
        x, y = turned(point, shape.rotation)
        x, y, (width, height) = x + origin[0], y + origin[1], art
        if flip & Flip.DIAGONAL:
            x, y, width, height = y, x, height, width
        x = width - x if flip & Flip.HORIZONTAL else x
        y = height - y if flip & Flip.VERTICAL else y
        corners.append(grid.from_screen(corner[0] + x * scale[0], corner[1] + y * scale[1]))
    return Outline(corners, closed)


def _local_outline(thing: TiledObject, least: Point) -> Outline:
    if thing.points:
        return Outline(list(thing.points), thing.shape is Shape.POLYGON)
    if thing.shape is Shape.POINT or not (thing.width or thing.height):
        return Outline([(0, 0)], False)
    x, y = thing.width / 2, thing.height / 2
    across, down = max(abs(x), least[0] / 2), max(abs(y), least[1] / 2)
    if thing.shape is Shape.CAPSULE:
        radius = min(across, down)
        ring = (turned((1, 0), 360 * (i + 0.5) / _ELLIPSE_CORNERS) for i in range(_ELLIPSE_CORNERS))
        return Outline(
            [
                (
                    x + math.copysign(across - radius, u) + radius * u,
                    y + math.copysign(down - radius, v) + radius * v,
                )
                for u, v in ring
            ],
            True,
        )
    if thing.shape is Shape.ELLIPSE:
        ring = (turned((1, 0), 360 * i / _ELLIPSE_CORNERS) for i in range(_ELLIPSE_CORNERS))
        return Outline([(x + across * u, y + down * v) for u, v in ring], True)
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return Outline([(x + across * u, y + down * v) for u, v in signs], True)


def _placed(points: list[Point], thing: TiledObject, grid: Grid, offset: Point) -> list[Point]:
    """Tiled turns an object on screen, after projecting it."""
    if not thing.rotation:
        dx, dy = grid.from_screen(*offset)
        saved = (grid.from_saved(thing.x + x, thing.y + y) for x, y in points)
        return [(x + dx, y + dy) for x, y in saved]
    left, top = grid.to_screen(*grid.from_saved(thing.x, thing.y))
    on_screen = (turned(grid.to_screen(*grid.from_saved(*p)), thing.rotation) for p in points)
    return [grid.from_screen(left + x + offset[0], top + y + offset[1]) for x, y in on_screen]


def middle_of(outline: Outline) -> Point:
    """The middle of the rectangle around an outline."""
    xs, ys = zip(*outline.corners, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def cover(outline: Outline, bounds: Bounds, tests: Budget, file: Path) -> Coverage:
    """The tiles of a map that an outline covers."""
    xs, ys = zip(*outline.corners, strict=True)
    (left, top), (right, bottom) = tile_at((min(xs), min(ys))), tile_at((max(xs), max(ys)))
    box = overlap(Bounds(left, top, right - left + 1, bottom - top + 1), bounds)
    tests.spend(len(xs) * (_TESTS_PER_EDGE + (box.width * box.height if box else 0)), file)
    if box is None:
        return Coverage(np.empty(0, np.intp), np.empty(0, np.intp))
    edges = list(pairwise(outline.corners + outline.corners[: outline.closed]))
    if outline.closed:
        covered = _inside(edges, box)
        if not covered.any() and max(right - left, bottom - top) <= 1:
            covered = _crossed([(middle_of(outline),) * 2], box, tests, file)
        elif not covered.any():
            covered = _crossed(edges, box, tests, file)
    else:
        covered = _crossed(edges or [(outline.corners[0],) * 2], box, tests, file)
    rows, columns = np.nonzero(covered)
    return Coverage(rows + (box.y - bounds.y), columns + (box.x - bounds.x))


def _inside(edges: list[tuple[Point, Point]], box: Bounds) -> NDArray[np.bool_]:
    """A centre is inside if a ray from it crosses an odd number of edges."""
    xs = np.arange(box.width) + (box.x + 0.5 + _NUDGE)
    ys = np.arange(box.height)[:, None] + (box.y + 0.5 + _NUDGE)
    inside = np.zeros((box.height, box.width), np.bool_)
    for (x0, y0), (x1, y1) in edges:
        if abs(y1 - y0) > _NUDGE**2:
            crossing = x0 + (ys - y0) * ((x1 - x0) / (y1 - y0))
            inside ^= ((y0 > ys) != (y1 > ys)) & (xs < crossing)
    return inside


def _crossed(
    edges: list[tuple[Point, Point]], box: Bounds, tests: Budget, file: Path
) -> NDArray[np.bool_]:
    crossed = np.zeros((box.height, box.width), np.bool_)
    for start, end in edges:
        samples = math.ceil(math.dist(start, end) * _SAMPLES_PER_TILE) + 1
        tests.spend(samples * _TESTS_PER_SAMPLE, file)
        # Sampling between the ends keeps a line that stops on a tile's edge out of that tile.
        along = (np.arange(samples) + 0.5) / samples
        columns = np.floor(start[0] + (end[0] - start[0]) * along + _NUDGE).astype(int) - box.x
        rows = np.floor(start[1] + (end[1] - start[1]) * along + _NUDGE).astype(int) - box.y
        within = (columns >= 0) & (columns < box.width) & (rows >= 0) & (rows < box.height)
        crossed[rows[within], columns[within]] = True
    return crossed

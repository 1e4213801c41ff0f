"""Makes a region's plan from a grid of characters, each of which stands for a tile of a map.

The sample tile is copied whole: its art on every layer, its blocking, and its lamp, door and
objects. So a generated map follows the same conventions as a drawn one, with no second notation.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from tileglide_protocol.grid import Bounds, Cell, Tile
from tileglide_protocol.steps import walkable
from tileglide_server.rules import checks
from tileglide_server.rules.tiles import as_tile
from tileglide_server.world.plan import MapPlan, RegionPlan

_Thing = TypeVar("_Thing")
Legend = Mapping[str, str | tuple[int, int]]
# The largest grid is made within a tick.
MAX_GRID_SIDE = 512


def stamped(
    source: RegionPlan, home: MapPlan, index: int, grid: Sequence[Sequence[str]], legend: Legend
) -> RegionPlan:
    """`home` is the map that holds the samples, and `index` is its region's number."""
    rows = _rows_of(grid, legend)
    marks = {mark: number for number, mark in enumerate(legend)}
    samples = [_sample(source, home, legend[mark]) for mark in marks]
    numbers = np.array([[marks[mark] for mark in row] for row in rows])
    left, top, _, _ = source.manifest.bounds
    xs, ys = (np.array(axis)[numbers] for axis in zip(*samples, strict=True))
    ys, xs = ys - top, xs - left
    if source.edges is not None and source.edges[:, ys, xs].any():
        raise ValueError("a grid cannot copy a tile that has a thin wall on or beside it")
    bounds = Bounds(0, 0, len(rows[0]), len(rows))

    def spread(
        things: Iterable[_Thing], tile_of: Callable[[_Thing], Tile]
    ) -> Iterator[tuple[Tile, _Thing]]:
        for thing in things:
            x, y, depth = tile_of(thing)
            if (x, y) in samples:
                for row, column in np.argwhere((xs == x - left) & (ys == y - top)).tolist():
                    yield Tile(column, row, depth), thing

    # An object with no class is only a label, such as one that the legend names.
    objects = spread((each for each in source.objects if each.kind), lambda each: each.tile)
    ways_out = (tile for tile, to in source.warps.items() if to.region != index)
    plan = replace(
        source,
        manifest=replace(source.manifest, bounds=bounds),
        terrain=np.ascontiguousarray(source.terrain[:, ys, xs]),
        heights=np.ascontiguousarray(source.heights[:, ys, xs]),
        layers=tuple({n: art[ys, xs] for n, art in depth.items()} for depth in source.layers),
        edges=None,
        lamps=tuple(it._replace(tile=at) for at, it in spread(source.lamps, lambda it: it.tile)),
        doors={at: source.doors[it] for at, it in spread(source.doors, lambda it: it)},
        warps={at: source.warps[it] for at, it in spread(ways_out, lambda it: it)},
        spawns=tuple(
            it._replace(tile=at, route=()) for at, it in spread(source.spawns, lambda it: it.tile)
        ),
        objects=tuple(replace(it, tile=at, tiles=(at,), route=()) for at, it in objects),
        tile_layers=tuple(
            it._replace(bounds=bounds) for it in source.tile_layers if it.bounds == home.bounds
        ),
    )
    if any(to.region == index for _, (_, to) in spread(source.warps.items(), lambda it: it[0])):
        raise ValueError("a grid cannot copy a warp that leads within its own map")
    marked = next(spread([home.start] if home.start else [], lambda it: it), None)
    start = marked[0] if marked else _open_tile_in_the_middle(plan, home.start)
    return replace(plan, maps=(home._replace(bounds=bounds, start=start),))


def _rows_of(grid: Sequence[Sequence[str]], legend: Legend) -> list[Sequence[str]]:
    if not (isinstance(legend, Mapping) and legend):
        raise TypeError('a grid needs a legend, such as {"#": "wall", ".": "floor"}')
    rows: list[Sequence[str]] = list(grid.split() if isinstance(grid, str) else grid)
    checks.whole("the grid's height", len(rows), 1, MAX_GRID_SIDE)
    width = checks.whole("the grid's width", len(rows[0]), 1, MAX_GRID_SIDE)
    for y, row in enumerate(rows):
        if len(row) != width:
            raise ValueError(f"row {y} of the grid has {len(row)} tiles, and row 0 has {width}")
        if not legend.keys() >= set(row):
            unknown = next(mark for mark in row if mark not in legend)
            raise ValueError(f"row {y} of the grid holds {unknown!r}, which the legend lacks")
    return rows


def _sample(source: RegionPlan, home: MapPlan, wanted: object) -> tuple[int, int]:
    """An object's name, a tile's name, or a position in the map as Tiled shows it."""
    x, y, width, height = home.bounds
    if not isinstance(wanted, str):
        tile = as_tile(wanted)
        if not (0 <= tile.x < width and 0 <= tile.y < height):
            raise ValueError(f"the legend's tile {wanted} is outside the map {home.name}")
        return x + tile.x, y + tile.y
    for each in source.objects:
        if each.name.casefold() == wanted.casefold() and home.bounds.holds(*each.tile[:2]):
            return each.tile.x, each.tile.y
    if sprite := source.sprite_number(wanted):
        left, top, _, _ = source.manifest.bounds
        for art in (art for depth in source.layers for art in depth.values()):
            found = np.argwhere(art[y - top :, x - left :][:height, :width] == sprite)
            if len(found):
                return x + int(found[0][1]), y + int(found[0][0])
    raise ValueError(f"the map {home.name} has no object named {wanted!r}, and no such tile drawn")


def _open_tile_in_the_middle(plan: RegionPlan, like: Tile | None) -> Tile:
    depth = like.depth if like else plan.lowest_depth
    terrain = plan.terrain[depth - plan.lowest_depth]
    kinds = [bits for bits in np.unique(terrain).tolist() if walkable(Cell(bits))]
    is_open = np.isin(terrain, kinds)
    for tile in plan.warps:
        is_open[tile.y, tile.x] = False
    if not len(found := np.argwhere(is_open)):
        raise ValueError("the grid has no tile that a hero can stand on")
    row, column = found[np.abs(found - np.array(terrain.shape) // 2).sum(axis=1).argmin()].tolist()
    return Tile(column, row, depth)

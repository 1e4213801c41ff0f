"""Which roofs, upper floors and near walls are cut away, so that a room can be seen into."""

from collections.abc import Mapping
from typing import NamedTuple

from tileglide_client.presentation.frame import Actor
from tileglide_client.view.vicinity import Column, Vicinity
from tileglide_protocol.grid import OFFSETS, Cell, Terrain, Tile
from tileglide_protocol.steps import joined, walkable

_DOOR, _WALL = int(Terrain.DOOR), int(Terrain.OPAQUE | Terrain.DOOR)
_AXES = (1, 0), (0, 1)


class Cutaway(NamedTuple):
    """Everything above a depth, in some columns of tiles, but for the landings of its stairs."""

    depth: int = 0
    columns: frozenset[Column] = frozenset()
    landings: frozenset[Tile] = frozenset()
    near_walls: frozenset[Tile] = frozenset()  # at `depth`; these are cut down to stubs

    def hides(self, x: int, y: int, depth: int) -> bool:
        """Whether a tile is taken away."""
        return depth > self.depth and (x, y) in self.columns and (x, y, depth) not in self.landings


def nearest_tile(actor: Actor) -> Tile:
    """The end of its step that an actor is closer to."""
    a, b = actor.origin, actor.destination
    to_origin = abs(actor.x - a.x) + abs(actor.y - a.y)
    end = a if to_origin < abs(actor.x - b.x) + abs(actor.y - b.y) else b
    return Tile(end.x, end.y, end.depth)


def cutaway(vicinity: Vicinity, hero: Tile, *, on_stairs: bool) -> Cutaway:
    """The whole of the building over the hero, and no other. Stairs rise under a hole in it."""
    above = range(hero.depth + 1, vicinity.depths.stop)
    waiting = [(hero.x, hero.y)]
    if on_stairs:
        waiting += [(hero.x + dx, hero.y + dy) for dx, dy in OFFSETS]
    tried, columns = set(waiting), set()
    while waiting:
        x, y = column = waiting.pop()
        if any(vicinity.has_art(x, y, depth) for depth in above):
            columns.add(column)
            beside = {(x + dx, y + dy) for dx, dy in OFFSETS} - tried
            tried |= beside
            waiting += beside
    if not columns:
        return Cutaway()
    cells = vicinity.scenery.cells
    tops = (Tile(x, y, hero.depth + 1) for x, y in columns)
    landings = frozenset(
        tile for tile in tops if _is_landing(tile, cells) or _is_next_step(hero, tile, cells)
    )
    storey = {tile: cells[tile] for x, y in columns if (tile := Tile(x, y, hero.depth)) in cells}
    walls = _near_walls(storey, isometric=vicinity.is_isometric)
    return Cutaway(hero.depth, frozenset(columns), landings, walls)


def _near_walls(storey: Mapping[Tile, Cell], *, isometric: bool) -> frozenset[Tile]:
    """The walls and doors of one storey that stand between the camera and some of its floor."""
    behind = ((-1, 0), (0, -1), (-1, -1)) if isometric else ((0, -1),)
    floor = {t[:2] for t, cell in storey.items() if walkable(cell) and not cell.terrain & _DOOR}
    solid = {tile[:2] for tile in storey} - floor

    def is_in_a_row(x: int, y: int) -> bool:
        """A window lets sight through, as furniture does, but it has wall on both sides."""
        return any({(x - dx, y - dy), (x, y), (x + dx, y + dy)} <= solid for dx, dy in _AXES)

    return frozenset(
        tile
        for tile, cell in storey.items()
        if (cell.terrain & _WALL or is_in_a_row(tile.x, tile.y))
        and any((tile.x + dx, tile.y + dy) in floor for dx, dy in behind)
    )


def _is_next_step(hero: Tile, tile: Tile, cells: Mapping[Tile, Cell]) -> bool:
    """Whether a hero on a top step can step up to a tile. It stays, with whoever stands on it."""
    if hero.distance(tile) != 1 or hero not in cells or tile not in cells:
        return False
    return walkable(cells[tile]) and joined(cells[hero], cells[tile], 1)


def _is_landing(tile: Tile, cells: Mapping[Tile, Cell]) -> bool:
    """Whether stairs from the depth below run straight onto a tile. It stays, to be clicked."""
    if (floor := cells.get(tile)) is None or not walkable(floor):
        return False
    for dx, dy in OFFSETS[::2]:
        top = cells.get(Tile(tile.x + dx, tile.y + dy, tile.depth - 1))
        if top is not None and top.height and joined(top, floor, 1):
            below = cells.get(Tile(tile.x + 2 * dx, tile.y + 2 * dy, tile.depth - 1))
            if below is not None and below.height < top.height and joined(below, top, 0):
                return True
    return False

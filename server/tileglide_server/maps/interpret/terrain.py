"""Works out where the floor is, how high it lies, and where one can walk.

Whatever is drawn below the actors is floor. `collision` says what blocks it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import STOREY, Bounds, Terrain, Tile
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.collision import read_collision
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.edges import read_sides
from tileglide_server.maps.interpret.layer_names import is_named, is_only
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import NO_STOREYS, LayerRole
from tileglide_server.maps.limits import MAX_LAMP_RADIUS, MAX_LAMPS
from tileglide_server.maps.read.document import Cells, Objects, TileRef
from tileglide_server.maps.read.geometry import window
from tileglide_server.world.plan import Lamp

_FLAG_BITS = {"opaque": Terrain.OPAQUE, "slope": Terrain.SLOPE}
_FLOOR, _BLOCKED, _LOW = int(Terrain.FLOOR), int(Terrain.BLOCKED), int(Terrain.LOW)
_COLLISION = _BLOCKED | _LOW | int(Terrain.MIRROR)
_CLOSED_DOOR = int(Terrain.FLOOR | Terrain.DOOR | Terrain.OPAQUE)
TOO_MANY_LAMPS = f"lamps over the limit of {MAX_LAMPS:,} stay dark"


@dataclass(frozen=True, eq=False)
class TerrainGrid:
    """Terrain bits and heights, indexed [depth - lowest depth, row, column]."""

    bounds: Bounds
    depths: range
    terrain: NDArray[np.uint8]
    heights: NDArray[np.uint8]
    sides: NDArray[np.uint8]  # the sides of each tile that are shut, as `edges` numbers them
    lamps: list[Lamp]

    def plane(self, depth: int) -> NDArray[np.uint8]:
        """The terrain of one depth."""
        plane: NDArray[np.uint8] = self.terrain[depth - self.depths.start]
        return plane

    def walkable(self, depth: int, part: Bounds | None = None) -> NDArray[np.bool_]:
        """Where one can stand at a depth."""
        bits = self.plane(depth)[window(self.bounds, part or self.bounds)]
        walkable: NDArray[np.bool_] = bits & (_FLOOR | _BLOCKED) == _FLOOR
        return walkable

    def is_walkable(self, tile: Tile) -> bool:
        """Whether one can stand on a tile, which may lie outside the map."""
        if tile.depth not in self.depths or not self.bounds.holds(tile.x, tile.y):
            return False
        bits = self.plane(tile.depth)[tile.y - self.bounds.y, tile.x - self.bounds.x]
        return int(bits) & (_FLOOR | _BLOCKED) == _FLOOR

    def tile(self, row: int, column: int, depth: int) -> Tile:
        """The tile at an index."""
        return Tile(self.bounds.x + int(column), self.bounds.y + int(row), depth)


def read_terrain(context: MapContext) -> TerrainGrid:
    """The terrain of every depth."""
    terrain, heights, sides = np.zeros((3, len(context.depths), *context.shape), np.uint8)
    land = TerrainGrid(context.bounds, context.depths, terrain, heights, sides, [])
    for index, depth in enumerate(context.depths):
        roles = [
            role
            for role in context.roles
            if role.depth == depth
            and (role.blocks_because or not is_named(role.layer, context.options.hidden_layers))
        ]
        for role in roles:
            _add_layer(context, role, land)
        if not context.options.no_collision:
            terrain[index] |= read_collision(context, roles)
            sides[index] = read_sides(context, roles)
    for depth, inside in _walkable_masks(context).items():
        land.plane(depth)[...] |= np.where(inside, _FLOOR, _BLOCKED).astype(np.uint8)
    terrain[terrain & int(Terrain.DOOR) != 0] &= 0xFF ^ _COLLISION
    return land


def open_door_of(tile: TileRef) -> TileRef | None:
    """What a door shows while open. A `door` that is not an int is another game's."""
    tile_id = tile.details.properties.typed("door", int)
    return None if tile_id is None else tile._replace(id=tile_id)


def _add_layer(context: MapContext, role: LayerRole, land: TerrainGrid) -> None:
    cells, plane = role.layer.content, land.plane(role.depth)
    if role.lays_floor:
        plane |= _FLOOR
    if not isinstance(cells, Cells):
        return
    if role.is_mask and role.blocks_because:
        plane |= cells.spread(map(_flag_bits, role.layer.tiles))
    elif role.drawn and not role.is_mask:
        plane |= cells.spread(_tile_bits(role, tile) for tile in role.layer.tiles)
        _add_heights(context, role, cells, land)
        _add_lamps(context, role, cells, land)


def _flag_bits(tile: TileRef) -> int:
    return sum(bit.value for name, bit in _FLAG_BITS.items() if tile.details.properties.flag(name))


def _tile_bits(role: LayerRole, tile: TileRef) -> int:
    if open_door_of(tile):
        return _CLOSED_DOOR
    properties = tile.details.properties
    floor = None if properties.number("floor") is not None else properties.flag("floor")
    return _flag_bits(tile) | _FLOOR * (not role.is_overhead(tile) if floor is None else floor)


def _add_heights(context: MapContext, role: LayerRole, cells: Cells, land: TerrainGrid) -> None:
    heights = np.array([0, *(_height(context, tile) for tile in role.layer.tiles)], np.uint8)
    if not heights.any():
        return
    if not context.has_storeys:
        context.findings.ignore(f"the heights in {role.layer.label}", NO_STOREYS)
        return
    context.findings.find("raised ground, reached only by slopes", role.layer.label)
    plane = land.heights[role.depth - context.depths.start]
    np.maximum(plane, heights[cells.indices], out=plane)


def _height(context: MapContext, tile: TileRef) -> int:
    height = tile.details.properties.integer("height") or 0
    if 0 <= height < STOREY:
        return height
    context.findings.ignore(f"the height of tile {tile.gid}", f"heights run from 0 to {STOREY - 1}")
    return 0


def _add_lamps(context: MapContext, role: LayerRole, cells: Cells, land: TerrainGrid) -> None:
    radii = [(tile and tile.details.properties.integer("light")) or 0 for tile in cells.palette]
    if max(radii) <= 0:
        return
    lit = np.clip(radii, 0, MAX_LAMP_RADIUS).astype(np.uint8)[cells.indices]
    places = np.argwhere(lit)
    room = MAX_LAMPS - len(land.lamps)
    if len(places) > room:
        context.findings.warn(role.layer.label, TOO_MANY_LAMPS)
    for row, column in places[:room].tolist():
        land.lamps.append(Lamp(land.tile(row, column, role.depth), int(lit[row, column])))


def _walkable_masks(context: MapContext) -> dict[int, NDArray[np.bool_]]:
    """For each depth that has such layers, the tiles that any of them marks."""
    masks: dict[int, NDArray[np.bool_]] = {}
    for role in context.roles:
        layer, content = role.layer, role.layer.content
        if not role.confines_because:
            if role.drawn and layer.tiles and is_only(layer.names[-1], known.WALKABLE_WORDS):
                guess = "it is visible, so it is art; if all else should block, add --walkable"
                context.findings.guess(layer.label, guess)
            continue
        context.findings.find("collision", f"everything off {layer.label}")
        inside = masks.setdefault(role.depth, np.zeros(context.shape, np.bool_))
        if isinstance(content, Cells):
            free = (not marked_blocking(t.details.properties, context.options) for t in layer.tiles)
            inside |= np.array([False, *free])[content.indices]
        elif isinstance(content, Objects):
            for thing in content.objects:
                inside[context.cover(context.outline(thing, role))] = True
    return masks

"""Works out where the floor is, how high it lies, and where one can walk.

Whatever is drawn below the actors is floor. `collision` says what blocks it.
"""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import STOREY, Terrain
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.collision import read_collision
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.edges import read_sides
from tileglide_server.maps.interpret.land import TOO_MANY_LAMPS, TerrainGrid, open_door_of
from tileglide_server.maps.interpret.markings import is_named, is_only, marked_blocking
from tileglide_server.maps.interpret.roles import NO_STOREYS, LayerRole
from tileglide_server.maps.limits import MAX_LAMP_RADIUS, MAX_LAMPS
from tileglide_server.maps.read.document import Cells, Objects, TileRef
from tileglide_server.world.plan import Lamp

_FLAG_BITS = {"opaque": Terrain.OPAQUE, "slope": Terrain.SLOPE}
_FLOOR, _BLOCKED, _LOW = int(Terrain.FLOOR), int(Terrain.BLOCKED), int(Terrain.LOW)
_COLLISION = _BLOCKED | _LOW | int(Terrain.MIRROR)
_CLOSED_DOOR = int(Terrain.FLOOR | Terrain.DOOR | Terrain.OPAQUE)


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

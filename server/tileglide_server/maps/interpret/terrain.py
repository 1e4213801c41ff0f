"""Works out where the floor is, and what blocks the way.

Whatever is drawn below the actors is floor. Every kind of collision mark adds to the others. A
hidden layer gives no floor, but its colliding tiles still collide, as they do in most engines.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import STOREY, Bounds, Terrain, Tile
from tileglide_protocol.manifest import Flip, Stance
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.layer_names import is_named
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import NO_STOREYS, LayerRole, stated_stance
from tileglide_server.maps.interpret.shapes import Outline, outline_on_tile
from tileglide_server.maps.interpret.sprites import Box, ImagePart
from tileglide_server.maps.interpret.walkable_masks import walkable_masks
from tileglide_server.maps.limits import MAX_LAMP_RADIUS, MAX_LAMPS
from tileglide_server.maps.read.document import Cells, Objects, Shape, TiledObject, TileRef
from tileglide_server.maps.read.geometry import overlap, window
from tileglide_server.maps.read.properties import key_of
from tileglide_server.world.plan import Lamp

_FLAG_BITS = {
    "opaque": Terrain.OPAQUE,
    "slope": Terrain.SLOPE,
    "low": Terrain.BLOCKED | Terrain.LOW,
    "mirror": Terrain.BLOCKED | Terrain.MIRROR,
}
_FLOOR, _BLOCKED, _LOW = int(Terrain.FLOOR), int(Terrain.BLOCKED), int(Terrain.LOW)
_COLLISION = _BLOCKED | _LOW | int(Terrain.MIRROR)
_CLOSED_DOOR = int(Terrain.FLOOR | Terrain.DOOR | Terrain.OPAQUE)
TOO_MANY_LAMPS = f"lamps over the limit of {MAX_LAMPS:,} stay dark"
# Collision shapes on a tile are followed this far from its cell.
_SHAPE_REACH = Bounds(-16, -16, 33, 33)


@dataclass(frozen=True, eq=False)
class TerrainGrid:
    """Terrain bits and heights, indexed [depth - lowest depth, row, column]."""

    bounds: Bounds
    depths: range
    terrain: NDArray[np.uint8]
    heights: NDArray[np.uint8]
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


def survey_land(site: MapContext) -> TerrainGrid:
    """The terrain of every depth."""
    volume = (len(site.depths), *site.shape)
    land = TerrainGrid(
        site.bounds, site.depths, np.zeros(volume, np.uint8), np.zeros(volume, np.uint8), []
    )
    # A map that paints its collision has no use for the shapes that came with its tilesets.
    painted = any(r.is_mask and isinstance(r.layer.content, Cells) for r in site.roles)
    use_shapes = not (painted or site.options.collision_layers or site.options.collision_property)
    # Blocked and low together would let an arrow through a wall that stands in water.
    tall = np.zeros(volume, np.bool_)
    for role in site.roles:
        if is_named(role.layer, site.options.hidden_layers) and not role.blocks_because:
            continue
        content, plane = role.layer.content, land.plane(role.depth)
        if role.lays_floor:
            plane |= _FLOOR
        if isinstance(content, Cells):
            bits = _tile_layer(site, role, content, land, use_shapes)
            plane |= bits
            tall[role.depth - site.depths.start] |= bits & (_BLOCKED | _LOW) == _BLOCKED
        elif isinstance(content, Objects):
            for covered in map(site.cover, _obstacles(site, role, content, use_shapes)):
                plane[covered] |= _BLOCKED
                tall[role.depth - site.depths.start][covered] = True
            for thing in filter(opens, content.objects):
                plane[site.cover(site.outline(thing, role))] &= 0xFF ^ _COLLISION
    for depth, inside in walkable_masks(site).items():
        land.plane(depth)[...] |= np.where(inside, _FLOOR, _BLOCKED).astype(np.uint8)
    land.terrain[tall] &= 0xFF ^ _LOW
    land.terrain[land.terrain & int(Terrain.DOOR) != 0] &= 0xFF ^ _COLLISION
    if site.options.no_collision:
        land.terrain[...] &= 0xFF ^ _COLLISION
    return land


def open_door_of(tile: TileRef) -> TileRef | None:
    """What a door shows while open. A `door` that is not an int is another game's."""
    tile_id = tile.details.properties.typed("door", int)
    return None if tile_id is None else tile._replace(id=tile_id)


def _tile_layer(
    site: MapContext, role: LayerRole, cells: Cells, land: TerrainGrid, use_shapes: bool
) -> NDArray[np.uint8]:
    tiles = role.layer.tiles
    if role.blocks_because and tiles:
        site.findings.find("collision", role.layer.label)
    if role.is_mask:
        return np.array([0, *_mask_bits(site, role)], np.uint8)[cells.indices]
    bits = np.array([0, *(_tile_bits(site, role, t) for t in tiles)], np.uint8)[cells.indices]
    if role.drawn:
        _add_heights(site, role, cells, land)
        _add_lamps(site, role, cells, land)
    if use_shapes:
        _add_tile_shapes(site, role, cells, bits)
    return bits


def _mask_bits(site: MapContext, role: LayerRole) -> list[int]:
    tiles = role.layer.tiles
    if not role.blocks_because:
        return [0] * len(tiles)
    bits = []
    for tile in tiles:
        marked_free = marked_blocking(tile.details.properties, site.options) is False
        if free := marked_free or (len(tiles) > 1 and _is_clear_half_of_pair(site, tile)):
            site.findings.ignore(f"tile {tile.gid} of {role.layer.label}", "it marks free ground")
        bits.append(0 if free else _BLOCKED | _flag_bits(tile))
    return bits


def _is_clear_half_of_pair(site: MapContext, tile: TileRef) -> bool:
    """The Mana World's tileset "collision" has two tiles, and the first means free."""
    tileset = tile.tileset
    if tile.id or site.grid.isometric or not tileset.image or key_of(tileset.name) != "collision":
        return False
    return site.artist.images.size(tileset.image) == (2 * tileset.tile_width, tileset.tile_height)


def _flag_bits(tile: TileRef) -> int:
    bits = 0
    for name, flag in _FLAG_BITS.items():
        if tile.details.properties.flag(name):
            bits |= flag.value
    return bits


def _tile_bits(site: MapContext, role: LayerRole, tile: TileRef) -> int:
    properties = tile.details.properties
    bits = _flag_bits(tile) if role.drawn else 0
    marked = marked_blocking(properties, site.options)
    if marked is None and not site.options.collision_property:
        marked = key_of(tile.details.kind) in known.BLOCKING_KINDS or None
    if marked:
        site.findings.find("collision", f"marked tiles of tileset {quoted(tile.tileset.name)}")
    if marked or (role.blocks_because and marked is None):
        bits |= _BLOCKED
    if not role.drawn:
        return bits
    if open_door_of(tile):
        return _CLOSED_DOOR
    stance = stated_stance(properties)
    floor = None if properties.number("floor") is not None else properties.flag("floor")
    if floor is None:
        floor = (role.stance if stance is None else stance) is not Stance.OVERHEAD
    return bits | _FLOOR * floor


def _add_heights(site: MapContext, role: LayerRole, cells: Cells, land: TerrainGrid) -> None:
    heights = np.array([0, *(_height(site, tile) for tile in role.layer.tiles)], np.uint8)
    if not heights.any():
        return
    if not site.has_storeys:
        site.findings.ignore(f"the heights in {role.layer.label}", NO_STOREYS)
        return
    site.findings.find("raised ground, reached only by slopes", role.layer.label)
    plane = land.heights[role.depth - site.depths.start]
    np.maximum(plane, heights[cells.indices], out=plane)


def _height(site: MapContext, tile: TileRef) -> int:
    height = tile.details.properties.integer("height") or 0
    if 0 <= height < STOREY:
        return height
    site.findings.ignore(f"the height of tile {tile.gid}", f"heights run from 0 to {STOREY - 1}")
    return 0


def _add_lamps(site: MapContext, role: LayerRole, cells: Cells, land: TerrainGrid) -> None:
    radii = [(tile and tile.details.properties.integer("light")) or 0 for tile in cells.palette]
    if max(radii) <= 0:
        return
    lit = np.clip(radii, 0, MAX_LAMP_RADIUS).astype(np.uint8)[cells.indices]
    places = np.argwhere(lit)
    room = MAX_LAMPS - len(land.lamps)
    if len(places) > room:
        site.findings.warn(role.layer.label, TOO_MANY_LAMPS)
    for row, column in places[:room].tolist():
        land.lamps.append(Lamp(land.tile(row, column, role.depth), int(lit[row, column])))


def _shapes_on(site: MapContext, tile: TileRef, picture: ImagePart, box: Box) -> list[Outline]:
    if (
        marked_blocking(tile.details.properties, site.options) is False
        or not box.width * box.height
    ):
        return []
    art = picture.source.width, picture.source.height
    turned = art[::-1] if box.flip & Flip.DIAGONAL else art
    scale = box.width / turned[0], box.height / turned[1]
    shapes = [shape for shape in tile.details.shapes if shape.points or shape.width or shape.height]
    if shapes:
        site.findings.find("collision", f"the shapes in tileset {quoted(tile.tileset.name)}")
    return [outline_on_tile(each, site.grid, art, box.flip, box[:2], scale) for each in shapes]


def _add_tile_shapes(
    site: MapContext, role: LayerRole, cells: Cells, bits: NDArray[np.uint8]
) -> None:
    """Each tile's shapes are measured once, then stamped wherever the tile is."""
    stamps: dict[tuple[int, int], list[int]] = {}
    for index, tile in enumerate(cells.palette):
        if tile and tile.details.shapes and (picture := site.artist.find_picture(tile)):
            box = site.artist.box_in_cell(tile, picture).moved(*site.grid.centre(0, 0))
            for outline in _shapes_on(site, tile, picture, box.moved(*role.offset)):
                for row, column in zip(*site.cover(outline, _SHAPE_REACH), strict=True):
                    step = (int(column) + _SHAPE_REACH.x, int(row) + _SHAPE_REACH.y)
                    stamps.setdefault(step, []).append(index)
    whole = Bounds(0, 0, site.bounds.width, site.bounds.height)
    for (dx, dy), indices in stamps.items():
        site.shape_tests.spend(bits.size, site.document.path)
        moved = whole._replace(x=dx, y=dy)
        if shared := overlap(whole, moved):
            stamp = np.zeros(len(cells.palette), np.uint8)
            stamp[indices] = _BLOCKED
            bits[window(whole, shared)] |= stamp[cells.indices[window(moved, shared)]]


def blocks(site: MapContext, role: LayerRole, thing: TiledObject) -> bool:
    """Whether an object is marked as an obstacle."""
    kind = key_of(thing.kind)
    if kind in known.EDGE_KINDS or thing.shape is Shape.TEXT:
        return False
    if (marked := marked_blocking(thing.properties, site.options)) is not None:
        return marked
    if role.blocks_because:
        # Such a layer often holds the map's few other objects too.
        others = known.WARP_KINDS + known.START_NAMES + known.DOUBTFUL_START_NAMES + known.OWN_KINDS
        return (kind or key_of(thing.name)) not in others
    guessing = not (site.options.collision_layers or site.options.collision_property)
    return guessing and (kind or key_of(thing.name)) in known.BLOCKING_KINDS


def opens(thing: TiledObject) -> bool:
    """Whether an object makes a way through what the layers below it block."""
    return key_of(thing.name) == known.TILE_DATA_NAME and bool(thing.properties.flag("passable"))


def _obstacles(
    site: MapContext, role: LayerRole, layer: Objects, use_shapes: bool
) -> Iterator[Outline]:
    for thing in layer.objects:
        tile = thing.tile
        if use_shapes and tile and tile.details.shapes and (box := site.box(thing, role)):
            yield from _shapes_on(site, tile, site.artist.picture(tile, thing.label), box)
        elif blocks(site, role, thing):
            site.findings.find("collision", f"the objects of {role.layer.label}")
            yield site.outline(thing, role)

"""Turns the layers that are drawn into sprites on tiles.

A client is sent only the tiles near it. So a tile object joins the tile that it stands on, and an
image layer is cut into pieces. Work on a tile layer is per distinct tile, never per cell.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.limits import MAX_LAYERS, MAX_SPRITE_PX
from tileglide_protocol.manifest import Stance
from tileglide_server.maps.assemble.backdrops import cut_backdrop, outline_around
from tileglide_server.maps.assemble.canvas import (
    MAX_DROP,
    NOTHING,
    OVERHEAD,
    Footprint,
    LooseSprite,
    SpriteCanvas,
    under_cover,
)
from tileglide_server.maps.assemble.object_order import ObjectOrder, PlacedObject
from tileglide_server.maps.assemble.spare_sprites import named_sprites, named_tiles
from tileglide_server.maps.assemble.stances import (
    StanceChoice,
    choose_object_stance,
    choose_stances,
)
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.land import TerrainGrid, open_door_of
from tileglide_server.maps.interpret.roles import LayerRole, stated_stance
from tileglide_server.maps.interpret.sprites import Box, ImagePart, SpriteStyle
from tileglide_server.maps.read.document import (
    Cells,
    ImageLayer,
    Objects,
    TiledObject,
    TileRef,
    Tileset,
)
from tileglide_server.maps.read.geometry import clamped, tile_at
from tileglide_server.world.plan import Door, TileLayer

# Art this many tiles outside the map hangs on its edge. Farther out, nobody would see it.
_MARGIN_TILES = 16
_COVERS = OVERHEAD + 1
# Each cell that wide art covers costs a pass over its layer.
_MAX_SIDE_REACH = 3


@dataclass(frozen=True, eq=False)
class PaintedMap:
    """What a map shows."""

    layers: list[dict[int, NDArray[np.uint16]]] = field(default_factory=list)  # for each depth
    covered: list[NDArray[np.bool_]] = field(default_factory=list)  # where art hides an actor
    doors: dict[Tile, Door] = field(default_factory=dict)
    stances: dict[LayerRole, set[StanceChoice]] = field(default_factory=dict)  # as they came out
    tile_layers: list[TileLayer] = field(default_factory=list)
    tile_sprites: dict[tuple[Tileset, int], int] = field(default_factory=dict)  # as first painted
    named_tiles: dict[str, TileRef] = field(default_factory=dict)  # that rules may paint with
    named_sprites: dict[str, int] = field(default_factory=dict)


def paint(context: MapContext, land: TerrainGrid, stand_ins: set[TiledObject]) -> PaintedMap:
    """Draws every depth. `stand_ins` are tile objects that only mark a place in the editor."""
    scenery = PaintedMap(named_tiles=named_tiles(context) if context.options.named_sprites else {})
    for depth in context.depths:
        painter = _DepthPainter(context, land, depth, scenery)
        for role in context.roles:
            if role.depth == depth and role.drawn:
                painter.paint(role, stand_ins)
        painter.finish()
    scenery.named_sprites.update(named_sprites(context, scenery.named_tiles, scenery.tile_sprites))
    for reference in context.art.oversized:
        reason = f"art may be {MAX_SPRITE_PX:,} pixels a side, and must lie near its tile"
        context.findings.warn(f"some of {quoted(reference)}", reason)
    if not context.grid.isometric and context.document.render_order != "right-down":
        subject = f"the render order {quoted(context.document.render_order)}"
        context.findings.ignore(subject, "tiles are drawn from back to front")
    return scenery


class _DepthPainter:
    def __init__(
        self, context: MapContext, land: TerrainGrid, depth: int, scenery: PaintedMap
    ) -> None:
        self._context = context
        self._land = land
        self._depth = depth
        self._scenery = scenery
        self._canvas = SpriteCanvas(context.shape, context.grid.isometric)
        self._order = ObjectOrder(context)
        self._open_sprites: dict[int, int] = {}
        self._paintable: list[TileLayer] = []
        tiled = [r for r in context.roles if r.drawn and isinstance(r.layer.content, Cells)]
        self._tile_layers = [role for role in tiled if role.depth == depth]

    def paint(self, role: LayerRole, stand_ins: set[TiledObject]) -> None:
        stances = self._scenery.stances[role] = set()
        content = role.layer.content
        if isinstance(content, Cells) and role.layer.tiles:
            self._tile_layer(role, content)
        elif isinstance(content, Cells) and self._context.options.named_sprites:
            # An empty layer costs time on every tick, so it is kept only if rules may paint on it.
            self._add_layer(role, np.empty(0, np.intp), np.empty(0, np.uint16), {})
            if role.stance is not None:
                stances.add(StanceChoice(role.stance, role.stance_is_stated, role.stance_because))
        elif isinstance(content, Objects):
            things = [t for t in content.objects if t.tile and t.visible and t not in stand_ins]
            grid = self._context.grid
            if content.top_down:
                things.sort(key=lambda thing: grid.to_screen(*grid.from_saved(thing.x, thing.y))[1])
            self._canvas.add_loose(each for thing in things for each in self._object(role, thing))
        elif isinstance(content, ImageLayer):
            self._canvas.add_loose(self._backdrop(role, content))
        for effect in role.layer.effects if stances else ():
            self._context.findings.ignore(
                f"the {effect} of {role.layer.label}", "it is drawn plainly"
            )

    def finish(self) -> None:
        context, canvas = self._context, self._canvas
        # The tile layers were paid for when they were read.
        extra = max(canvas.layer_count - len(self._tile_layers), 0)
        context.cells.spend(extra * canvas.cover.size, context.document.path)
        layers = canvas.layers()
        self._scenery.layers.append(layers)
        self._scenery.covered.append(canvas.cover != NOTHING)
        # With more, each cell closes up its own gaps, and a layer has no one number.
        if len(canvas.sheets) <= MAX_LAYERS:
            self._scenery.tile_layers.extend(self._paintable)
        if canvas.dropped:
            reason = f"a tile shows at most {MAX_LAYERS}, so they are left out"
            context.findings.warn(f"{canvas.dropped:,} sprites", reason)
        for number, layer in layers.items() if self._open_sprites else ():
            for row, column in np.argwhere(np.isin(layer, list(self._open_sprites))).tolist():
                door = Door(number, self._open_sprites[int(layer[row, column])])
                self._scenery.doors[self._land.tile(row, column, self._depth)] = door

    def _tile_layer(self, role: LayerRole, cells: Cells) -> None:
        context, canvas, art = self._context, self._canvas, self._context.art
        tiles = role.layer.tiles
        pictures = [art.picture(tile, role.layer.label) for tile in tiles]
        boxes = list(map(art.box_in_cell, tiles, pictures))
        terrain = self._land.plane(self._depth)
        chosen = choose_stances(context, role, cells, boxes, terrain, canvas.painted)
        boxes = [box.moved(*role.offset) for box in boxes]

        # A variant is a tile under one kind of cover.
        variants = cells.indices.astype(np.int32) * _COVERS + canvas.cover
        sprites = np.zeros(len(cells.palette) * _COVERS, np.uint16)
        drops = np.zeros(len(sprites), np.uint8)
        footprints: dict[int, Footprint] = {}
        painted: dict[tuple[Tileset, int], int] = {}
        for variant in np.flatnonzero(np.bincount(variants.ravel())).tolist():
            index, cover = divmod(variant - _COVERS, _COVERS)
            if index < 0:
                continue
            tile, choice, door = tiles[index], chosen[index], open_door_of(tiles[index])
            self._scenery.stances[role].add(choice)
            stance, drop = under_cover(
                choice.stance, NOTHING if choice.is_stated or door else cover
            )
            box, look = (
                boxes[index].moved(0, -drop * context.grid.height),
                SpriteStyle(stance, role.layer.tint),
            )
            sprites[variant] = art.tile_sprite(tile, pictures[index], box, look)
            drops[variant] = drop
            if not (drop or tile.flip):
                painted.setdefault(tile[:2], int(sprites[variant]))
                self._scenery.tile_sprites.setdefault(tile[:2], int(sprites[variant]))
            footprints[variant] = Footprint(stance, drop, *self._reach(boxes[index]))
            if door and sprites[variant]:
                self._open_sprites[int(sprites[variant])] = self._open_sprite(door, role, look)

        flat = variants.ravel()
        for drop in np.unique(drops).tolist():
            where = np.flatnonzero(((drops == drop) & (sprites != 0))[flat])
            if drop:
                canvas.add(where + drop * canvas.step_down, sprites[flat[where]])
            else:
                self._add_layer(role, where, sprites[flat[where]], painted)
        canvas.note_cover(variants, footprints)

    def _add_layer(
        self,
        role: LayerRole,
        cells: NDArray[np.intp],
        sprites: NDArray[np.uint16],
        painted: dict[tuple[Tileset, int], int],
    ) -> None:
        context, number = self._context, self._canvas.add_layer(cells, sprites)
        named = named_sprites(context, self._scenery.named_tiles, painted, role)
        layer = TileLayer(role.layer.names[-1], context.bounds, self._depth, number, named)
        self._paintable.append(layer)

    def _reach(self, box: Box) -> tuple[int, int, int]:
        """How many cells art covers the centres of: above its own, to the left and to the right."""
        grid = self._context.grid
        spans = (-box.y / grid.height, -box.x / grid.width, (box.x + box.width) / grid.width)
        up, left, right = (max(math.ceil(span) - 1, 0) for span in spans)
        if grid.isometric:
            # Such cells are often mostly clear. One step is enough for blocks stacked in layers.
            return min(up, 1), 0, 0
        return min(up, MAX_DROP), min(left, _MAX_SIDE_REACH), min(right, _MAX_SIDE_REACH)

    def _open_sprite(self, door: TileRef, role: LayerRole, look: SpriteStyle) -> int:
        art = self._context.art
        if (picture := art.find_picture(door)) is None:
            return 0
        box = art.box_in_cell(door, picture).moved(*role.offset)
        own = stated_stance(door.details.properties)
        return art.tile_sprite(
            door, picture, box, look if own is None else SpriteStyle(own, look.tint)
        )

    def _anchor(self, x: float, y: float) -> tuple[int, int] | None:
        """The tile that carries art whose foot is at a pixel."""
        wanted = tile_at(self._context.grid.from_screen(x, y))
        nearest = clamped(*wanted, self._context.bounds)
        return nearest if Tile(*wanted).distance(Tile(*nearest)) <= _MARGIN_TILES else None

    def _settle(
        self, role: LayerRole, tile: tuple[int, int], choice: StanceChoice
    ) -> tuple[tuple[int, int], Stance]:
        """The tile and the stance that keep a loose sprite over the tile layers below it."""
        (x, y), bounds = tile, self._context.bounds
        self._scenery.stances[role].add(choice)
        cover = NOTHING if choice.is_stated else int(self._canvas.cover[y - bounds.y, x - bounds.x])
        stance, drop = under_cover(choice.stance, cover)
        return (x + drop * self._context.grid.isometric, y + drop), stance

    def _on_tile(self, tile: tuple[int, int], box: Box) -> tuple[int, Box]:
        """A tile's cell, and a box on screen as measured from that cell's centre."""
        bounds, (x, y) = self._context.bounds, self._context.grid.centre(*tile)
        return (tile[1] - bounds.y) * bounds.width + tile[0] - bounds.x, box.moved(-x, -y)

    def _is_under_the_tiles(self) -> bool:
        return bool(self._tile_layers) and self._tile_layers[0] not in self._scenery.stances

    def _object(self, role: LayerRole, thing: TiledObject) -> Iterator[LooseSprite]:
        context = self._context
        box = context.box(thing, role)
        tile = self._anchor(*context.foot(box)) if box else None
        if not (box and tile and thing.tile):
            context.findings.ignore(thing.label, "it lies far outside the map")
            return
        if thing.rotation % 90:
            context.findings.ignore(f"the rotation of {thing.label}", "art turns by quarters only")
        choice = choose_object_stance(role, thing, self._is_under_the_tiles())
        wanted = PlacedObject(box, *self._settle(role, tile, choice), role)
        placed = self._order.place(wanted, may_change_stance=not choice.is_stated)
        cell, box = self._on_tile(placed.tile, box)
        alpha = round(role.layer.tint.alpha * min(max(thing.opacity, 0), 1))
        look = SpriteStyle(placed.stance, role.layer.tint._replace(alpha=alpha))
        picture = context.art.picture(thing.tile, thing.label)
        sprite = context.art.tile_sprite(thing.tile, picture, box, look)
        yield LooseSprite(cell, sprite, placed.level)

    def _backdrop(self, role: LayerRole, backdrop: ImageLayer) -> Iterator[LooseSprite]:
        context, image = self._context, backdrop.image
        if image is None:
            return
        width, height = context.art.images.size(image)
        # Placeholders for a picture this large would hide the map.
        if problem := context.art.images.open(image).problem:
            context.art.missing[image.reference] = problem
            if self._tile_layers or min(width, height) <= 0:
                return
        pieces = cut_backdrop(context, role, backdrop, (width, height))
        if pieces is None:
            context.findings.warn(role.layer.label, "the image covers too many tiles to be drawn")
            return
        stance = Stance.GROUND if role.stance is None else role.stance
        because = "it is an image" if role.stance is None else role.stance_because
        choice = StanceChoice(stance, role.stance_is_stated, because)
        for source, box in pieces:
            if tile := self._anchor(box.x + box.width / 2, box.y + box.height / 2):
                tile, own = self._settle(role, tile, choice)
                cell, placed = self._on_tile(tile, box)
                look = SpriteStyle(own, role.layer.tint)
                yield LooseSprite(cell, context.art.sprite(ImagePart(image, source), placed, look))
        if pieces and stance is not Stance.OVERHEAD and not self._has_tiled_floor():
            covered = context.cover(outline_around(context, [box for _, box in pieces]))
            self._land.plane(self._depth)[covered] |= int(Terrain.FLOOR)

    def _has_tiled_floor(self) -> bool:
        """Whether tiles, not an image, are the ground. The image is then only a view behind."""
        return any(role.stance in (None, Stance.GROUND) for role in self._tile_layers)

"""The tiles around the camera, as pieces. Work follows what changes, never the size of the map."""

from collections.abc import Collection, Iterator
from itertools import product
from math import ceil

from pygame import Rect

from tileglide_client.presentation.scenery import Scenery
from tileglide_client.view.fog import Fog
from tileglide_client.view.lens import Lens
from tileglide_client.view.order import Order, Phase, is_platform, phase_of, rank
from tileglide_client.view.pieces import Pieces, TilePiece
from tileglide_client.view.shades import FULL
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.grid import Cell, Tile
from tileglide_protocol.manifest import Manifest, Stance

# Tiles are taken in and let go in squares of this side: small, so that no frame takes in many.
_BLOCK = 4
# No tile farther from the hero is drawn, whatever the window, the zoom or the art's size.
_MAX_REACH_TILES = 96

Column = tuple[int, int]


class Vicinity:
    """The pieces that can show in some area, of a region whose known depths are `depths`."""

    def __init__(
        self, manifest: Manifest, scenery: Scenery, sprites: Sprites, lens: Lens, depths: range
    ) -> None:
        self.depths, self.is_isometric = depths, lens.isometric
        self.order = Order(depths[0], depths[-1], isometric=lens.isometric)
        self.ground, self.standing = Pieces(), Pieces()
        self.fog = Fog(manifest.bounds, depths[0])
        self.tiles = Rect()
        self._manifest, self.scenery, self._sprites, self._lens = manifest, scenery, sprites, lens
        self._blocks: set[Column] = set()
        self._held: dict[Tile, tuple[Cell, list[TilePiece]]] = {}
        self._boxes: dict[int, Rect] = {}
        self._block_box = self._measure_block()

    def cover(self, area: Rect, hero: Column) -> None:
        """Takes in the tiles that can show in some world pixels, and lets the others go."""
        lens, box = self._lens, self._block_box
        origins = Rect(area.x - box.right, area.y - box.bottom, area.w + box.w, area.h + box.h)
        reach = Rect(hero, (0, 0)).inflate(2 * _MAX_REACH_TILES, 2 * _MAX_REACH_TILES)
        self.tiles = lens.tiles_under(origins).inflate(2 * _BLOCK, 2 * _BLOCK)
        self.tiles = self.tiles.union(hero, (1, 1)).clip(reach)
        span = lens.tiles_under(origins).clip(reach)
        across = range(span.left // _BLOCK * _BLOCK, span.right, _BLOCK)
        down = range(span.top // _BLOCK * _BLOCK, span.bottom, _BLOCK)
        inside, project = origins.collidepoint, lens.project
        blocks = {(x, y) for x in across for y in down if inside(project(x, y))}
        for tile in self._tiles_of(self._blocks - blocks):
            if tile in self._held:
                self._drop(Tile(*tile))
        cells = self.scenery.cells
        for tile in self._tiles_of(blocks - self._blocks):
            if tile in cells:
                self._take(Tile(*tile), FULL)
        self._blocks = blocks

    def swapped_among(self, changed: Collection[Tile]) -> list[Tile]:
        """The tiles that have other sprites than they are held with, as when a door has opened."""
        cells, held = self.scenery.cells, self._held
        return [t for t in changed if t in held and held[t][0].sprites != cells[t].sprites]

    def refresh(self, changed: Collection[Tile]) -> list[Rect]:
        """Follows tiles whose content or fog has changed. Returns where the ground has changed."""
        cells, sight = self.scenery.cells, self.scenery.sight
        stale = []
        for tile in changed:
            held = self._held.get(tile)
            if held and held[0] == cells[tile]:
                self.fog.see(tile, tile in sight)
            elif tile in cells and (tile.x & -_BLOCK, tile.y & -_BLOCK) in self._blocks:
                gone = self._drop(tile) if held else []
                # What is new fades in, but a door that opens must not blink.
                pieces = gone + self._take(tile, FULL if held else 0)
                if boxes := [piece.box for piece in pieces if self._is_ground(piece)]:
                    stale.append(boxes[0].unionall(boxes))
        return stale

    def has_art(self, x: int, y: int, depth: int) -> bool:
        """Whether a tile nearby is known to hold anything to draw."""
        held = self._held.get(Tile(x, y, depth))
        return bool(held and held[1])

    def _tiles_of(self, blocks: set[Column]) -> Iterator[tuple[int, int, int]]:
        for x, y in blocks:
            yield from product(range(x, x + _BLOCK), range(y, y + _BLOCK), self.depths)

    def _take(self, tile: Tile, opacity: int) -> list[TilePiece]:
        cell = self.scenery.cells[tile]
        x, y = self._lens.pixel(*tile)
        pieces, first_upright = [], True
        for layer, number in cell.sprites:
            stance = self._manifest.sprites[number - 1].stance
            box = (self._boxes.get(number) or self._measure(number)).move(x, y)
            if stance is Stance.GROUND and tile.depth == self.order.lowest:
                phase, key, home = Phase.FLOOR, self.order.of_ground(tile, layer), self.ground
            else:
                phase = phase_of(stance, cell, first_upright=first_upright)
                key, home = self.order.of_scenery(tile, layer, phase), self.standing
                first_upright &= stance is not Stance.UPRIGHT
            pieces.append(TilePiece(key, tile, cell, number, phase, x, y, box, opacity))
            if home is self.standing:
                pieces[-1].rank = rank(int(key[0]), tile.depth, int(phase))
            home.add(pieces[-1])
        self._held[tile] = cell, pieces
        self.fog.learn(tile, cell, tile in self.scenery.sight)
        self.order.mark_platform(tile, is_platform(cell))
        return pieces

    def _drop(self, tile: Tile) -> list[TilePiece]:
        _, pieces = self._held.pop(tile)
        for piece in pieces:
            (self.ground if self._is_ground(piece) else self.standing).remove(piece)
        self.fog.forget(tile)
        self.order.mark_platform(tile, False)
        return pieces

    def _is_ground(self, piece: TilePiece) -> bool:
        flat = self._manifest.sprites[piece.sprite - 1].stance is Stance.GROUND
        return flat and piece.tile.depth == self.order.lowest

    def _measure(self, number: int) -> Rect:
        self._boxes[number] = self._sprites.box(number)
        return self._boxes[number]

    def _measure_block(self) -> Rect:
        """Bounds any block's art around its first tile, and the neighbours that its fog needs."""
        targets = {sprite.target for sprite in self._manifest.sprites}
        art = Rect().unionall([Rect(target) for target in targets] or [Rect()])
        art = Rect(*(ceil(side * self._lens.zoom) for side in art)).inflate(2, 2)
        art.union_ip(Rect().inflate(4 * self._lens.tile_width, 4 * self._lens.tile_height))
        ends = (0, _BLOCK - 1)
        corners = product(ends, ends, (self.depths[0], self.depths[-1]))
        boxes = [art.move(self._lens.pixel(*corner)) for corner in corners]
        return boxes[0].unionall(boxes)

"""The half of a location's handle that needs no other handle: reading and changing the ground."""

import operator
from collections.abc import Sequence

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.steps import walkable
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.stage import Stage
from tileglide_server.world import Region
from tileglide_server.world.plan import MapPlan


class Tiles:
    """The base of `Location`."""

    __slots__ = ("_region", "_stage", "_tile")  # so that a misspelt `blocked` is an error

    def __init__(self, stage: Stage, region: Region, tile: Tile) -> None:
        self._stage, self._region, self._tile = stage, region, tile

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {tuple(self._tile)} of {self.map}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tiles):
            return NotImplemented
        return region_of(other) is self._region and other.tile == self._tile

    def __hash__(self) -> int:
        return hash((id(self._region), self._tile))

    @property
    def tile(self) -> Tile:
        """Its x, y and depth."""
        return self._tile

    @property
    def tiles(self) -> Sequence[Tile]:
        """All the tiles that it covers. Changes and triggers apply to each of them."""
        return (self._tile,)

    @property
    def map(self) -> str:
        """The name of the map that it is on."""
        return map_at(self._region, self._tile).name

    @property
    def blocked(self) -> bool:
        """Whether nobody can step here. When it is set, paths and prediction follow."""
        cell = self._region.ground.cell_at(self._tile)
        return cell is None or not walkable(cell)

    @blocked.setter
    def blocked(self, blocked: bool) -> None:
        for tile in self._checked_tiles():
            self._region.ground.set_terrain(tile, int(Terrain.BLOCKED), bool(blocked))
            if not blocked:
                self._region.ground.set_terrain(tile, int(Terrain.FLOOR), True)

    @property
    def opaque(self) -> bool:
        """Whether it stops sight."""
        return bool(self._region.ground.terrain_now(self._tile) & Terrain.OPAQUE)

    @opaque.setter
    def opaque(self, opaque: bool) -> None:
        for tile in self._checked_tiles():
            self._region.ground.set_terrain(tile, int(Terrain.OPAQUE), bool(opaque))

    def paint(self, layer: str, tile_name: str | None) -> None:
        """Puts the tile with that class or `name` property on a tile layer. None erases.

        The tile takes the layer's stance, tint and offset. Only the picture changes:
        see `blocked` and `opaque`.
        """
        plan = self._region.ground.plan
        sprite = 0 if tile_name is None else plan.sprite_number(tile_name)
        if sprite is None:
            known = ", ".join(sorted(plan.named_sprites)) or "none"
            raise ValueError(f"no tile has the class or name {tile_name!r}: there are {known}")
        tiles = self._checked_tiles()
        layers = {tile: found for tile in tiles if (found := plan.tile_layer(layer, tile))}
        if any(tile not in layers for tile in tiles):
            known = ", ".join(dict.fromkeys(each.name for each in plan.tile_layers))
            raise ValueError(f"{self.map} draws no tile layer {layer!r} there: it has {known}")
        for tile, found in layers.items():
            on_layer = found.named_sprites.get((tile_name or "").casefold(), sprite)
            self._region.ground.paint(tile, found.number, on_layer)

    def play(self, sound: Sound) -> None:
        """Plays a sound for the players who can see this tile."""
        check_inside(self._region, self._tile)
        self._region.add_cue(self._tile, self._stage.catalogue.cue(sound, self._tile))

    def _checked_tiles(self) -> Sequence[Tile]:
        check_inside(self._region, self._tile)
        return self.tiles


def region_of(location: Tiles) -> Region:
    """The engine's side of a location."""
    return location._region


def as_tile(where: object) -> Tile:
    """Two or three whole numbers."""
    try:
        return Tile(*map(operator.index, where))  # type: ignore[call-overload]
    except TypeError:
        raise TypeError(f"{where!r} is no place: give a Location, an entity or (x, y)") from None


def map_at(region: Region, tile: Tile) -> MapPlan:
    """The map that holds a tile, or else the region's first."""
    maps = region.ground.plan.maps
    return next((each for each in maps if each.bounds.holds(tile.x, tile.y)), maps[0])


def check_inside(region: Region, tile: Tile, size: int = 1) -> None:
    """Raises ValueError unless a square of tiles lies within a region."""
    (x, y, depth), ground = tile, region.ground
    for corner in (tile,) if size == 1 else (tile, Tile(x + size - 1, y + size - 1, depth)):
        if not (ground.bounds.holds(corner.x, corner.y) and depth in ground.depths):
            raise ValueError(f"{tuple(corner)} is outside the map {map_at(region, tile).name}")

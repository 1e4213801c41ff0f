"""Handles to places: a tile, or all the tiles of an object from Tiled."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from tileglide_protocol.grid import Direction, Terrain, Tile
from tileglide_protocol.steps import walkable
from tileglide_server.rules import checks
from tileglide_server.rules.sounds import Sound
from tileglide_server.world.plan import MapObject
from tileglide_server.world.region import PlacedCue, Region
from tileglide_server.world.triggers import Triggers

if TYPE_CHECKING:
    from tileglide_server.rules.entity import Entity
    from tileglide_server.rules.hero import Hero
    from tileglide_server.rules.runtime import Runtime

Where: TypeAlias = "Location | Entity | tuple[int, int] | tuple[int, int, int]"


def as_tile(where: object) -> Tile:
    """Two or three whole numbers."""
    try:
        return Tile(*map(operator.index, where))  # type: ignore[call-overload]
    except TypeError:
        raise TypeError(f"{where!r} is no place: give a Location, an entity or (x, y)") from None


class Location:
    """A tile of one region. Two handles to the same tile are equal."""

    __slots__ = ("_region", "_runtime", "_tile")  # so that a misspelt `blocked` is an error

    def __init__(self, runtime: Runtime, region: Region, tile: Tile) -> None:
        self._runtime, self._region, self._tile = runtime, region, tile

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {tuple(self._tile)} of {self.map}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Location):
            return NotImplemented
        return other._region is self._region and other._tile == self._tile

    def __hash__(self) -> int:
        return hash((id(self._region), self._tile))

    @property
    def tile(self) -> Tile:
        """Its x, y and depth."""
        return self._tile

    @property
    def tiles(self) -> Sequence[Tile]:
        """All that it covers. Changes and triggers apply to each."""
        return (self._tile,)

    @property
    def map(self) -> str:
        """The name of the map that it is on."""
        maps, (x, y, _) = self._region.ground.plan.maps, self._tile
        return next((each for each in maps if each.bounds.holds(x, y)), maps[0]).name

    @property
    def entities(self) -> list[Entity]:
        """Those that stand here, heroes too."""
        bodies = {body: None for tile in self.tiles for body in self._region.at(tile)}
        return [body.handle for body in bodies]

    def at(self, x: int, y: int, depth: int | None = None) -> Location:
        """Another tile of the same region, by default at the same depth."""
        tile = as_tile((x, y, self._tile.depth if depth is None else depth))
        return Location(self._runtime, self._region, tile)

    def neighbour(self, direction: Direction) -> Location:
        """The next tile in a direction."""
        return self.at(*self._tile.neighbour(checks.member("the direction", direction, Direction)))

    def find(self, name: str) -> Placement:
        """Like `World.find`, but it looks in this region first."""
        return self._runtime.find(name, self._region)

    @property
    def blocked(self) -> bool:
        """Whether nobody can step here. Set it, and paths and prediction follow."""
        cell = self._region.ground.cell_at(self._tile)
        return cell is None or not walkable(cell)

    @blocked.setter
    def blocked(self, blocked: bool) -> None:
        for tile in self._tiles_in_region():
            self._region.ground.set_terrain(tile, int(Terrain.BLOCKED), bool(blocked))
            if not blocked:
                self._region.ground.set_terrain(tile, int(Terrain.FLOOR), True)

    @property
    def opaque(self) -> bool:
        """Whether it stops sight."""
        return bool(self._region.ground.terrain_now(self._tile) & Terrain.OPAQUE)

    @opaque.setter
    def opaque(self, opaque: bool) -> None:
        for tile in self._tiles_in_region():
            self._region.ground.set_terrain(tile, int(Terrain.OPAQUE), bool(opaque))

    def paint(self, layer: str, tile_name: str | None) -> None:
        """Puts the tile with that class or `name` property on a tile layer. None erases.

        It changes only the picture: see `blocked` and `opaque`.
        """
        plan = self._region.ground.plan
        sprite = 0 if tile_name is None else plan.sprite_number(tile_name)
        if sprite is None:
            known = ", ".join(sorted(plan.named_sprites)) or "none"
            raise ValueError(f"no tile has the class or name {tile_name!r}: there are {known}")
        numbers = {tile: plan.layer_number(layer, tile) for tile in self._tiles_in_region()}
        if None in numbers.values():
            known = ", ".join(dict.fromkeys(each.name for each in plan.tile_layers))
            raise ValueError(f"{self.map} draws no tile layer {layer!r} there: it has {known}")
        for tile, number in numbers.items():
            self._region.ground.paint(tile, number or 0, sprite)

    def play(self, sound: Sound) -> None:
        """Plays a sound for those who can see this tile."""
        cue = self._runtime.catalogue.cue(sound, self._inside()._tile)
        self._region.cues.append(PlacedCue(self._tile, cue))

    def on_enter(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(location, hero)` when a hero comes onto it from outside."""
        self._triggers().enter.append(self._runtime.for_hero(hook, self))
        return self

    def on_exit(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(location, hero)` when a hero has gone off it."""
        self._triggers().exit.append(self._runtime.for_hero(hook, self))
        return self

    def on_use(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(location, hero)` for Space on it or beside it, or for a click on it."""
        self._triggers().use.append(self._runtime.for_hero(hook, self))
        return self

    def on_push(self, hook: Callable[[Self, Hero, Direction], object]) -> Self:
        """Calls `hook(location, hero, direction)` when it is blocked and a hero walks into it."""
        self._triggers().push.append(self._runtime.for_hero(hook, self, "direction"))
        return self

    def guard(self, admits: Callable[[Self, Hero], bool]) -> Self:
        """Lets a hero step onto it only if `admits(location, hero)`. Prefer `blocked`."""
        self._triggers().guard.append(self._runtime.for_hero(admits, self))
        return self

    def _triggers(self) -> Triggers:
        triggers = Triggers()
        for tile in self._tiles_in_region():
            self._region.tile_triggers.setdefault(tile, []).append(triggers)
        return triggers

    def _tiles_in_region(self) -> Sequence[Tile]:
        return self._inside().tiles

    def _inside(self, size: int = 1) -> Self:
        x, y, depth = self._tile
        for tile in (self._tile, Tile(x + size - 1, y + size - 1, depth)):
            if self._region.ground.cell_at(tile) is None:
                raise ValueError(f"{tuple(tile)} is outside the map {self.map}")
        return self


class Placement(Location):
    """An object from Tiled, in play. Its `tile` is under its middle."""

    __slots__ = ("_object",)

    def __init__(self, runtime: Runtime, region: Region, source: MapObject) -> None:
        super().__init__(runtime, region, source.tile)
        self._object = source

    @property
    def tiles(self) -> Sequence[Tile]:
        """All that its shape covers."""
        return self._object.tiles or (self._tile,)

    @property
    def kind(self) -> str:
        """Its class in Tiled."""
        return self._object.kind

    @property
    def name(self) -> str:
        """Its name in Tiled."""
        return self._object.name

    @property
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties, with their types. Names match in any case."""
        return self._object.properties

    @property
    def route(self) -> tuple[Tile, ...]:
        """The corners of a polyline or a polygon."""
        return self._object.route

    @property
    def source(self) -> str:
        """Its file and ID, for messages."""
        return self._object.source

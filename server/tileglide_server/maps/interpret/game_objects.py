"""Shows a map's objects to the game that plays it, before the conventions see them.

A game may rewrite an object in its own notation, and may claim whole classes for its rules.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import overload

from tileglide_protocol.grid import Bounds, Tile
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.shapes import Outline, cover, middle_of
from tileglide_server.maps.limits import MAX_SHAPE_TESTS, Budget
from tileglide_server.maps.read.document import Objects, TiledObject
from tileglide_server.maps.read.geometry import tile_at
from tileglide_server.maps.read.properties import Properties, key_of
from tileglide_server.world.plan import MapObject


class CoveredTiles(Sequence[Tile]):
    """The tiles under a shape. They are found on first use, since a shape may cover millions."""

    def __init__(self, outline: Outline, bounds: Bounds, origin: Tile, file: Path) -> None:
        self._outline, self._bounds, self._origin, self._file = outline, bounds, origin, file

    def moved(self, dx: int, dy: int) -> "CoveredTiles":
        """The same tiles, once their map is shifted."""
        origin = Tile(self._origin.x + dx, self._origin.y + dy, self._origin.depth)
        return CoveredTiles(self._outline, self._bounds, origin, self._file)

    @cached_property
    def _tiles(self) -> tuple[Tile, ...]:
        tests = Budget(MAX_SHAPE_TESTS, "tests of a tile against a shape's edge")
        rows, columns = cover(self._outline, self._bounds, tests, self._file)
        x, y, depth = self._origin
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        return tuple(Tile(x + column, y + row, depth) for row, column in pairs)

    @overload
    def __getitem__(self, index: int) -> Tile: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Tile]: ...
    def __getitem__(self, index: int | slice) -> Tile | Sequence[Tile]:
        return self._tiles[index]

    def __iter__(self) -> Iterator[Tile]:
        return iter(self._tiles)

    def __len__(self) -> int:
        return len(self._tiles)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._tiles == tuple(other)

    def __repr__(self) -> str:
        return repr(self._tiles)


GameObjects = list[tuple[MapObject, TiledObject, LayerRole]]


def offer_objects(context: MapContext) -> tuple[MapContext, GameObjects]:
    """The map as the conventions should see it, and every object as the game sees it."""
    claimed = set(map(key_of, context.options.claimed))
    notation = context.options.notation
    roles, objects = [], []
    for role in context.roles:
        if isinstance(content := role.layer.content, Objects):
            kept = []
            for thing in content.objects:
                public = _describe(context, role, thing)
                if notation and (new := notation(public)) is not None:
                    properties = Properties(new.properties.items())
                    public = replace(public, kind=new.kind, name=new.name, properties=properties)
                    thing = replace(thing, kind=new.kind, name=new.name, properties=properties)
                objects.append((public, thing, role))
                if key_of(thing.kind) in claimed:
                    context.findings.find("left to the game's rules", f"class {quoted(thing.kind)}")
                else:
                    kept.append(thing)
            content = replace(content, objects=tuple(kept))
            role = replace(role, layer=replace(role.layer, content=content))
        roles.append(role)
    return replace(context, roles=roles), objects


def _describe(context: MapContext, role: LayerRole, thing: TiledObject) -> MapObject:
    outline, path = context.outline(thing, role), context.document.path
    origin = Tile(context.bounds.x, context.bounds.y, role.depth)
    return MapObject(
        kind=thing.kind,
        name=thing.name,
        tile=Tile(*tile_at(middle_of(outline)), role.depth),
        tiles=CoveredTiles(outline, context.bounds, origin, path),
        route=context.corners(thing, role),
        properties=thing.properties,
        map=context.name,
        layer=role.layer.names[-1],
        id=thing.id,
        source=context.source_of(thing),
    )

"""Finds what a map's objects and marking layers mean: starts, warps, markers, lamps and spawns."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tileglide_protocol.grid import Tile
from tileglide_server.maps.errors import printable, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.collision import blocks, opens
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.destinations import (
    WarpTarget,
    coordinates,
    listed_warps,
    not_understood,
    stated_destination,
    unmistakable_destination,
    unread_properties,
    warp_hints,
)
from tileglide_server.maps.interpret.edges import is_edge
from tileglide_server.maps.interpret.land import TOO_MANY_LAMPS, TerrainGrid
from tileglide_server.maps.interpret.markings import is_only
from tileglide_server.maps.interpret.roles import LayerRole, is_start_layer
from tileglide_server.maps.interpret.shapes import Coverage
from tileglide_server.maps.interpret.sides import has_sides
from tileglide_server.maps.limits import (
    MAX_LAMP_RADIUS,
    MAX_LAMPS,
    MAX_SPAWNS,
    MAX_WARP_TILES,
    MAX_WARPS,
    Budget,
)
from tileglide_server.maps.read.document import Cells, Objects, Shape, TiledObject
from tileglide_server.maps.read.geometry import clamped
from tileglide_server.maps.read.properties import Properties, key_of, split_words, stem_of, words_of
from tileglide_server.world.plan import Lamp, Spawn

LEADS_NOWHERE = "it does not say where it leads"
_WARP_WORDS = known.WARP_KINDS + known.DOUBTFUL_WARP_KINDS
_DEFAULT_LAMP_RADIUS = 5


class Certainty(IntEnum):
    """How surely something marks the player's start. The least wins."""

    CLASS = 0
    NAME = 1
    LAYER = 2
    PROPERTY = 3
    DOUBTFUL = 4
    ENTRY = 5


class Start(NamedTuple):
    """A possible start."""

    certainty: Certainty
    tile: Tile
    label: str


class Warp(NamedTuple):
    """A warp as its own map describes it."""

    label: str
    tiles: list[Tile]
    destination: WarpTarget | None
    unread: tuple[str, ...]  # properties that look like a destination, and were not understood


@dataclass(frozen=True, eq=False)
class Places:
    """All that was found."""

    starts: list[Start] = field(default_factory=list)
    warps: list[Warp] = field(default_factory=list)
    spawns: list[Spawn] = field(default_factory=list)
    markers: dict[str, Tile] = field(default_factory=dict)
    named: dict[str, Tile] = field(default_factory=dict)  # by `place_key`
    stand_ins: set[TiledObject] = field(default_factory=set)  # tile objects that are not scenery


def place_key(name: str) -> str:
    """How a name, or "#" and an object's ID, is looked up."""
    return name if name.startswith("#") else key_of(name)


def find_places(context: MapContext, land: TerrainGrid) -> Places:
    """Reads hidden layers too, since that is where most maps keep such things."""
    finder = _PlaceFinder(context, land)
    for role in context.roles:
        if isinstance(content := role.layer.content, Cells):
            finder.read_tile_layer(role, content)
        elif isinstance(content, Objects):
            for thing in content.objects:
                finder.read_object(role, thing)
    finder.read_map_properties()
    return finder.places


class _PlaceFinder:
    def __init__(self, context: MapContext, land: TerrainGrid) -> None:
        self.places = Places()
        self._context = context
        self._land = land
        self._warps = Budget(MAX_WARPS, "warps")
        self._warp_tiles = Budget(MAX_WARP_TILES, "warp tiles")

    def read_map_properties(self) -> None:
        properties, bounds = self._context.document.properties, self._context.bounds
        text = properties.text(*known.START_PROPERTY_NAMES)
        if position := coordinates(text.replace(",", " ").split()):
            self.places.starts.append(Start(Certainty.PROPERTY, Tile(*position), "a map property"))
        for origin, destination in listed_warps(properties):
            # Such a warp often lies a step beyond the edge, where nobody can go here.
            x, y = clamped(*origin, bounds)
            area = Coverage(np.array([y - bounds.y]), np.array([x - bounds.x]))
            self._add_warp("a map property", area, self._context.depths.start, destination)

    def read_tile_layer(self, role: LayerRole, cells: Cells) -> None:
        layer = role.layer
        if not layer.tiles:
            return
        if destination := unmistakable_destination(layer.properties):
            area = Coverage(*np.nonzero(cells.indices))
            unread = unread_properties(layer.properties, destination)
            self._add_warp(layer.label, area, role.depth, destination, unread)
        else:
            self._report_hints(layer.label, layer.properties)
        self._read_warp_tiles(role, cells)
        certainty = Certainty.LAYER if is_start_layer(layer) else None
        if certainty is None and layer.properties.flag(*known.ENTRY_FLAGS):
            certainty = Certainty.ENTRY
        if certainty is not None or not role.drawn:
            marked = cells.indices != 0
            if (usable := marked & self._land.walkable(role.depth)).any():
                marked = usable
            row, column = divmod(int(marked.argmax()), self._context.bounds.width)
            tile = self._land.tile(row, column, role.depth)
            self.places.named.setdefault(place_key(layer.names[-1]), tile)
            if certainty is not None:
                self.places.starts.append(Start(certainty, tile, layer.label))

    def _read_warp_tiles(self, role: LayerRole, cells: Cells) -> None:
        for index, tile in enumerate(role.layer.tiles, start=1):
            if not ((properties := tile.details.properties) or tile.details.kind):
                continue
            label = f"tile {tile.gid} of {role.layer.label}"
            destination = unmistakable_destination(properties)
            if destination is None and _names_a_warp({tile.details.kind}):
                destination = stated_destination(properties)
            if destination:
                self._context.shape_tests.spend(cells.indices.size, self._context.document.path)
                area = Coverage(*np.nonzero(cells.indices == index))
                unread = unread_properties(properties, destination)
                self._add_warp(label, area, role.depth, destination, unread)
            else:
                self._report_hints(label, properties)
                if key_of(tile.details.kind) in known.WARP_KINDS:
                    self._context.findings.ignore(label, LEADS_NOWHERE)

    def read_object(self, role: LayerRole, thing: TiledObject) -> None:
        kind, tile = key_of(thing.kind), self._context.tile_of(thing, role)
        for name in filter(None, (thing.name, f"#{thing.id}")):
            self.places.named.setdefault(place_key(name), tile)
        if self._read_own(role, thing, kind, tile):
            if kind != "lamp":  # a lamp's art is scenery
                self.places.stand_ins.add(thing)
            return
        if self._read_warp(role, thing, kind):
            return
        if (certainty := _start_certainty(role, thing)) is not None:
            self.places.starts.append(Start(certainty, tile, thing.label))
            self.places.stand_ins.add(thing)
        else:
            self._report_hints(thing.label, thing.properties)
            walls = has_sides(thing.properties) or is_edge(self._context, role, thing)
            collides = blocks(self._context, role, thing) or opens(thing) or role.confines_because
            if _looks_like_warp(role, thing) and not warp_hints(thing.properties):
                self._context.findings.ignore(thing.label, LEADS_NOWHERE)
            elif not (thing.tile or walls or collides):
                self._ignore(role, thing, kind)

    def _report_hints(self, label: str, properties: Properties) -> None:
        if unread := warp_hints(properties):
            self._context.findings.ignore(label, not_understood(unread))

    def _read_own(self, role: LayerRole, thing: TiledObject, kind: str, tile: Tile) -> bool:
        """This project's own classes."""
        spawned = thing.properties.text("kind") if kind in ("monster", "item") else ""
        if not (spawned or kind == "lamp" or (kind == "marker" and thing.name)):
            return False
        route = self._route(role, thing) if spawned and kind == "monster" else ()
        if not all(self._context.bounds.holds(each.x, each.y) for each in route or [tile]):
            self._context.findings.warn(thing.label, "it lies outside the map, so it is left out")
        elif spawned:
            self._add_spawn(thing, spawned, route[0] if route else tile, route)
        elif kind == "marker":
            self.places.markers.setdefault(thing.name, tile)
        else:
            self._add_lamp(thing, tile)
        return True

    def _add_spawn(
        self, thing: TiledObject, kind: str, tile: Tile, route: tuple[Tile, ...]
    ) -> None:
        if len(self.places.spawns) >= MAX_SPAWNS:
            problem = f"monsters and items over the limit of {MAX_SPAWNS:,} are left out"
            self._context.findings.warn(thing.label, problem)
            return
        speed = max(thing.properties.number("speed") or 0, 0) or None
        is_item, source = key_of(thing.kind) == "item", self._context.source_of(thing)
        spawn = Spawn(printable(kind), tile, printable(thing.name), route, speed, is_item, source)
        self.places.spawns.append(spawn)

    def _add_lamp(self, thing: TiledObject, tile: Tile) -> None:
        if len(self._land.lamps) >= MAX_LAMPS:
            self._context.findings.warn(thing.label, TOO_MANY_LAMPS)
            return
        radius = thing.properties.integer("radius") or _DEFAULT_LAMP_RADIUS
        self._land.lamps.append(Lamp(tile, min(max(radius, 1), MAX_LAMP_RADIUS)))

    def _route(self, role: LayerRole, thing: TiledObject) -> tuple[Tile, ...]:
        corners = self._context.corners(thing, role)
        return corners + corners[-2:0:-1] * (thing.shape is Shape.POLYLINE)

    def _read_warp(self, role: LayerRole, thing: TiledObject, kind: str) -> bool:
        layer_words = (w for w in split_words(role.layer.names[-1]) if w not in known.FILLER_WORDS)
        labels = {kind} if kind else {stem_of(thing.name), "".join(layer_words)}
        certain = not labels.isdisjoint(known.WARP_KINDS)
        destination = unmistakable_destination(thing.properties)
        if destination is None and (certain or _looks_like_warp(role, thing)):
            destination = stated_destination(thing.properties) or self._map_named_by(thing)
            unread = () if certain or destination else unread_properties(thing.properties, None)
            if unread and not warp_hints(thing.properties):
                self._context.findings.ignore(thing.label, not_understood(unread))
        if not (certain or destination):
            return False
        unread = unread_properties(thing.properties, destination)
        destination = _with_own_name(thing, destination)
        area = self._context.cover(self._context.outline(thing, role))
        self._add_warp(thing.label, area, role.depth, destination, unread)
        return True

    def _map_named_by(self, thing: TiledObject) -> WarpTarget | None:
        """A map beside this one, if an object has it as its name or class, or as in "to cave"."""
        maps, words = self._context.maps_beside, split_words(thing.name)
        rest = "".join(word for word in words if word not in _WARP_WORDS and word != "to")
        files = (maps.get(key_of(name)) for name in (thing.name, thing.kind, rest))
        return next((WarpTarget(file, is_a_guess=True) for file in files if file), None)

    def _add_warp(
        self,
        label: str,
        area: Coverage,
        depth: int,
        destination: WarpTarget | None,
        unread: tuple[str, ...] = (),
    ) -> None:
        self._warps.spend(1, self._context.document.path)
        self._warp_tiles.spend(len(area.rows), self._context.document.path)
        tiles = [self._land.tile(row, column, depth) for row, column in zip(*area, strict=True)]
        self.places.warps.append(Warp(label, tiles, destination, unread))

    def _ignore(self, role: LayerRole, thing: TiledObject, kind: str) -> None:
        if thing.shape is Shape.TEXT:
            reason = "text is not drawn"
        elif kind in known.EDGE_KINDS:
            reason = "a wall between tiles must be a polyline or a polygon"
        elif kind in ("monster", "item"):
            reason = "a monster or an item needs the property kind"
        elif kind in known.DOUBTFUL_START_NAMES:
            reason = "a spawn that names its creature is another game's, and not the start"
        else:
            reason = "no meaning is known for such objects"
        subject = f"class {quoted(thing.kind)}" if kind else thing.label
        if not (kind or thing.name):
            subject = f"the unnamed shapes of {role.layer.label}"
        self._context.findings.ignore(subject, reason)


def _names_a_warp(names: set[str]) -> bool:
    return any(not words_of(name).isdisjoint(_WARP_WORDS) for name in names)


def _looks_like_warp(role: LayerRole, thing: TiledObject) -> bool:
    """By its class, its name or its layer. A "Portal keeper" of class "npc" is no warp."""
    names = {thing.name, role.layer.names[-1]}
    if not thing.kind:
        return _names_a_warp(names)
    is_start = stem_of(thing.kind) in known.START_NAMES + known.DOUBTFUL_START_NAMES
    is_only_that = any(is_only(name, _WARP_WORDS) for name in names)
    return _names_a_warp({thing.kind}) or (is_only_that and not is_start)


def _with_own_name(thing: TiledObject, destination: WarpTarget | None) -> WarpTarget | None:
    """A warp that names no map may be named after one, unless it is in this project's notation."""
    stated = destination or WarpTarget()
    if stated.map or stated.place or thing.properties.has("dest_x", "intramap"):
        return destination
    if not thing.name or stem_of(thing.name) in known.WARP_KINDS:
        return destination
    return stated._replace(map=thing.name, is_a_guess=True)


def _start_certainty(role: LayerRole, thing: TiledObject) -> Certainty | None:
    kind, name, layer_name = map(stem_of, (thing.kind, thing.name, role.layer.names[-1]))
    if kind in known.START_NAMES:
        return Certainty.CLASS
    if name in known.START_NAMES:
        return Certainty.NAME
    if layer_name in known.START_NAMES:
        return Certainty.LAYER
    if thing.properties.flag(*known.ENTRY_FLAGS):
        return Certainty.ENTRY
    words = words_of(thing.name) | words_of(thing.kind) | words_of(role.layer.names[-1])
    if thing.properties.has(*known.SPAWNED_THING_NAMES) or words & {*known.SPAWNED_THING_WORDS}:
        return None
    doubtful = known.DOUBTFUL_START_NAMES
    unnamed = not name or not words.isdisjoint(known.START_NAMES)
    if name in doubtful or (unnamed and (kind or layer_name) in doubtful):
        return Certainty.DOUBTFUL
    return None

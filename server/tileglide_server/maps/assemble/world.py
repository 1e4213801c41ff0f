"""Stitches linked maps into the plan that the simulation starts from."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Terrain, Tile
from tileglide_protocol.manifest import MISSING_IMAGE, Colour, Manifest
from tileglide_server.maps.assemble.links import LinkedMaps, PlacedMap
from tileglide_server.maps.assemble.scale import figure_scale, view_radius
from tileglide_server.maps.errors import MapError
from tileglide_server.maps.interpret.edges import barred_steps
from tileglide_server.maps.interpret.game_objects import CoveredTiles
from tileglide_server.maps.interpret.roles import storey_px
from tileglide_server.maps.interpret.sprites import SpriteTable
from tileglide_server.maps.options import NO_OVERRIDES, MapOptions
from tileglide_server.maps.read.geometry import enclosing, window
from tileglide_server.world.plan import (
    Door,
    MapObject,
    MapPlan,
    RegionPlan,
    Spot,
    TileLayer,
    WorldPlan,
)

_BLACK = Colour(0, 0, 0)
_FULL_LIGHT = 255
_OBSTRUCTION = int(Terrain.BLOCKED | Terrain.LOW | Terrain.MIRROR)


def load_world(path: Path, options: MapOptions = NO_OVERRIDES) -> WorldPlan:
    """Reads a map, and the maps that its seams and warps lead to.

    Raises `MapError` if this map is broken, or has nothing to stand on. Trouble with an image or
    with a linked map only adds to the plan's warnings.
    """
    linked = LinkedMaps(Path(path), options)
    first = linked.first
    if first.start is None:
        raise MapError(first.path, first.start_because)
    regions = tuple(stitch(members, linked.keys) for members in linked.regions)
    hashes = [image.sha256 for region in regions for image in region.manifest.images]
    markers: dict[str, Spot] = {}
    for member in linked.maps:
        for name, tile in member.loaded.places.markers.items():
            markers.setdefault(name, Spot(member.region, member.move(tile)))
    return WorldPlan(
        regions=regions,
        start=Spot(0, first.start),
        images={key: linked.loader.images.contents[key] for key in hashes if key != MISSING_IMAGE},
        markers=markers,
        warnings=linked.warnings,
        properties=first.context.document.properties,
        files=tuple(dict.fromkeys([first.path.resolve(), *linked.loader.finder.found])),
    )


def stitch(members: list[PlacedMap], keys: dict[PlacedMap, str]) -> RegionPlan:
    """One region, from the maps that were placed in it."""
    context = members[0].loaded.context
    bounds = enclosing(member.bounds for member in members)
    lowest = min(member.loaded.context.depths.start for member in members)
    count = max(member.loaded.context.depths.stop for member in members) - lowest
    terrain, heights, sides = np.zeros((3, count, bounds.height, bounds.width), np.uint8)
    layers: list[dict[int, NDArray[np.uint16]]] = [{} for _ in range(count)]
    table = SpriteTable(context.document.path)
    doors: dict[Tile, Door] = {}
    objects: list[MapObject] = []
    named: dict[str, int] = {}
    tile_layers: list[TileLayer] = []
    for member in members:
        land, scenery = member.loaded.land, member.loaded.scenery
        numbers = np.array(table.absorb(member.loaded.context.art.table), np.uint16)
        part = window(bounds, member.bounds)
        for own, depth in enumerate(land.depths):
            terrain[depth - lowest][part] = land.terrain[own]
            heights[depth - lowest][part] = land.heights[own]
            sides[depth - lowest][part] = land.sides[own]
            for number, sprites in scenery.layers[own].items():
                blank = np.zeros(terrain.shape[1:], np.uint16)
                layers[depth - lowest].setdefault(number, blank)[part] = numbers[sprites]
        for tile, door in scenery.doors.items():
            doors[member.move(tile)] = Door(door.layer, int(numbers[door.open_sprite]))
        objects += (_moved(each, member, numbers) for each in member.loaded.objects)
        named = _renumbered(scenery.named_sprites, numbers) | named
        for layer in scenery.tile_layers:
            own_sprites = _renumbered(layer.named_sprites, numbers)
            tile_layers.append(layer._replace(bounds=member.bounds, named_sprites=own_sprites))

    background = context.document.background
    return RegionPlan(
        manifest=Manifest(
            projection=context.document.projection,
            tile_width=context.grid.width,
            tile_height=context.grid.height,
            storey_px=storey_px(context.document),
            figure_scale=figure_scale(context),
            background=background._replace(alpha=255) if background.alpha else _BLACK,
            bounds=bounds,
            images=tuple(table.images),
            sprites=tuple(table.sprites),
            figures=(),
        ),
        maps=tuple(_map_plan(member, keys[member]) for member in members),
        lowest_depth=lowest,
        terrain=terrain,
        heights=heights,
        layers=tuple(layers),
        lamps=tuple(
            lamp._replace(tile=member.move(lamp.tile))
            for member in members
            for lamp in member.loaded.land.lamps
        ),
        doors=doors,
        warps=_open_warps(members, terrain, bounds, lowest),
        spawns=tuple(
            spawn._replace(tile=member.move(spawn.tile), route=tuple(map(member.move, spawn.route)))
            for member in members
            for spawn in member.loaded.places.spawns
        ),
        view_radius=view_radius(context),
        edges=barred_steps(sides) if sides.any() else None,
        objects=tuple(objects),
        tile_layers=tuple(tile_layers),
        named_sprites=named,
        map_properties={m.loaded.name: m.loaded.context.document.properties for m in members[::-1]},
    )


def _renumbered(sprites: Mapping[str, int], numbers: NDArray[np.uint16]) -> dict[str, int]:
    return {name: int(numbers[old]) for name, old in sprites.items()}


def _moved(thing: MapObject, member: PlacedMap, sprites: NDArray[np.uint16]) -> MapObject:
    assert isinstance(thing.tiles, CoveredTiles)
    return replace(
        thing,
        tile=member.move(thing.tile),
        tiles=thing.tiles.moved(member.dx, member.dy),
        route=tuple(map(member.move, thing.route)),
        sprite=int(sprites[thing.sprite]),
    )


def _map_plan(member: PlacedMap, key: str) -> MapPlan:
    light = member.loaded.context.document.properties.integer("ambient_light")
    light = _FULL_LIGHT if light is None else min(max(light, 0), _FULL_LIGHT)
    start = member.loaded.start
    return MapPlan(member.loaded.name, member.bounds, light, key, start and member.move(start))


def _open_warps(
    members: list[PlacedMap], terrain: NDArray[np.uint8], bounds: Bounds, lowest: int
) -> dict[Tile, Spot]:
    warps: dict[Tile, Spot] = {}
    for member in members:
        for warp, arrival in member.links:
            # Other games set off a door by touch or by click. Here it must be stepped on.
            tiles = list(filter(member.loaded.land.is_walkable, warp.tiles)) or warp.tiles
            for tile in map(member.move, tiles):
                index = (tile.depth - lowest, tile.y - bounds.y, tile.x - bounds.x)
                bits = int(terrain[index]) & ~_OBSTRUCTION
                terrain[index] = bits | Terrain.FLOOR | Terrain.WARP
                warps[tile] = arrival
    return warps

"""Says what the reader made of a map, and why, so that its author can correct a guess."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.maps.assemble.links import LinkedMaps
from tileglide_server.maps.assemble.single_map import LoadedMap
from tileglide_server.maps.assemble.world import stitch
from tileglide_server.maps.errors import MapError, printable, quoted
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.interpret.land import TerrainGrid
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.terrain import read_terrain
from tileglide_server.maps.interpret.unread import note_unread_collision
from tileglide_server.maps.options import NO_OVERRIDES, MapOptions
from tileglide_server.maps.read.document import Cells, ImageLayer, Objects
from tileglide_server.world.plan import RegionPlan

_KINDS: dict[type, str] = {Cells: "tiles", Objects: "objects", ImageLayer: "image"}


@dataclass(frozen=True, slots=True)
class LayerReport:
    """What one layer is used for."""

    name: str  # with its groups, joined by slashes
    kind: str  # tiles, objects, image or unknown
    depth: int
    use: str
    because: str


@dataclass(frozen=True, slots=True)
class MapReport:
    """One map, as the reader understands it. All of its text is safe to print."""

    name: str
    orientation: str
    width: int
    height: int
    origin: tuple[int, int]  # the least x and y, which an infinite map may have below 0
    tile_width: int
    tile_height: int
    blocked: int  # tiles that the map marks as colliding
    blocked_otherwise: int | None  # with the other choice of `tile_shapes`, if that differs
    edge_walls: int  # tiles with a wall on a side
    walkable: int
    start: Tile | None  # None if there is nothing to stand on
    start_because: str
    warps: int
    followed_warps: int
    linked_maps: tuple[str, ...]
    layers: tuple[LayerReport, ...]
    found: tuple[str, ...]
    guessed: tuple[str, ...]
    ignored: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class MapOverview:
    """What a picture of a map shows: its region, even if that has nothing to stand on."""

    report: MapReport
    region: RegionPlan
    images: Mapping[bytes, bytes]
    start: Tile | None
    dead_warps: tuple[Tile, ...]  # the tiles of warps that are not followed
    files: tuple[Path, ...]


def overview_map(path: Path, options: MapOptions = NO_OVERRIDES) -> MapOverview:
    """As `inspect_map`, with all that is needed to draw the map."""
    linked = LinkedMaps(Path(path), options)
    members = linked.regions[0]
    dead_warps: list[Tile] = []
    for member in members:
        followed = {id(link.warp) for link in member.links}
        dead = (warp for warp in member.loaded.places.warps if id(warp) not in followed)
        dead_warps += (member.move(tile) for warp in dead for tile in warp.tiles)
    images, start = linked.loader.images.contents, linked.first.start
    report, files = _report_on(linked), tuple(linked.loader.finder.found)
    return MapOverview(
        report, stitch(members, linked.keys), images, start, tuple(dead_warps), files
    )


def inspect_map(path: Path, options: MapOptions = NO_OVERRIDES) -> MapReport:
    """Reads a map as `load_world` does, but also reports on one that has nothing to stand on."""
    return _report_on(LinkedMaps(Path(path), options))


def _report_on(linked: LinkedMaps) -> MapReport:
    loaded = linked.first
    context, land = loaded.context, loaded.land
    _note_contents(loaded)
    note_unread_collision(context)
    blocked = _count_blocked(land)
    return MapReport(
        name=loaded.name,
        orientation=context.document.projection.name.lower(),
        width=context.bounds.width,
        height=context.bounds.height,
        origin=(context.bounds.x, context.bounds.y),
        tile_width=context.grid.width,
        tile_height=context.grid.height,
        blocked=blocked,
        blocked_otherwise=_other_reading(context, blocked),
        edge_walls=int(np.count_nonzero(land.sides)),
        walkable=sum(int(np.count_nonzero(land.walkable(depth))) for depth in land.depths),
        start=loaded.start,
        start_because=loaded.start_because,
        warps=len(loaded.places.warps),
        followed_warps=len(linked.maps[0].links),
        linked_maps=tuple(printable(each.loaded.path.name) for each in linked.maps[1:]),
        layers=tuple(_describe(role, loaded) for role in context.roles),
        found=tuple(context.findings.found),
        guessed=tuple(context.findings.guessed),
        ignored=tuple(context.findings.ignored),
        warnings=linked.warnings,
    )


def _count_blocked(land: TerrainGrid) -> int:
    return int(np.count_nonzero(land.terrain & int(Terrain.BLOCKED)))


def _other_reading(context: MapContext, blocked: int) -> int | None:
    """Some games add their tiles' shapes to a collision layer, and others mean the layer alone."""
    has_shapes = any(tile.details.shapes for tile in context.tiles)
    if not (has_shapes and any(role.blocks_because for role in context.roles)):
        return None
    options = replace(context.options, tile_shapes=not context.uses_tile_shapes)
    try:
        other = _count_blocked(read_terrain(replace(context, options=options, findings=Findings())))
    except MapError:  # a limit that only the other reading passes
        return None
    if other == blocked:
        return None
    if context.options.tile_shapes is None:
        use, flag = ("left out", "--") if options.tile_shapes else ("added", "--no-")
        context.findings.guess(
            "the collision shapes of tiles",
            f"{use} beside the collision layer, so {blocked:,} tiles block; "
            f"with {flag}tile-shapes, {other:,} would",
        )
    return other


def _note_contents(loaded: LoadedMap) -> None:
    findings = loaded.context.findings
    for warp in loaded.places.warps:
        for x, y, _ in warp.tiles[:1]:
            findings.find("warps", f"{warp.label} at ({x}, {y})")
    for kind, count in Counter(spawn.kind for spawn in loaded.places.spawns).items():
        findings.find("monsters and items", f"{count} {quoted(kind)}")
    for name in loaded.places.markers:
        findings.find("markers", quoted(name))
    for meaning, things in (("lamps", loaded.land.lamps), ("doors", loaded.scenery.doors)):
        if things:
            findings.find(meaning, f"{len(things):,}")


def _describe(role: LayerRole, loaded: LoadedMap) -> LayerReport:
    content = role.layer.content
    choices = sorted(loaded.scenery.stances.get(role, ()))
    stances = dict.fromkeys(choice.stance.name.lower() for choice in choices)
    uses = [" and ".join(stances)] if stances else []
    is_image = isinstance(content, ImageLayer)
    reasons = [choice.because for choice in choices]
    if role.confines_because:
        uses.append("walkable mask")
        reasons.append(role.confines_because)
    if role.blocks_because:
        uses.append("collision")
        reasons.append(role.blocks_because)
    if not uses:
        uses = ["not drawn"]
        reasons = [
            role.unseen_because or ("it has no usable image" if is_image else "it holds no art")
        ]
    return LayerReport(
        name=printable("/".join(role.layer.names)),
        kind=_KINDS.get(type(content), "unknown"),
        depth=role.depth,
        use=", ".join(uses),
        because="; ".join(dict.fromkeys(reasons)),
    )

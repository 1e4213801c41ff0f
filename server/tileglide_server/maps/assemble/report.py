"""Says what the reader made of a map, and why, so that its author can correct a guess."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.maps.assemble.links import LinkedMaps
from tileglide_server.maps.assemble.single_map import LoadedMap
from tileglide_server.maps.errors import printable, quoted
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.options import NO_OVERRIDES, MapOptions
from tileglide_server.maps.read.document import Cells, ImageLayer, Objects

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


def inspect_map(path: Path, options: MapOptions = NO_OVERRIDES) -> MapReport:
    """Reads a map as `load_world` does, but also reports on one that has nothing to stand on."""
    atlas = LinkedMaps(Path(path), options)
    survey = atlas.first
    site, land = survey.site, survey.land
    _note_contents(survey)
    return MapReport(
        name=survey.name,
        orientation=site.document.projection.name.lower(),
        width=site.bounds.width,
        height=site.bounds.height,
        origin=(site.bounds.x, site.bounds.y),
        tile_width=site.grid.width,
        tile_height=site.grid.height,
        blocked=int(np.count_nonzero(land.terrain & int(Terrain.BLOCKED))),
        walkable=sum(int(np.count_nonzero(land.walkable(depth))) for depth in land.depths),
        start=survey.start,
        start_because=survey.start_because,
        warps=len(survey.places.warps),
        followed_warps=len(atlas.maps[0].links),
        linked_maps=tuple(printable(each.survey.path.name) for each in atlas.maps[1:]),
        layers=tuple(_describe(role, survey) for role in site.roles),
        found=tuple(site.findings.found),
        guessed=tuple(site.findings.guessed),
        ignored=tuple(site.findings.ignored),
        warnings=atlas.warnings,
    )


def _note_contents(survey: LoadedMap) -> None:
    findings = survey.site.findings
    for warp in survey.places.warps:
        for x, y, _ in warp.tiles[:1]:
            findings.find("warps", f"{warp.label} at ({x}, {y})")
    for kind, count in Counter(spawn.kind for spawn in survey.places.spawns).items():
        findings.find("monsters and items", f"{count} {quoted(kind)}")
    for name in survey.places.markers:
        findings.find("markers", quoted(name))
    for meaning, things in (("lamps", survey.land.lamps), ("doors", survey.scenery.doors)):
        if things:
            findings.find(meaning, f"{len(things):,}")


def _describe(role: LayerRole, survey: LoadedMap) -> LayerReport:
    content = role.layer.content
    choices = sorted(survey.scenery.stances.get(role, ()))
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

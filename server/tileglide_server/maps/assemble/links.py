"""Follows seams and warps from the first map, and places each map that it finds in a region.

Maps are visited nearest first. Only the first must be sound: a link to a map that is broken, or
that does not fit, is a warning, and play goes on without it.
"""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.limits import MAX_REGION_SIDE, MAX_SPRITES
from tileglide_server.maps.assemble.arrivals import arrival_in
from tileglide_server.maps.assemble.single_map import LoadedMap, MapLoader
from tileglide_server.maps.errors import MapError, listed, printable, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.destinations import Destination, not_understood
from tileglide_server.maps.interpret.places import Warp, place_key
from tileglide_server.maps.interpret.roles import storey_px
from tileglide_server.maps.interpret.sprites import MAX_MAP_IMAGES
from tileglide_server.maps.limits import MAX_CELLS, MAX_COORDINATE, MAX_MAPS
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.files import identity
from tileglide_server.maps.read.geometry import enclosing, overlap
from tileglide_server.world.plan import Spot

_SIDES = ("north", "east", "south", "west")


class FollowedWarp(NamedTuple):
    """A warp that leads somewhere."""

    warp: Warp
    arrival: Spot


@dataclass(frozen=True, eq=False)
class Placement:
    """A map in its region."""

    survey: LoadedMap
    region: int
    dx: int = 0
    dy: int = 0
    links: list[FollowedWarp] = field(default_factory=list)

    @property
    def bounds(self) -> Bounds:
        """The map's tiles, in the region's coordinates."""
        x, y, width, height = self.survey.site.bounds
        return Bounds(x + self.dx, y + self.dy, width, height)

    def move(self, tile: Tile) -> Tile:
        """One of the map's tiles, in the region's coordinates."""
        return Tile(tile.x + self.dx, tile.y + self.dy, tile.depth)


class LinkedMaps:
    """Every map that can be reached from one."""

    def __init__(self, path: Path, options: MapOptions) -> None:
        self.loader = MapLoader(options)
        self.regions: list[list[Placement]] = []
        self.first = self.loader.survey(path, first=True)
        self._surveys: dict[str, LoadedMap | MapError] = {identity(path): self.first}
        self._paths: dict[tuple[str, LoadedMap], Path | None] = {}
        self._placements: dict[LoadedMap, Placement] = {}
        self._left_out: dict[str, str] = {}
        self._unvisited: deque[Placement] = deque()
        self._found_region(self.first)
        while self._unvisited:
            here = self._unvisited.popleft()
            for warp in here.survey.places.warps:
                self._follow(here, warp)

    @property
    def maps(self) -> list[Placement]:
        """The first map, then the others in the order found."""
        return list(self._placements.values())

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a player should be told, with all missing images in one line."""
        surveys = list(self._placements)
        lines = [f"{each.path}: {line}" for each in surveys for line in each.site.findings.warnings]
        missing = {k: v for each in surveys for k, v in each.site.artist.missing.items()}
        if missing:
            images = listed(f"{quoted(name)} ({problem})" for name, problem in missing.items())
            lines.insert(0, f"{self.first.path}: placeholders stand in for {images}")
        if self._left_out:
            maps = listed(self._left_out.values())
            lines.append(
                f"{self.first.path}: the limit is {MAX_MAPS} maps, which leaves out {maps}"
            )
        return tuple(map(printable, lines))

    def _found_region(self, survey: LoadedMap) -> None:
        members = [Placement(survey, len(self.regions))]
        self.regions.append(members)
        self._placements[survey] = members[0]
        for member in members:  # grows as seams are joined
            self._unvisited.append(member)
            for side in _SIDES:
                if reference := member.survey.site.document.properties.text(f"seam_{side}"):
                    self._join(member, side, reference)

    def _join(self, here: Placement, side: str, reference: str) -> None:
        findings, label = here.survey.site.findings, f"seam_{side}"
        other = self._open(here.survey, reference, label, expected=True)
        if other is None:
            return
        wanted = _beside(here, side, other)
        if placed := self._placements.get(other):
            agrees = (placed.region, placed.bounds) == (wanted.region, wanted.bounds)
            problem = "" if agrees else "is already placed elsewhere"
        elif not (problem := self._misfit(wanted)):
            self._placements[other] = wanted
            self.regions[here.region].append(wanted)
        if problem:
            findings.warn(label, f"not joined, because {quoted(reference)} {problem}")
        else:
            findings.find("seams", f"{quoted(reference)} to the {side}")

    def _misfit(self, new: Placement) -> str:
        members = self.regions[new.region]
        sites = [each.survey.site for each in (*members, new)]
        first, last = sites[0], sites[-1]
        if first.grid != last.grid:
            return "has another orientation or tile size"
        if last.depths != range(1) and storey_px(first.document) != storey_px(last.document):
            return "has another storey_px"
        if any(overlap(member.bounds, new.bounds) for member in members):
            return "would overlap another map"
        x, y, width, height = enclosing(each.bounds for each in (*members, new))
        if max(width, height) > MAX_REGION_SIDE or max(abs(x), abs(y)) > MAX_COORDINATE:
            return f"would stretch the region past {MAX_REGION_SIDE:,} tiles a side"
        tables = [site.artist.table for site in sites]
        images = {image for table in tables for image in table.images}
        if len(images) > MAX_MAP_IMAGES or sum(len(t.sprites) for t in tables) > MAX_SPRITES:
            return "would give the region too many images or sprites"
        grown = [[*each, new] if each is members else each for each in self.regions]
        if sum(map(_stitched_cells, grown)) > MAX_CELLS:
            return f"would take the world over {MAX_CELLS:,} cells"
        return ""

    def _follow(self, here: Placement, warp: Warp) -> None:
        findings, destination = here.survey.site.findings, warp.destination
        label, other = f"warp {warp.label}", here.survey
        if destination and destination.is_a_guess and not self._locate(destination.map, other):
            in_this_map = destination._replace(map="", is_a_guess=False)
            destination = in_this_map if destination.position else None
        if warp.unread:
            # With a map and a spot in it, the rest is more likely a detail, such as a facing.
            whole = destination and destination.map and (destination.position or destination.place)
            say = findings.ignore if whole or not destination else findings.warn
            say(label, not_understood(warp.unread))
        if destination is None or not warp.tiles:
            reason = "it lies outside the map" if destination else "it does not say where it leads"
            findings.ignore(label, reason)
            return
        if destination.may_be_place and place_key(destination.map) in other.places.named:
            destination = Destination(place=destination.map)
        if destination.map:
            if (opened := self._open(other, destination.map, label, expected=False)) is None:
                return
            other = opened
        tile, guess, problem = arrival_in(other, destination)
        if problem:
            findings.warn(label, problem)
        if tile is None:
            return
        if destination.is_a_guess:
            findings.guess(label, "it names no map, so it leads to the one that it is named after")
        if guess:
            findings.guess(label, guess)
        if other not in self._placements:
            self._found_region(other)
        there = self._placements[other]
        here.links.append(FollowedWarp(warp, Spot(there.region, there.move(tile))))
        arrival = f"{quoted(other.path.name)} ({tile.x}, {tile.y})"
        findings.find("warps followed", f"{warp.label} to {arrival}")

    def _open(
        self, origin: LoadedMap, reference: str, label: str, *, expected: bool
    ) -> LoadedMap | None:
        """A linked map, or None once the reason is noted."""
        findings = origin.site.findings
        if (path := self._locate(reference, origin)) is None:
            if expected:
                findings.warn(label, f"the map {quoted(reference)} is not there")
            else:
                findings.ignore(f"map {quoted(reference)}", "not there, so warps to it do nothing")
            return None
        if (key := identity(path)) not in self._surveys:
            if not self.loader.options.follow_links:
                findings.ignore(label, "an option says not to follow links")
                return None
            if len(self._surveys) >= MAX_MAPS:
                self._left_out[key] = quoted(path.name)
                return None
            try:
                self._surveys[key] = self.loader.survey(path, first=False)
            except MapError as error:
                self._surveys[key] = error
        if isinstance(other := self._surveys[key], MapError):
            findings.warn(label, f"not followed, because of {other}")
            return None
        return other

    def _locate(self, reference: str, origin: LoadedMap) -> Path | None:
        if (reference, origin) not in self._paths:
            self._paths[reference, origin] = self._search(reference, origin.path)
        return self._paths[reference, origin]

    def _search(self, reference: str, referrer: Path) -> Path | None:
        """Games name a map without its suffix, or by that of the format that they export."""
        if "://" in reference:
            return None
        suffixes = dict.fromkeys((referrer.suffix, *known.MAP_SUFFIXES))
        for name in dict.fromkeys((reference, unquote(reference))):
            stem = name.rpartition(".")[0] or name
            exact = [name] if name.casefold().endswith(known.MAP_SUFFIXES) else []
            guesses = [base + suffix for base in (name, stem) for suffix in suffixes]
            for guess in dict.fromkeys(exact + guesses):
                if path := self.loader.finder.find(guess, referrer):
                    return path
        return None


def _beside(here: Placement, side: str, other: LoadedMap) -> Placement:
    mine, theirs = here.bounds, other.site.bounds
    along = here.survey.site.document.properties.integer(f"seam_{side}_offset") or 0
    x, y = {
        "north": (mine.x + along, mine.y - theirs.height),
        "east": (mine.x + mine.width, mine.y + along),
        "south": (mine.x + along, mine.y + mine.height),
        "west": (mine.x - theirs.width, mine.y + along),
    }[side]
    return Placement(other, here.region, x - theirs.x, y - theirs.y)


def _stitched_cells(members: list[Placement]) -> int:
    """A region's arrays cover the gaps between its maps too."""
    bounds = enclosing(member.bounds for member in members)
    layers: dict[int, int] = {}
    for survey in (member.survey for member in members):
        for depth, own in zip(survey.site.depths, survey.scenery.layers, strict=True):
            layers[depth] = max(layers.get(depth, 1), len(own))
    return bounds.width * bounds.height * sum(layers.values())

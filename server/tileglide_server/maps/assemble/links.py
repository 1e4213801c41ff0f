"""Follows seams, worlds and warps from the first map, and places each map in a region.

Maps are visited nearest first. Only the first must be sound: a link to a map that is broken, or
that does not fit, is a warning, and play goes on without it.
"""

import os
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.limits import MAX_REGION_SIDE, MAX_SPRITES
from tileglide_server.maps.assemble.map_index import MapIndex, first_map_of
from tileglide_server.maps.assemble.single_map import LoadedMap, MapLoader, arrival_in
from tileglide_server.maps.errors import MapError, listed, printable, quoted
from tileglide_server.maps.interpret.destinations import WarpTarget, not_understood
from tileglide_server.maps.interpret.places import LEADS_NOWHERE, Warp, place_key
from tileglide_server.maps.interpret.roles import storey_px
from tileglide_server.maps.interpret.sprites import MAX_MAP_IMAGES
from tileglide_server.maps.limits import MAX_CELLS, MAX_COORDINATE, MAX_JOINED_MAPS, MAX_MAPS
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.files import identity
from tileglide_server.maps.read.geometry import enclosing, overlap, touch
from tileglide_server.maps.read.world_file import WORLD_SUFFIX
from tileglide_server.world.plan import Spot

_SIDES = ("north", "east", "south", "west")


class FollowedWarp(NamedTuple):
    """A warp that leads somewhere."""

    warp: Warp
    arrival: Spot


@dataclass(frozen=True, eq=False)
class PlacedMap:
    """A map in its region."""

    loaded: LoadedMap
    region: int
    dx: int = 0
    dy: int = 0
    links: list[FollowedWarp] = field(default_factory=list)

    @property
    def bounds(self) -> Bounds:
        """The map's tiles, in the region's coordinates."""
        x, y, width, height = self.loaded.context.bounds
        return Bounds(x + self.dx, y + self.dy, width, height)

    def move(self, tile: Tile) -> Tile:
        """One of the map's tiles, in the region's coordinates."""
        return Tile(tile.x + self.dx, tile.y + self.dy, tile.depth)


class LinkedMaps:
    """Every map that can be reached from one."""

    def __init__(self, path: Path, options: MapOptions) -> None:
        if path.suffix.casefold() == WORLD_SUFFIX:
            path, world = first_map_of(path), path
        else:
            world = None
        self.loader = MapLoader(path, options)
        self._index = MapIndex(self.loader.finder, world)
        self.regions: list[list[PlacedMap]] = []
        self.first = self.loader.load(path, first=True)
        self._loaded: dict[str, LoadedMap | MapError] = {identity(path): self.first}
        self._placements: dict[LoadedMap, PlacedMap] = {}
        self._left_out: dict[str, str] = {}
        self._unvisited: deque[PlacedMap] = deque()
        self._found_region(self.first)
        self._follow_warps()
        for more in options.more_maps:
            self._add_unlinked(more)
            self._follow_warps()

    @property
    def maps(self) -> list[PlacedMap]:
        """The first map, then the others in the order found."""
        return list(self._placements.values())

    @cached_property
    def keys(self) -> dict[PlacedMap, str]:
        """A name for each map that stays when its title changes."""
        keys: dict[str, PlacedMap] = {}
        folder = self.first.path.resolve().parent
        for member in self.maps:
            path = member.loaded.path.resolve()
            with suppress(ValueError):  # on another drive
                path = Path(os.path.relpath(path, folder))
            short, full = (printable(each.as_posix()) for each in (path.with_suffix(""), path))
            keys[full if short in keys else short] = member
        return {member: key for key, member in keys.items()}

    @property
    def warnings(self) -> tuple[str, ...]:
        """What whoever runs the map should be told, with all missing images in one line."""
        maps = list(self._placements)
        lines = [f"{each.path}: {line}" for each in maps for line in each.context.findings.warnings]
        missing = {k: v for each in maps for k, v in each.context.art.missing.items()}
        if missing:
            images = listed(f"{quoted(name)} ({problem})" for name, problem in missing.items())
            lines.insert(0, f"{self.first.path}: placeholders stand in for {images}")
        guesses: dict[Path, list[str]] = {}
        for reference, path in self.loader.finder.guesses.items():
            guesses.setdefault(path.parent, []).append(quoted(reference))
        lines += (
            f"{self.first.path}: {listed(lost)}: not there, so taken from {folder.resolve()}"
            for folder, lost in guesses.items()
        )
        if self._left_out:
            names = listed(self._left_out.values())
            lines.append(
                f"{self.first.path}: the limit is {MAX_MAPS} maps, which leaves out {names}"
            )
        return tuple(map(printable, lines))

    def _follow_warps(self) -> None:
        while self._unvisited:
            here = self._unvisited.popleft()
            for warp in here.loaded.places.warps:
                self._follow(here, warp)

    def _add_unlinked(self, path: Path) -> None:
        """A map that was asked for by name must be sound, like the first."""
        loaded = self._loaded.get(identity(path))
        if not isinstance(loaded, LoadedMap):
            if len(self._loaded) >= MAX_MAPS:
                raise MapError(path, f"a world may have {MAX_MAPS} maps, and this is one more")
            loaded = self.loader.load(self.loader.finder.note(path), first=False)
            self._loaded[identity(path)] = loaded
        if loaded not in self._placements:
            self._found_region(loaded)

    def _found_region(self, loaded: LoadedMap) -> None:
        members = [PlacedMap(loaded, len(self.regions))]
        self.regions.append(members)
        self._placements[loaded] = members[0]
        for member in members:  # grows as maps are joined
            self._unvisited.append(member)
            for side in _SIDES:
                if reference := member.loaded.context.document.properties.text(f"seam_{side}"):
                    self._join_seam(member, side, reference)
            if self.loader.options.follow_links:
                self._join_world(member)

    def _join_seam(self, here: PlacedMap, side: str, reference: str) -> None:
        findings, label = here.loaded.context.findings, f"seam_{side}"
        if (path := self._index.locate(reference, here.loaded.path)) is None:
            findings.warn(label, f"the map {quoted(reference)} is not there")
        elif other := self._open(here.loaded, path, label):
            if problem := self._place(_beside(here, side, other)):
                findings.warn(label, f"not joined, because {quoted(reference)} {problem}")
            else:
                findings.find("seams", f"{quoted(reference)} to the {side}")

    def _join_world(self, here: PlacedMap) -> None:
        findings = here.loaded.context.findings
        if (world := self._index.world_of(here.loaded.path, findings)) is None:
            return
        label = f"world {quoted(world.path.name)}"
        for entry in world.neighbours:
            if identity(entry.path) not in self._loaded and len(self._loaded) >= MAX_JOINED_MAPS:
                findings.warn(label, f"only the nearest {MAX_JOINED_MAPS} maps are joined")
            elif other := self._open(here.loaded, entry.path, label):
                name = quoted(entry.path.name)
                wanted, is_exact = _in_world(here, world.pixels, other, entry.pixels)
                if not touch(here.bounds, wanted.bounds):
                    continue
                if problem := self._place(wanted):
                    findings.ignore(f"{name} of {label}", f"not joined, because it {problem}")
                    continue
                findings.find(f"neighbours in {label}", name)
                if not is_exact:
                    findings.guess(f"{name} of {label}", "it lies between tiles, so it is moved")

    def _place(self, wanted: PlacedMap) -> str:
        """Adds a map to a region, or says why not."""
        if placed := self._placements.get(wanted.loaded):
            agrees = (placed.region, placed.bounds) == (wanted.region, wanted.bounds)
            return "" if agrees else "is already placed elsewhere"
        if not (problem := self._misfit(wanted)):
            self._placements[wanted.loaded] = wanted
            self.regions[wanted.region].append(wanted)
        return problem

    def _misfit(self, new: PlacedMap) -> str:
        members = self.regions[new.region]
        contexts = [each.loaded.context for each in (*members, new)]
        first, last = contexts[0], contexts[-1]
        if first.grid != last.grid:
            return "has another orientation or tile size"
        if last.depths != range(1) and storey_px(first.document) != storey_px(last.document):
            return "has another storey_px"
        if any(overlap(member.bounds, new.bounds) for member in members):
            return "would overlap another map"
        x, y, width, height = enclosing(each.bounds for each in (*members, new))
        if max(width, height) > MAX_REGION_SIDE or max(abs(x), abs(y)) > MAX_COORDINATE:
            return f"would stretch the region past {MAX_REGION_SIDE:,} tiles a side"
        tables = [context.art.table for context in contexts]
        images = {image for table in tables for image in table.images}
        if len(images) > MAX_MAP_IMAGES or sum(len(t.sprites) for t in tables) > MAX_SPRITES:
            return "would give the region too many images or sprites"
        grown = [[*each, new] if each is members else each for each in self.regions]
        if sum(map(_stitched_cells, grown)) > MAX_CELLS:
            return f"would take the world over {MAX_CELLS:,} cells"
        return ""

    def _follow(self, here: PlacedMap, warp: Warp) -> None:
        findings, destination = here.loaded.context.findings, warp.destination
        label, other = f"warp {warp.label}", here.loaded
        if (
            destination
            and destination.is_a_guess
            and not self._index.locate(destination.map, other.path)
        ):
            in_this_map = destination._replace(map="", is_a_guess=False)
            destination = in_this_map if destination.position else None
        if warp.unread:
            # With a map and a spot in it, the rest is more likely a detail, such as a facing.
            whole = destination and destination.map and (destination.position or destination.place)
            say = findings.ignore if whole or not destination else findings.warn
            say(label, not_understood(warp.unread))
        if destination is None or not warp.tiles:
            reason = "it lies outside the map" if destination else LEADS_NOWHERE
            findings.ignore(label, reason)
            return
        if destination.may_be_place and place_key(destination.map) in other.places.named:
            destination = WarpTarget(place=destination.map)
        if destination.map:
            if (opened := self._open_named(other, destination.map, label)) is None:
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

    def _open_named(self, origin: LoadedMap, reference: str, label: str) -> LoadedMap | None:
        findings = origin.context.findings
        path = self._index.locate(reference, origin.path)
        if path is None and (titled := self._index.titled(reference, origin.path)):
            path = titled[0]
            if len(titled) > 1:
                guess = f"{len(titled)} maps are called {quoted(reference)}; the nearest is taken"
                findings.guess(label, guess)
        if path is None:
            findings.ignore(f"map {quoted(reference)}", "not there, so warps to it do nothing")
            return None
        return self._open(origin, path, label)

    def _open(self, origin: LoadedMap, path: Path, label: str) -> LoadedMap | None:
        """A linked map, or None once the reason is noted."""
        findings = origin.context.findings
        if (key := identity(path)) not in self._loaded:
            if not self.loader.options.follow_links:
                findings.ignore(label, "an option says not to follow links")
                return None
            if len(self._loaded) >= MAX_MAPS:
                self._left_out[key] = quoted(path.name)
                return None
            try:
                self._loaded[key] = self.loader.load(self.loader.finder.note(path), first=False)
            except MapError as error:
                self._loaded[key] = error
        if isinstance(other := self._loaded[key], MapError):
            findings.warn(label, f"not followed, because of {other}")
            return None
        return other


def _beside(here: PlacedMap, side: str, other: LoadedMap) -> PlacedMap:
    mine, theirs = here.bounds, other.context.bounds
    along = here.loaded.context.document.properties.integer(f"seam_{side}_offset") or 0
    x, y = {
        "north": (mine.x + along, mine.y - theirs.height),
        "east": (mine.x + mine.width, mine.y + along),
        "south": (mine.x + along, mine.y + mine.height),
        "west": (mine.x - theirs.width, mine.y + along),
    }[side]
    return PlacedMap(other, here.region, x - theirs.x, y - theirs.y)


def _in_world(
    here: PlacedMap, mine: Bounds, other: LoadedMap, theirs: Bounds
) -> tuple[PlacedMap, bool]:
    """Where a world puts another map, given both in its pixels, and whether on whole tiles."""
    grid = here.loaded.context.grid
    # A world places the left edge of an isometric map, whose tile (0, 0) is its top corner.
    rows = other.context.document.declared_height - here.loaded.context.document.declared_height
    shift = grid.isometric * rows * grid.width / 2
    x, y = grid.from_screen(theirs.x - mine.x + shift, theirs.y - mine.y)
    placement = PlacedMap(other, here.region, here.dx + round(x), here.dy + round(y))
    return placement, (x, y) == (round(x), round(y))


def _stitched_cells(members: list[PlacedMap]) -> int:
    """A region's arrays cover the gaps between its maps too."""
    bounds = enclosing(member.bounds for member in members)
    layers: dict[int, int] = {}
    for loaded in (member.loaded for member in members):
        for depth, own in zip(loaded.context.depths, loaded.scenery.layers, strict=True):
            layers[depth] = max(layers.get(depth, 1), len(own))
    return bounds.width * bounds.height * sum(layers.values())

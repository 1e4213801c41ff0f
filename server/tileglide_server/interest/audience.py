"""What all the viewers of one region share."""

from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import Place
from tileglide_protocol.text import plain
from tileglide_protocol.wire.codec import encode_section
from tileglide_server.interest.census import Census
from tileglide_server.interest.sight import Sight, Sights
from tileglide_server.interest.sightings import Sightings
from tileglide_server.interest.tiles import Tiles
from tileglide_server.interest.versions import Versions
from tileglide_server.world.region import Region


class Audience:
    """Each tick: `begin`, then every viewer looks, then `gather`, then every viewer is told."""

    def __init__(self, region: Region, manifest: Manifest) -> None:
        self.region = region
        self.set_manifest(manifest)
        self.sights = Sights(region.ground)
        self.tiles = Tiles(region.ground, self.sights.side)
        self.sightings = Sightings(region.ground, self.sights.side)
        self.ground_changed = False
        self.records: list[bytes] = []
        """This tick's, for each seat."""
        self.tile_sections: dict[int, bytes] = {}
        """This tick's, for each seat that lacked any."""
        self.edge_sections: dict[int, bytes] = {}
        """For each of those whose tiles have walls on their edges."""
        self.glances: list[tuple[int, Sight, Versions]] = []
        """A viewer adds its seat, what it sees from now on, and its cache of tiles."""
        self._places = [
            Place(plain(each.name, MAX_TEXT_BYTES), each.bounds) for each in region.ground.plan.maps
        ]

    def set_manifest(self, manifest: Manifest) -> None:
        """Viewers that have an earlier one start afresh."""
        self.manifest_section = encode_section("manifest", manifest)

    def begin(self) -> None:
        """Catches up with the tick's doors, and with the tiles that a game has changed."""
        changed = self.region.ground.changed
        self.ground_changed = self.tiles.swing_doors() or bool(changed)
        if changed:
            self.sights.take_changes(changed)
            self.tiles.take_changes(changed)
            changed.clear()

    def gather(self) -> None:
        """Builds the tick's tiles and records, once every viewer has looked."""
        self.tile_sections, self.edge_sections = {}, {}
        if self.glances:
            seats, sights, caches = zip(*self.glances, strict=True)
            self.glances.clear()
            self.sightings.look(seats, stack := self.sights.stack(sights))
            sections, edges = self.tiles.sections(stack, caches)
            self.edge_sections = {seats[index]: section for index, section in edges.items()}
            self.tile_sections = {seats[index]: section for index, section in sections.items()}
        if self.sightings.is_attended:
            census = Census(self.region.entities, self.region.calendar.tick)
            self.records = self.sightings.records(census)

    def place_of(self, tile: Tile) -> Place:
        """The map that a tile is on."""
        holding = (place for place in self._places if place.bounds.holds(tile.x, tile.y))
        return next(holding, self._places[0])

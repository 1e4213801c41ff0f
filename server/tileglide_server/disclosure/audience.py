"""What all the viewers of one region share."""

from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import Place
from tileglide_protocol.text import plain
from tileglide_protocol.wire.codec import encode_section
from tileglide_server.disclosure.sight import Sight, Sights
from tileglide_server.disclosure.sightings import Sightings
from tileglide_server.disclosure.tiles import Glance, Tiles, Versions
from tileglide_server.world.region import Region


class Audience:
    """Each tick: `begin`, then every viewer looks, then `gather`, then every viewer is told."""

    def __init__(self, region: Region, manifest: Manifest) -> None:
        self.region = region
        self.manifest_section = encode_section("manifest", manifest)
        self.tiles = Tiles(region.ground)
        self.sights = Sights(region.ground)
        self.sightings = Sightings(region.ground, self.sights.side)
        self.doors_moved = False
        self.records: list[bytes] = []
        """This tick's, for each seat."""
        self.tile_sections: dict[int, bytes] = {}
        """This tick's, for each seat that has looked."""
        self._glances: dict[int, Glance] = {}
        self._places = [
            Place(plain(each.name, MAX_TEXT_BYTES), each.bounds) for each in region.ground.plan.maps
        ]

    def begin(self) -> None:
        """Catches up with the tick's doors."""
        self.doors_moved = self.tiles.swing_doors()

    def look(self, seat: int, sight: Sight, sent: Versions) -> None:
        """Sets what a seat sees from now on. `sent` is its cache of tiles."""
        self._glances[seat] = sight, sent

    def gather(self) -> None:
        """Builds the tick's tiles and records, once every viewer has looked."""
        glances, self._glances = self._glances, {}
        sections = []
        if glances:
            self.sightings.look(list(glances), [sight for sight, _ in glances.values()])
            sections = self.tiles.sections(list(glances.values()))
        self.tile_sections = dict(zip(glances, sections, strict=True))
        if self.sightings.is_attended:
            self.records = self.sightings.records(self.region.entities, self.region.calendar.tick)

    def place_of(self, tile: Tile) -> Place:
        """The map that a tile is on."""
        holding = (place for place in self._places if place.bounds.holds(tile.x, tile.y))
        return next(holding, self._places[0])

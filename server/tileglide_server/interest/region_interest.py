"""What all the viewers of one region share. A region that nobody views has none."""

from collections.abc import Collection

import numpy as np

from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.messages import Place
from tileglide_protocol.text import plain
from tileglide_server.interest.cues import cues_by_slot
from tileglide_server.interest.entity_delta import EntityDeltas
from tileglide_server.interest.sight import Sight, SightBudget, Sights
from tileglide_server.interest.tile_delta import TileDeltas
from tileglide_server.interest.visibility import Views
from tileglide_server.world import Body, Region


class RegionInterest:
    """On each tick: `catch_up`, every viewer looks, `build_deltas`, every viewer makes its MAP."""

    def __init__(self, region: Region, manifest_section: bytes, budget: SightBudget) -> None:
        ground = region.ground
        self.region = region
        self.manifest_section = manifest_section
        """When it is replaced, every viewer starts afresh."""
        self.sights = Sights(ground, budget)
        self._views = Views(ground, self.sights.side)
        self.tiles = TileDeltas(ground, self.sights.side)
        self.entities = EntityDeltas(region, self._views)
        self._places = [
            Place(plain(each.name, MAX_TEXT_BYTES), each.bounds) for each in ground.plan.maps
        ]
        self.has_seams = len(self._places) > 1
        self.viewer_count = 0
        self.ground_changed = False
        """If so, even a viewer that has not moved must look again."""
        self.new_sights: dict[int, Sight] = {}
        """By slot. A viewer that looks puts here what it sees from now on."""
        # This tick's deltas, by slot.
        self.records: list[bytes] = []
        self.tile_sections: dict[int, bytes] = {}
        self.edge_sections: dict[int, bytes] = {}
        self.cues: dict[int, list[bytes]] = {}
        self._take_in(ground.edited_tiles())
        self.tiles.swing_doors()

    def add_viewer(self, hero: Body) -> int:
        """Returns the slot of a viewer that has been sent nothing."""
        slot = self._views.take_slot()
        self.tiles.add(slot)
        self.entities.add(slot, hero)
        self.viewer_count += 1
        return slot

    def remove_viewer(self, slot: int) -> None:
        """Frees a slot."""
        self._views.free_slot(slot)
        self.tiles.remove(slot)
        self.entities.remove(slot)
        self.viewer_count -= 1

    def place_of(self, tile: Tile) -> Place:
        """The map that a tile is on."""
        holding = (place for place in self._places if place.bounds.holds(tile.x, tile.y))
        return next(holding, self._places[0])

    def catch_up(self) -> None:
        """Takes in the tick's doors, and the tiles that a game has changed."""
        changed = self.region.ground.changed
        self.ground_changed = self.tiles.swing_doors() or bool(changed)
        self._take_in(changed)

    def build_deltas(self) -> None:
        """Call it once every viewer has looked."""
        self.tile_sections, self.edge_sections = {}, {}
        slots = np.fromiter(self.new_sights, np.int64, len(self.new_sights))
        if self.new_sights:
            sights = self.sights.batch(self.new_sights.values())
            self.new_sights.clear()
            self._views.update(slots, sights)
            self.tile_sections, self.edge_sections = self.tiles.build(slots, sights)
        self.records = self.entities.build(slots)
        region = self.region
        self.cues = cues_by_slot(region, self._views, self.entities) if region.cues else {}

    def _take_in(self, changed: Collection[Tile]) -> None:
        ground = self.region.ground
        if tiles := list(changed):
            addresses = np.array([ground.address(*tile) for tile in tiles])
            terrain = np.array([ground.terrain_of(tile) for tile in tiles])
            self.sights.refresh(addresses, terrain)
            self.tiles.refresh(tiles, addresses, terrain)
        ground.changed.clear()

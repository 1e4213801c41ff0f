"""What all the viewers of one region share."""

from collections import defaultdict

import numpy as np

from tileglide_protocol.extensions import Cue
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import Place
from tileglide_protocol.text import plain
from tileglide_protocol.wire.codec import encode_section
from tileglide_server.interest.entity_delta import EntityDeltas
from tileglide_server.interest.sight import Sight, Sights
from tileglide_server.interest.tile_delta import TileDeltas
from tileglide_server.interest.visibility import Views
from tileglide_server.world.body import Body
from tileglide_server.world.region import Region


class RegionInterest:
    """On each tick: `catch_up`, every viewer looks, `build_deltas`, every viewer makes its MAP."""

    def __init__(self, region: Region, manifest: Manifest) -> None:
        ground = region.ground
        self.region = region
        self.set_manifest(manifest)
        self.sights = Sights(ground)
        self._views = Views(ground, self.sights.side)
        self.tiles = TileDeltas(ground, self.sights.side)
        self.entities = EntityDeltas(region, self._views)
        self._places = [
            Place(plain(each.name, MAX_TEXT_BYTES), each.bounds) for each in ground.plan.maps
        ]
        self._viewer_count = 0
        self.ground_changed = False
        """If so, even a viewer that has not moved must look again."""
        self.new_sights: dict[int, Sight] = {}
        """By slot. A viewer that looks puts here what it sees from now on."""
        # This tick's deltas, by slot.
        self.records: list[bytes] = []
        self.tile_sections: dict[int, tuple[bytes, bytes]] = {}
        self.cues: dict[int, list[Cue]] = {}

    def set_manifest(self, manifest: Manifest) -> None:
        """Viewers that have an earlier one start afresh."""
        self.manifest_section = encode_section("manifest", manifest)

    def add_viewer(self, hero: Body) -> int:
        """Returns the slot of a viewer that has been sent nothing."""
        slot = self._views.take_slot()
        self.tiles.add(slot)
        self.entities.add(slot, hero)
        self._viewer_count += 1
        return slot

    def remove_viewer(self, slot: int) -> None:
        """Frees a slot."""
        self._views.free_slot(slot)
        self.tiles.remove(slot)
        self.entities.remove(slot)
        self._viewer_count -= 1

    def place_of(self, tile: Tile) -> Place:
        """The map that a tile is on."""
        holding = (place for place in self._places if place.bounds.holds(tile.x, tile.y))
        return next(holding, self._places[0])

    def catch_up(self) -> None:
        """Takes in the tick's doors, and the tiles that a game has changed."""
        changed = self.region.ground.changed
        self.sights.refresh(changed)
        self.ground_changed = self.tiles.catch_up(changed)
        changed.clear()

    def build_deltas(self) -> None:
        """Call it once every viewer has looked."""
        self.tile_sections = {}
        if self.new_sights:
            slots, sights = list(self.new_sights), self.sights.batch(self.new_sights.values())
            self.new_sights.clear()
            self._views.update(slots, sights)
            self.tile_sections = self.tiles.build(slots, sights)
        if self._viewer_count:
            self.records = self.entities.build()
            self.cues = self._cues_in_sight()

    def _cues_in_sight(self) -> dict[int, list[Cue]]:
        cues = defaultdict[int, list[Cue]](list)
        for source, cue in self.region.cues:
            if isinstance(source, Body):
                slots = self.entities.slots_that_know(source.entity_id)
            elif self.region.ground.cell_at(source) is not None:
                slots = np.arange(len(self._views))
                slots = slots[self._views.see(slots, self.region.ground.address(*source))]
            else:
                continue
            for slot in slots.tolist():
                cues[slot].append(cue)
        return cues

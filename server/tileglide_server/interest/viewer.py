"""One connection's MAP for each tick."""

from collections.abc import Mapping

from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Echo, MapHeader, Place, Update
from tileglide_protocol.records import SubLayer
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire.codec import encode_section, frame_map
from tileglide_protocol.wire.parts import BODY_BYTES
from tileglide_protocol.wire.trusted import (
    write_echo,
    write_entities,
    write_map_start,
    write_stride,
)
from tileglide_server.interest.region_interest import RegionInterest
from tileglide_server.interest.screen_delta import CommonScreen, ScreenDelta
from tileglide_server.world.body import Body
from tileglide_server.world.ground import Footing
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region

_SAME_MAP, _ACTOR = Update.SAME_MAP, SubLayer.ACTOR  # an enum's members are slow to look up
_NO_TILES = b"", b""


class Viewer:
    """Sees through one player's hero. It starts afresh in each region."""

    def __init__(
        self, player: Player, interests: Mapping[Region, RegionInterest], common: CommonScreen
    ) -> None:
        self._player = player
        self._screen = ScreenDelta(player, common)
        self._interests = interests
        self._enter()

    def _enter(self) -> None:
        self._interest = self._interests[self._player.region]
        self._slot = self._interest.add_viewer(self._player.hero)
        self._screen.forget_map()
        self._update = Update.NEW_MAP
        self._map_sections = self._manifest = self._interest.manifest_section
        self._footing: Footing | None = None
        self._place: Place | None = None
        self._sight_section = self._sent_sight_section = b""
        self._sent_stride: Stride | None = None

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile of the hero's region has been sent."""
        interest = self._interest
        return interest.region is self._player.region and interest.tiles.was_sent(self._slot, tile)

    def knows(self, body: Body) -> bool:
        """Whether an entity is disclosed."""
        interest = self._interest
        is_present = interest.region.entities.get(body.entity_id) is body
        return is_present and interest.entities.knows(self._slot, body.entity_id)

    def leave(self) -> None:
        """Stops viewing."""
        self._interest.remove_viewer(self._slot)

    def look(self) -> None:
        """Takes in where the hero is, and what can be seen from there."""
        hero, interest = self._player.hero, self._interest
        if hero.region is not interest.region or self._manifest is not interest.manifest_section:
            self.leave()
            self._enter()
            interest = self._interest
        footing = hero.footing
        if footing is self._footing and not interest.ground_changed:
            return
        self._footing, (x, y, _) = footing, footing.tile
        if self._place is None or not self._place.bounds.holds(x, y):
            self._update = Update.CONNECTED_MAP if self._place else Update.NEW_MAP
            self._place = interest.place_of(footing.tile)
            self._map_sections += encode_section("place", self._place)
        interest.new_sights[self._slot] = sight = interest.sights.seen_from(footing)
        self._sight_section = sight.section

    def map_messages(self, tick: int, tick_duration_us: int, echo: Echo | None) -> list[bytes]:
        """This tick's MAP and its continuations. The tick is wrapped."""
        player, interest, slot = self._player, self._interest, self._slot
        tiles, edges = interest.tile_sections.get(slot, _NO_TILES)
        body = self._map_sections + tiles
        if self._sight_section != self._sent_sight_section:
            self._sent_sight_section = self._sight_section
            body += self._sight_section
        if records := interest.records[slot]:
            body += write_entities(records)
        if player.walk.stride is not self._sent_stride:
            self._sent_stride = player.walk.stride
            body += write_stride(self._sent_stride)
        if echo is not None:
            body += write_echo(echo)
        if player.screen.is_dirty or player.target or slot in interest.cues:
            target_id = (
                player.target.entity_id if player.target and self.knows(player.target) else 0
            )
            body += self._screen.sections(target_id, interest.cues.get(slot, []))
        body += edges

        header = self._update, tick, tick_duration_us, player.hero.footing.tile, _ACTOR
        self._update, self._map_sections = _SAME_MAP, b""
        if len(body) > BODY_BYTES:
            return frame_map(MapHeader(*header), body)
        return [write_map_start((0, header, body))]

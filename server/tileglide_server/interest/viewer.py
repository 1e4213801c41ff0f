"""One connection's cache of what it has been sent, and its MAP for each tick."""

from collections.abc import Mapping

from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Echo, HeroState, Place, Update
from tileglide_protocol.records import SubLayer
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.codec import encode_section, frame_map
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.interest.audience import Audience
from tileglide_server.world.entity import Entity
from tileglide_server.world.ground import Footing
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region

_ENTITIES, _STRIDE, _ECHO = (SECTION_TAGS[name] for name in ("entities", "stride", "echo"))
_SAME_MAP, _ACTOR = Update.SAME_MAP, SubLayer.ACTOR  # an enum's members are slow to look up


class Viewer:
    """Sees through one player's hero. It starts afresh in each region."""

    def __init__(self, player: Player, audiences: Mapping[Region, Audience]) -> None:
        self._player = player
        self._audiences = audiences
        self._enter()

    def _enter(self) -> None:
        self._audience = self._audiences[self._player.region]
        self._seat = self._audience.sightings.take_seat(self._player.hero)
        self._sent = self._audience.tiles.nothing_sent()
        self._update = Update.NEW_MAP
        self._body = self._audience.manifest_section
        self._footing: Footing | None = None
        self._place: Place | None = None
        self._sight_section = self._sent_sight_section = b""
        self._stride: Stride | None = None
        self._arrows: int | None = None
        self._target_id = 0

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile of the hero's region has been sent."""
        region = self._audience.region
        address = region.ground.address(*tile)
        return region is self._player.region and self._sent.tiles.item(address) != 0

    def knows(self, entity: Entity) -> bool:
        """Whether an entity is disclosed."""
        present = self._audience.region.entities.get(entity.entity_id) is entity
        return present and self._audience.sightings.knows(self._seat, entity.entity_id)

    def leave(self) -> None:
        """Stops viewing."""
        self._audience.sightings.leave_seat(self._seat)

    def look(self) -> None:
        """Takes in where the hero is, and tells the audience what can be seen from there."""
        if self._player.region is not self._audience.region:
            self.leave()
            self._enter()
        audience, footing = self._audience, self._player.hero.footing
        if footing is self._footing and not audience.doors_moved:
            return
        self._footing = footing
        self._find_place(footing.tile)
        sight = audience.sights.seen_from(footing)
        audience.glances.append((self._seat, sight, self._sent))
        self._sight_section = sight.section

    def _find_place(self, tile: Tile) -> None:
        if self._place is None or not self._place.bounds.holds(tile.x, tile.y):
            self._update = Update.CONNECTED_MAP if self._place else Update.NEW_MAP
            self._place = self._audience.place_of(tile)
            self._body += encode_section("place", self._place)

    def map_messages(self, tick: int, tick_duration_us: int, echo: Echo | None) -> list[bytes]:
        """This tick's MAP and its continuations. The tick is wrapped."""
        player, audience = self._player, self._audience
        body = self._body + audience.tile_sections.get(self._seat, b"")
        if self._sight_section != self._sent_sight_section:
            self._sent_sight_section = self._sight_section
            body += self._sight_section
        if records := audience.records[self._seat]:
            body += fast.write_section(_ENTITIES, records)
        if player.walk.stride is not self._stride:
            self._stride = player.walk.stride
            body += fast.write_section(_STRIDE, fast.write_stride(self._stride))
        if echo is not None:
            body += fast.write_section(_ECHO, fast.write_echo(echo))
        target_id = player.target.entity_id if player.target and self.knows(player.target) else 0
        if target_id != self._target_id or player.arms.arrows != self._arrows:
            self._arrows, self._target_id = player.arms.arrows, target_id
            body += encode_section("hero", HeroState(self._arrows, target_id))
        if player.notice is not None:
            body += encode_section("notice", player.notice)
            player.notice = None

        header = self._update, tick, tick_duration_us, player.hero.footing.tile, _ACTOR
        self._update, self._body = _SAME_MAP, b""
        return frame_map(header, body)

"""One connection's cache of what it has been sent, and its MAP for each tick."""

from collections.abc import Mapping

from tileglide_protocol.extensions import Cue
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Echo, Place, Update
from tileglide_protocol.records import SubLayer
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.codec import encode_section, frame_map
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.interest.audience import Audience
from tileglide_server.interest.screen_delta import Billboard, ScreenDelta
from tileglide_server.world.body import Body
from tileglide_server.world.ground import Footing
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region

_ENTITIES, _STRIDE, _ECHO = (SECTION_TAGS[name] for name in ("entities", "stride", "echo"))
_SAME_MAP, _ACTOR = Update.SAME_MAP, SubLayer.ACTOR  # an enum's members are slow to look up


class Viewer:
    """Sees through one player's hero. It starts afresh in each region."""

    def __init__(
        self, player: Player, audiences: Mapping[Region, Audience], billboard: Billboard
    ) -> None:
        self._player = player
        self._screen = ScreenDelta(player, billboard)
        self._audiences = audiences
        self._enter()

    def _enter(self) -> None:
        self._audience = self._audiences[self._player.region]
        self._seat = self._audience.sightings.take_seat(self._player.hero)
        self._sent = self._audience.tiles.nothing_sent()
        self._update = Update.NEW_MAP
        self._body = self._manifest = self._audience.manifest_section
        self._screen.forget_map()
        self._footing: Footing | None = None
        self._place: Place | None = None
        self._sight_section = self._sent_sight_section = b""
        self._stride: Stride | None = None

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile of the hero's region has been sent."""
        region = self._audience.region
        address = region.ground.address(*tile)
        return region is self._player.region and self._sent.tiles.item(address) != 0

    def knows(self, entity: Body) -> bool:
        """Whether an entity is disclosed."""
        present = self._audience.region.entities.get(entity.entity_id) is entity
        return present and self._audience.sightings.knows(self._seat, entity.entity_id)

    def leave(self) -> None:
        """Stops viewing."""
        self._audience.sightings.leave_seat(self._seat)

    def look(self) -> None:
        """Takes in where the hero is, and tells the audience what can be seen from there."""
        audience = self._audience
        has_left = self._player.hero.region is not audience.region
        if has_left or self._manifest is not audience.manifest_section:
            self.leave()
            self._enter()
        audience, footing = self._audience, self._player.hero.footing
        if footing is self._footing and not audience.ground_changed:
            return
        self._footing = footing
        self._find_place(footing.tile)
        self._sight = sight = audience.sights.seen_from(footing)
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
        if player.screen.is_dirty or player.target or audience.region.cues:
            target = player.target if player.target and self.knows(player.target) else None
            body += self._screen.sections(target.entity_id if target else 0, self._cues())
        body += audience.edge_sections.get(self._seat, b"")

        header = self._update, tick, tick_duration_us, player.hero.footing.tile, _ACTOR
        self._update, self._body = _SAME_MAP, b""
        return frame_map(header, body)

    def _cues(self) -> list[Cue]:
        """The tick's speech and sounds that come from what is in sight."""
        holds = self._audience.sights.holds
        return [
            cue
            for source, cue in self._audience.region.cues
            if (self.knows(source) if isinstance(source, Body) else holds(self._sight, source))
        ]

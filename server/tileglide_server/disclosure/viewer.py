"""One connection's cache of what it has been sent, and its MAP for each tick."""

from collections.abc import Mapping

from tileglide_protocol import ticks
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Echo, HeroState, MapHeader, Place, Update
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.codec import encode_section, frame_map
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.disclosure.audience import Audience
from tileglide_server.world.entity import Entity
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region

_ENTITIES, _STRIDE, _ECHO = (SECTION_TAGS[name] for name in ("entities", "stride", "echo"))
_SAME_MAP = Update.SAME_MAP  # an enum's members are slow to look up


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
        self._sections = [self._audience.manifest_section]
        self._tile: Tile | None = None
        self._place: Place | None = None
        self._sight_section = self._sent_sight_section = b""
        self._stride: Stride | None = None
        self._hero_state: tuple[int, int] | None = None

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile of the hero's region has been sent."""
        region = self._audience.region
        return region is self._player.region and self._sent.item(region.ground.address(*tile)) != 0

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
        audience, tile = self._audience, self._player.hero.footing.tile
        if tile == self._tile and not audience.doors_moved:
            return
        self._tile = tile
        if self._place is None or not self._place.bounds.holds(tile.x, tile.y):
            self._update = Update.CONNECTED_MAP if self._place else Update.NEW_MAP
            self._place = audience.place_of(tile)
            self._sections.append(encode_section("place", self._place))
        sight = audience.sights.seen_from(tile)
        audience.look(self._seat, sight, self._sent)
        self._sight_section = sight.section

    def map_messages(self, tick: int, tick_duration_us: int, echo: Echo | None) -> list[bytes]:
        """This tick's MAP and its continuations."""
        player, sections = self._player, self._sections
        if tiles := self._audience.tile_sections.get(self._seat):
            sections.append(tiles)
        if self._sight_section != self._sent_sight_section:
            self._sent_sight_section = self._sight_section
            sections.append(self._sight_section)
        if records := self._audience.records[self._seat]:
            sections.append(fast.write_section(_ENTITIES, records))
        if player.walk.stride is not self._stride:
            self._stride = player.walk.stride
            sections.append(fast.write_section(_STRIDE, fast.write_stride(self._stride)))
        if echo is not None:
            sections.append(fast.write_section(_ECHO, fast.write_echo(echo)))
        target_id = player.target.entity_id if player.target and self.knows(player.target) else 0
        hero_state = player.arms.arrows, target_id
        if hero_state != self._hero_state:
            self._hero_state = hero_state
            sections.append(encode_section("hero", HeroState(*hero_state)))
        if player.notice is not None:
            sections.append(encode_section("notice", player.notice))
            player.notice = None

        header = MapHeader(
            self._update, ticks.wrap(tick), tick_duration_us, player.hero.footing.tile
        )
        self._update, self._sections = _SAME_MAP, []
        return frame_map(header, b"".join(sections))

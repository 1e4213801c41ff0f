"""One connection's MAP for each tick."""

from collections.abc import Callable

from tileglide_protocol.grid import Tile
from tileglide_protocol.look import SubLayer
from tileglide_protocol.messages import Echo, MapHeader, Place, Update
from tileglide_protocol.stride import Stride
from tileglide_protocol.view import Frame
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
from tileglide_server.interest.sight import Sight
from tileglide_server.world import Body, Footing, Player, Region

_SAME_MAP, _ACTOR = Update.SAME_MAP, SubLayer.ACTOR  # an enum's members are slow to look up


class Viewer:
    """Sees from one player's hero, or from its camera. It starts afresh in each region."""

    def __init__(
        self, player: Player, interest_in: Callable[[Region], RegionInterest], common: CommonScreen
    ) -> None:
        self._player = player
        self._screen = ScreenDelta(player, common)
        self._interest_in = interest_in
        self._enter()

    def _enter(self) -> None:
        self._interest = self._interest_in(self._player.region)
        self._slot = self._interest.add_viewer(self._player.hero)
        self._screen.forget_map()
        self._update = Update.NEW_MAP
        self._map_sections = self._manifest = self._interest.manifest_section
        self._eye: Footing | Frame | None = None
        """Where it last looked from."""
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
        """Takes in where the hero is, and what can be seen from there or from the camera."""
        player, interest = self._player, self._interest
        hero = player.hero
        if hero.region is not interest.region or self._manifest is not interest.manifest_section:
            self.leave()
            self._enter()
            interest = self._interest
        footing, camera = hero.footing, player.screen.camera
        if footing is self._eye and camera is None and not interest.ground_changed:
            return
        place = self._place
        if place is None or (interest.has_seams and not place.bounds.holds(*footing.tile[:2])):
            self._update = Update.CONNECTED_MAP if self._place else Update.NEW_MAP
            self._place = interest.place_of(footing.tile)
            self._map_sections += encode_section("place", self._place)
        sight: Sight | None
        if camera is None:
            self._eye, sight = footing, interest.sights.seen_from(footing)
        elif (sight := self._look_from(camera)) is None:
            return
        interest.new_sights[self._slot], self._sight_section = sight, sight.section

    def _look_from(self, camera: Body | Tile) -> Sight | None:
        """What a camera sees, or None if that is as before."""
        interest, hero = self._interest, self._player.hero
        eye: Footing | Frame
        if isinstance(shown := self._player.screen.view.camera, Frame):
            eye = shown
        else:
            # A camera that went on following an invisible entity would give it away.
            is_lost = isinstance(camera, Body) and (
                camera.is_gone or camera.invisible or camera.region is not hero.region
            )
            tile, ground = camera.tile if isinstance(camera, Body) else camera, hero.region.ground
            is_lost = is_lost or ground.cell_at(tile) is None
            eye = (self._eye or hero.footing) if is_lost else ground.footing(tile)
        if eye == self._eye and not interest.ground_changed:
            return None
        self._eye, sights = eye, interest.sights
        return sights.framed(eye) if isinstance(eye, Frame) else sights.seen_from(eye)

    def map_messages(self, tick: int, tick_duration_us: int, echo: Echo | None) -> list[bytes]:
        """This tick's MAP and its continuations. The tick is wrapped."""
        player, interest, slot = self._player, self._interest, self._slot
        body = self._map_sections + interest.tile_sections.get(slot, b"")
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
        if interest.edge_sections:
            body += interest.edge_sections.get(slot, b"")

        header = self._update, tick, tick_duration_us, player.hero.footing.tile, _ACTOR
        self._update, self._map_sections = _SAME_MAP, b""
        if len(body) > BODY_BYTES:
            return frame_map(MapHeader(*header), body)
        return [write_map_start((0, header, body))]

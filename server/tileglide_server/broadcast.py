"""Keeps interest in step with a running game: its regions, its art and its list of players."""

import logging
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from tileglide_protocol import limits
from tileglide_protocol.game_info import ListedPlayer, PlayerList
from tileglide_protocol.wire.codec import encode_section
from tileglide_server.interest.region_interest import RegionInterest
from tileglide_server.interest.scenery import scenery_of
from tileglide_server.interest.screen_delta import CommonScreen
from tileglide_server.interest.sight import SightBudget
from tileglide_server.interest.viewer import Viewer
from tileglide_server.rules.runtime import Runtime
from tileglide_server.world import Player, Region
from tileglide_server.world.plan import RegionPlan

log = logging.getLogger("tileglide_server.rules")
# Every player is sent the list, so a crowd that joins must not have it sent on every tick.
_LIST_EVERY_US = 1_000_000


class Broadcast:
    """What all of a server's viewers share."""

    def __init__(self, runtime: Runtime) -> None:
        self.sight_budget = SightBudget()
        self._runtime, self._engine, self._catalogue = runtime, runtime.engine, runtime.catalogue
        self._common = CommonScreen(runtime.game_info())
        self._figures_sent = len(self._catalogue.figures)
        self._sounds_sent = len(self._catalogue.sounds)
        self._interests: dict[Region, RegionInterest] = {}
        self._manifests: WeakKeyDictionary[RegionPlan, bytes] = WeakKeyDictionary()
        self._listed = PlayerList(0)
        self._lists_at_us = 0
        # For a large map these take longer than a tick, so they are not left to its first viewer.
        for region in self._engine.regions:
            scenery_of(region.ground)
            self._manifest_section(region)

    def new_viewer(self, player: Player) -> Viewer:
        """For a connection that has just been given a hero."""
        return Viewer(player, self._interest_in, self._common)

    def list_players(self, elsewhere: Sequence[ListedPlayer], game_us: int) -> None:
        """Brings the list of players up to date, if that is due."""
        if game_us < self._lists_at_us:
            return
        self._lists_at_us, players = game_us + _LIST_EVERY_US, self._engine.players
        first = zip(range(limits.MAX_LISTED_PLAYERS), players, strict=False)
        names = (*(ListedPlayer(each.hero.name, each.is_guest) for _, each in first), *elsewhere)
        listed = PlayerList(len(players) + len(elsewhere), names[: limits.MAX_LISTED_PLAYERS])
        if listed != self._listed:
            self._listed = listed
            self._common.players_section = encode_section("players", listed)
            self._redraw()

    def prepare(self, viewers: Iterable[Viewer]) -> None:
        """Works out what each viewer is to be told of the tick that was just simulated."""
        self._common.forget_tick()
        self._catch_up_with_art()
        for interest in self._interests.values():
            interest.catch_up()
        for viewer in viewers:
            viewer.look()
        for region, interest in list(self._interests.items()):
            if interest.viewer_count:
                interest.build_deltas()
            else:
                del self._interests[region]

    def _interest_in(self, region: Region) -> RegionInterest:
        if region not in self._interests:
            manifest = self._manifest_section(region)
            self._interests[region] = RegionInterest(region, manifest, self.sight_budget)
        return self._interests[region]

    def _catch_up_with_art(self) -> None:
        if len(self._catalogue.sounds) != self._sounds_sent:
            self._sounds_sent = len(self._catalogue.sounds)
            self._common.game_section = encode_section("game", self._runtime.game_info())
            self._redraw()
        if late := self._catalogue.figures[self._figures_sent :]:
            self._figures_sent += len(late)
            log.warning(
                "The figure %s came during play, so every client reloads its map. "
                "Name it at the top of the rules, or in their class, to avoid that.",
                late[0].name,
            )
            self._manifests.clear()
            for region, interest in self._interests.items():
                interest.manifest_section = self._manifest_section(region)

    def _manifest_section(self, region: Region) -> bytes:
        if (plan := region.ground.plan) not in self._manifests:
            manifest = self._catalogue.added_to(plan.manifest)
            self._manifests[plan] = encode_section("manifest", manifest)
        return self._manifests[plan]

    def _redraw(self) -> None:
        for player in self._engine.players:
            player.screen.is_dirty = True

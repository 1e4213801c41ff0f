"""The sections of a MAP that show a player's screen: each is sent when it differs from the last."""

from dataclasses import dataclass
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.extensions import (
    NO_DIALOGUE,
    Cue,
    Feature,
    GameInfo,
    Hud,
    Inventory,
    PlayerList,
)
from tileglide_protocol.messages import HeroState
from tileglide_protocol.wire.codec import encode_section
from tileglide_server.world.player import Player


@dataclass
class CommonScreen:
    """What every player is told alike. Whoever changes it marks every screen as dirty."""

    game: GameInfo
    players_section: bytes = encode_section("players", PlayerList(0))


class ScreenDelta:
    """One connection's."""

    def __init__(self, player: Player, common: CommonScreen) -> None:
        self._player, self._common = player, common
        self._sent_players = b""
        self._sent: dict[str, Any] = {}

    def forget_map(self) -> None:
        """Notes that the client starts afresh, as it does with each new map."""
        self._sent = {"hud": Hud(), "inventory": Inventory(), "dialogue": NO_DIALOGUE}
        self._player.screen.is_dirty = True

    def sections(self, target_id: int, cues: list[Cue]) -> bytes:
        """Those of this tick, in the order of their tags."""
        screen, game = self._player.screen, self._common.game
        body = self._if_changed("hero", HeroState(screen.arrows or 0, target_id))
        if not screen.is_dirty:
            return body + _listed("cues", cues[: limits.MAX_CUES])

        if screen.notices:
            body += encode_section("notice", screen.notices.popleft())
        features = game.features
        features |= Feature.HEALTH if self._player.hero.max_health else 0
        features |= Feature.ARROWS if screen.arrows is not None else 0
        body += self._if_changed("game", game._replace(features=int(features)))
        body += self._if_changed("hud", Hud(screen.hud))
        body += self._if_changed("inventory", Inventory(screen.inventory))
        body += self._if_changed("dialogue", screen.dialogue or NO_DIALOGUE)
        body += _listed("cues", [*screen.sounds, *cues][: limits.MAX_CUES])
        screen.sounds.clear()
        lines = min(len(screen.chat), limits.MAX_CHAT_LINES)
        body += _listed("chat", [screen.chat.popleft() for _ in range(lines)])
        if self._sent_players is not self._common.players_section:
            self._sent_players = self._common.players_section
            body += self._sent_players
        screen.is_dirty = bool(screen.notices or screen.chat)
        return body

    def _if_changed(self, name: str, value: object) -> bytes:
        if self._sent.get(name) == value:
            return b""
        self._sent[name] = value
        return encode_section(name, value)


def _listed(name: str, items: list[Any]) -> bytes:
    return encode_section(name, tuple(items)) if items else b""

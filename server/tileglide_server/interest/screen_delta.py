"""The sections of a MAP that show a player's screen. Each is sent only when it has changed."""

from tileglide_protocol import limits
from tileglide_protocol.game_info import ChatLine, GameInfo, PlayerList
from tileglide_protocol.messages import HeroState
from tileglide_protocol.panels import Close, Panel
from tileglide_protocol.view import View
from tileglide_protocol.wire.codec import encode_panel, encode_section, frame_section, write
from tileglide_protocol.wire.message_layout import SECTIONS
from tileglide_server.world import Player

_USUAL_HERO, _USUAL_VIEW = HeroState(), View()


class CommonScreen:
    """What many players are sent alike, so that it is encoded once."""

    def __init__(self, game: GameInfo) -> None:
        self.game_section = encode_section("game", game)
        """Whoever replaces this, or the list of players, marks every screen as dirty."""
        self.players_section = encode_section("players", PlayerList(0))
        self._panels: dict[int, tuple[Panel, bytes]] = {}
        self._lines: dict[ChatLine, bytes] = {}

    def forget_tick(self) -> None:
        """Drops the bytes of the last tick's panels and chat."""
        self._panels.clear()
        self._lines.clear()

    def panel_bytes(self, panel: Panel) -> bytes:
        """It goes by identity, since hashing a panel costs nearly as much as encoding it."""
        if id(panel) not in self._panels:
            self._panels[id(panel)] = panel, encode_panel(panel)
        return self._panels[id(panel)][1]

    def chat_section(self, lines: list[ChatLine]) -> bytes:
        """The section that holds some lines."""
        known = self._lines
        for line in lines:
            if line not in known:
                known[line] = write(SECTIONS["chat"], (line,))
        return frame_section("chat", b"".join(map(known.__getitem__, lines)))


class ScreenDelta:
    """The hero's state, the panels and the view that one connection was last sent."""

    def __init__(self, player: Player, common: CommonScreen) -> None:
        self._player, self._common = player, common
        self._sent_players = b""
        self.forget_map()

    def forget_map(self) -> None:
        """Notes that the client starts afresh, as it does with each new map."""
        self._sent_game = b""
        self._sent_hero, self._sent_view = _USUAL_HERO, _USUAL_VIEW
        self._sent_panels: dict[str, Panel] = {}
        self._player.screen.is_dirty = True

    def sections(self, target_id: int, cues: list[bytes]) -> bytes:
        """This tick's sections, in the order of their tags."""
        screen, common, body = self._player.screen, self._common, b""
        hero = HeroState(
            target_id=target_id,
            prompt=screen.prompt,
            unavailable=screen.unavailable,
            is_watching=self._player.is_watching,
        )
        if hero != self._sent_hero:
            self._sent_hero, body = hero, encode_section("hero", hero)
        if not screen.is_dirty:
            return body + _cues_section(cues)

        if screen.notices:
            body += encode_section("notice", screen.notices.popleft())
        if self._sent_game is not common.game_section:
            self._sent_game = common.game_section
            body += self._sent_game
        body += self._panels_section(screen.panels)
        if screen.view != self._sent_view:
            self._sent_view = screen.view
            body += encode_section("view", screen.view)
        own_sounds = [write(SECTIONS["cues"], (sound,)) for sound in screen.sounds]
        body += _cues_section([*own_sounds, *cues][: limits.MAX_CUES])
        screen.sounds.clear()
        if count := min(len(screen.chat), limits.MAX_CHAT_LINES):
            body += common.chat_section([screen.chat.popleft() for _ in range(count)])
        if self._sent_players is not common.players_section:
            self._sent_players = common.players_section
            body += self._sent_players
        screen.is_dirty = bool(screen.notices or screen.chat)
        return body

    def _panels_section(self, panels: dict[str, Panel]) -> bytes:
        sent = self._sent_panels
        if panels == sent:  # A panel that is the same object is not looked into.
            return b""
        changes = [encode_panel(Close(name)) for name in sent if name not in panels]
        for name, panel in panels.items():
            if panel is not sent.get(name) and panel != sent.get(name):
                changes.append(self._common.panel_bytes(panel))
        self._sent_panels = dict(panels)
        return frame_section("panels", b"".join(changes))


def _cues_section(cues: list[bytes]) -> bytes:
    return frame_section("cues", b"".join(cues)) if cues else b""

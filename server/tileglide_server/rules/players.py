"""The half of a hero's handle that needs no other handle: its player's screen, keys and saves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tileglide_protocol import limits
from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.grid import Direction
from tileglide_server.rules import checks
from tileglide_server.rules.boards import Board, Display
from tileglide_server.rules.screens import UNLIMITED, Seat
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.stage import Stage
from tileglide_server.saved import GoneError, HeroDocument, ItemCounts, SavedData
from tileglide_server.world import Player

# A century. A longer ban is written as None.
_LONGEST_BAN_SECONDS = 100 * 365 * 86_400


@dataclass(slots=True, eq=False)
class Membership:
    """What the rules keep for one hero while it is in this process."""

    player: Player
    seat: Seat
    document: HeroDocument
    identity: Callable[[], str]
    action_flags: Mapping[str, int]
    is_travelling: bool = False


class PlayerSide(Display):
    """The first base of `Hero`."""

    __slots__ = ()
    _stage: Stage
    _member: Membership

    @property
    def saved(self) -> SavedData:
        """JSON values that are kept from one session to the next."""
        return self._member.document.data

    @property
    def inventory(self) -> ItemCounts:
        """`hero.inventory["Key"] += 1`. It is shown as the hero's bag, and saved."""
        return self._member.document.inventory

    @property
    def is_guest(self) -> bool:
        """Whether its player has no key, so that nothing of it is kept."""
        return self._member.player.is_guest

    @property
    def identity(self) -> str:
        """A text that no other hero has. It stays the same on every device and after a restart.

        A guest's begins with "guest-", and lasts only while the hero is in this process.
        """
        return self._member.identity()

    @property
    def travelling(self) -> bool:
        """Within `on_join` and `on_leave`, whether it only moves from one process to another."""
        return self._member.is_travelling

    @property
    def absent(self) -> bool:
        """Whether its player has lost the connection, so that the hero only waits."""
        return self._member.player.is_absent

    @property
    def heading(self) -> Direction | None:
        """Within an action, the direction whose key is down, if any."""
        return self._member.player.heading

    @property
    def lag(self) -> float:
        """The seconds from a tick until the answer of a player who has just seen that tick."""
        return self._member.player.lag.usual_ticks * self._stage.tick_duration_us / 1e6

    @property
    def frozen(self) -> bool:
        """If so, its player can chat and pick, but not move or act, and it touches nothing."""
        return self._member.player.is_frozen

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._present().is_frozen = bool(frozen)
        self._board().touch()

    @property
    def watching(self) -> bool:
        """If so, it is out of play: nobody sees it, and its player can only look, chat and pick."""
        return self._member.player.is_watching

    @watching.setter
    def watching(self, watching: bool) -> None:
        self._present().is_watching = bool(watching)
        self._board().touch()

    @property
    def arrows(self) -> int | None:
        """A count that is shown under its health, or `UNLIMITED`. With None, none is shown.

        While it is 0, an action that is named `throw` is not available.
        """
        return self._member.seat.arrows

    @arrows.setter
    def arrows(self, count: int | None) -> None:
        self._check_is_live()
        seat = self._member.seat
        had_none = seat.arrows == 0
        seat.arrows = None if count is None else checks.whole("arrows", count, 0, UNLIMITED)
        seat.board.touch()
        if had_none != (count == 0) and "throw" in self._member.action_flags:
            self.set_available("throw", had_none)

    def set_available(self, action: str, is_available: bool) -> None:
        """Dims an action's button, and stops its clip being predicted. It is still called."""
        if (flag := self._member.action_flags.get(action)) is None:
            known = ", ".join(self._member.action_flags) or "none"
            raise ValueError(f"no action is named {action!r}: there are {known}")
        screen = self._present().screen
        unavailable = screen.unavailable & ~flag if is_available else screen.unavailable | flag
        if unavailable != screen.unavailable:
            screen.unavailable, screen.is_dirty = unavailable, True

    def when_shown(self, hook: Callable[[], object]) -> None:
        """Calls `hook()` once its player has seen this tick, and so has had a chance to dodge."""
        self._present().when_shown(self._stage.calls.guarded(hook))

    def notify(self, text: str) -> None:
        """Shows a line on its player's screen, for a few seconds."""
        self._present().screen.notify(checks.prose("the notice", text, limits.MAX_TEXT_BYTES))

    def tell(self, text: str) -> None:
        """Adds a line to its player's chat log."""
        line = ChatLine("", checks.prose("the line", text, limits.MAX_TEXT_BYTES))
        self._present().screen.print(line)

    def hear(self, sound: Sound) -> None:
        """Plays a sound to its player alone."""
        self._present().screen.play(self._stage.catalogue.cue(sound))

    def kick(self, reason: str = "") -> None:
        """Disconnects its player, who reads the reason. The hero leaves after this hook."""
        self._stage.outside.kick(self._present(), _reason(reason))

    def ban(self, reason: str = "", seconds: float | None = None, *, address: bool = False) -> None:
        """Kicks its player and keeps it out, for good or for a time. `address` bans that too."""
        if seconds is not None:
            seconds = checks.number("the length of a ban", seconds, 1, _LONGEST_BAN_SECONDS)
        self._stage.outside.ban(self._present(), _reason(reason), seconds, bool(address))

    def _present(self) -> Player:
        self._check_is_live()
        return self._member.player

    def _board(self) -> Board:
        return self._member.seat.board

    def _check_is_live(self) -> None:
        if (body := self._member.player.hero).is_gone:
            raise GoneError(f"{body.look.name} is gone: check `gone` before you act on it")


def membership_of(hero: PlayerSide) -> Membership:
    """The engine's side of a hero."""
    return hero._member


def _reason(text: str) -> str:
    return checks.prose("the reason", text, limits.MAX_TEXT_BYTES)

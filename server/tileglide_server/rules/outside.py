"""What a game's rules need from the server around them: its connections, store and processes."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, Protocol

from tileglide_protocol.game_info import ChatLine
from tileglide_server.world import Player
from tileglide_server.world.plan import Spot


class LoginRefusedError(Exception):
    """`Rules.check_login` raises it to turn a player away. The player is shown its message."""


class Entrance(IntEnum):
    """Why a hero enters a process. These numbers are stored."""

    LOGIN = 0
    RESUMED = 1  # its last process stopped or died
    WARP = 2


class Outside(Protocol):
    """These are called from within hooks, so none may wait, or make a hero leave at once."""

    @property
    def holds_world(self) -> bool:
        """Whether no other process can change the world's data, so that transactions may run."""

    def transact(self) -> None:
        """A transaction is waiting."""

    def relay(self, line: ChatLine) -> None:
        """Takes a line that was said here to the world's other processes."""

    def takes(self, player: Player, to: Spot) -> bool:
        """Whether a hero who is bound for another region belongs in another process.

        If so, the hero is handed over once the caller has set its `is_leaving`.
        """

    def seek(self, player: Player, code: str) -> bool:
        """Whether other processes will be asked for a code that this one does not know."""

    def code_opened(self, code: str) -> None:
        """An instance of this process can be joined by a code."""

    def code_closed(self, code: str) -> None:
        """That instance has closed."""

    def kick(self, player: Player, reason: str) -> None:
        """See `Hero.kick`."""

    def ban(self, player: Player, reason: str, seconds: float | None, with_address: bool) -> None:
        """See `Hero.ban`."""

    def unban(self, name: str) -> bool:
        """See `World.unban`."""

    def best_heroes(
        self,
        path: tuple[str, ...],
        count: int,
        then: Callable[[list[tuple[str, int | float]]], object],
        lowest: bool,
    ) -> None:
        """See `World.best_heroes`. `then` is called between ticks."""


class NotYet:
    """The `Outside` of a game that is starting, and has no heroes. Its calls wait for a tick."""

    holds_world = False

    def __init__(self, on_first_tick: Callable[[Callable[[Outside], object]], object]) -> None:
        self._later = on_first_tick

    def transact(self) -> None:
        self._later(lambda outside: outside.transact())

    def relay(self, line: ChatLine) -> None:
        self._later(lambda outside: outside.relay(line))

    def code_opened(self, code: str) -> None:
        self._later(lambda outside: outside.code_opened(code))

    def code_closed(self, code: str) -> None:
        self._later(lambda outside: outside.code_closed(code))

    def unban(self, name: str) -> bool:
        self._later(lambda outside: outside.unban(name))
        return False

    def best_heroes(self, *query: Any) -> None:
        self._later(lambda outside: outside.best_heroes(*query))

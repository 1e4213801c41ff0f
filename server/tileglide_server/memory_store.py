"""The one interface between a server and its store, and the default: a store that keeps nothing.

The game's rules call the methods of `Outside`, and the server calls the others. None may wait for
anything. `store/rounds.py` overrides them for a real database.
"""

import heapq
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.messages import RecoveryCode
from tileglide_server.admission import Arrival
from tileglide_server.bans import Ban, kick_farewell
from tileglide_server.session import Session
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

if TYPE_CHECKING:
    from tileglide_server.server import ServerCore

Ranking = list[tuple[str, int | float]]


class MemoryStore:
    """A lone process whose players are all guests."""

    def __init__(self, server: "ServerCore") -> None:
        self._server = server

    # For the server

    def admit(self, session: Session) -> None:
        """A connection has logged in. It waits for `enter`, `resume`, `transfer` or `drop`."""

        def enter() -> None:
            arrival = Arrival(session.name, account=session.account, room=session.login.room)
            self._server.enter(session, arrival)

        self._server.identify(session, enter)

    def left(self, player: Player) -> None:
        """A hero has just left the game for good."""

    def make_recovery_code(self, session: Session) -> None:
        """A player has asked for a recovery code, and is to be sent the answer."""
        self._server.send(session, RecoveryCode(""))

    def set_ban(self, name: str, ban: Ban | None) -> None:
        """Replaces the ban on a name. None lifts it."""
        self._server.bans.put(name, ban, self._server.now_us)
        self._server.enforce_bans()

    # For the rules: see `Outside`

    @property
    def holds_world(self) -> bool:
        return True

    def transact(self) -> None:
        pass

    def relay(self, line: ChatLine) -> None:
        pass

    def takes(self, player: Player, to: Spot) -> bool:
        return False

    def seek(self, player: Player, code: str) -> bool:
        return False

    def code_opened(self, code: str) -> None:
        pass

    def code_closed(self, code: str) -> None:
        pass

    def kick(self, player: Player, reason: str) -> None:
        self._server.expel(self._server.session_of(player), kick_farewell(reason))

    def ban(self, player: Player, reason: str, seconds: float | None, with_address: bool) -> None:
        server, session = self._server, self._server.session_of(player)
        marks, origin = set(session.keys), session.origin
        # Only its address can keep out a client that has no key.
        if origin.mark and (with_address or not (marks or origin.is_local)):
            marks.add(origin.mark)
        ban = Ban(session.name, frozenset(marks), reason, seconds)
        self.set_ban(ban.name, ban.joined_to(server.bans.named(ban.name, server.now_us)))
        server.expel(session, ban.farewell)

    def unban(self, name: str) -> bool:
        if was_banned := self._server.bans.named(name, self._server.now_us) is not None:
            self.set_ban(name, None)
        return was_banned

    def best_heroes(
        self, path: tuple[str, ...], count: int, then: Callable[[Ranking], object], lowest: bool
    ) -> None:
        def rank_those_here() -> None:
            scores: Ranking = []
            for player in self._server.engine.players:
                value: Any = self._server.runtime.document_of(player).data
                for key in path:
                    value = value.get(key) if isinstance(value, Mapping) else None
                if type(value) in (int, float):
                    scores.append((self._server.session_of(player).name, value))
            best = heapq.nsmallest if lowest else heapq.nlargest
            then(best(count, scores, key=lambda score: score[1]))

        self._server.engine.inbox.append(rank_those_here)

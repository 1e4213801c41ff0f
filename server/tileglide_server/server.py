"""The server's core: bytes and a time go in, and bytes come out. It has no socket and no clock.

`host` drives it with asyncio and websockets, and the lab with a virtual clock. After any call, a
shell delivers what `outgoing` returns.
"""

import secrets
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import Choose, GameInfo, ListedPlayer, Login, Say
from tileglide_protocol.messages import Hello, Refusal, Report, Welcome
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_client, encode
from tileglide_server.broadcast import Broadcast
from tileglide_server.rate import Allowance
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.runtime import Runtime
from tileglide_server.session import MAX_LAG_US, Farewell, Session
from tileglide_server.world.engine import backlog_ticks

DEFAULT_MAX_PLAYERS = 2000
# How long a hero waits for its player after a cut. It covers noticing the cut and a few retries.
GRACE_US = 20_000_000
# Hangul fillers and the empty Braille cell: letters and a symbol by category, yet drawn as nothing.
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"


class ServerCore:
    """A game in play, and the connections to it.

    The same `seed` and the same input on the same ticks give the same game. `saved` is what the
    world kept. With `strict`, an exception in a game's hook is raised and not logged.
    """

    def __init__(
        self,
        game: GamePlan,
        *,
        seed: int = 0,
        tick_duration_us: int = limits.DEFAULT_TICK_US,
        max_players: int = DEFAULT_MAX_PLAYERS,
        first_tick: int = 0,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
        saved: dict[str, Any] | None = None,
        strict: bool = False,
    ) -> None:
        self.game = game
        self.runtime = Runtime(
            game,
            seed=seed,
            first_tick=first_tick,
            tick_duration_us=_tick_length_us(tick_duration_us),
            saved=saved,
            strict=strict,
        )
        self.world = self.runtime.engine
        self.images: Mapping[bytes, bytes] = self.runtime.catalogue.assets
        """The only files that clients may fetch, sounds too, by SHA-256."""
        self.max_players = max_players
        self.listed_elsewhere: tuple[ListedPlayer, ...] = ()
        """The players of the world's other processes."""
        self._allowance = Allowance()
        self.tick_duration_us = tick_duration_us
        self._random_bytes = random_bytes
        self._broadcast = Broadcast(self.runtime)
        self._game_us = 0
        self._sessions: dict[Session, None] = {}
        self._by_token: dict[bytes, Session] = {}  # the newest session of every hero
        self._absent: dict[Session, int] = {}  # those that have ended, with their deadlines
        self._outbox: list[tuple[Session, bytes | Farewell]] = []

    @property
    def tick(self) -> int:
        """The next tick to be simulated, unwrapped."""
        return self.world.calendar.tick

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is odd about the game's maps and rules."""
        return tuple(self.runtime.warnings)

    @property
    def game_info(self) -> GameInfo:
        """What clients are told of the game, such as its actions."""
        return self.runtime.game_info()

    @property
    def files(self) -> frozenset[Path]:
        """Every file that the game has been read from."""
        return frozenset((*self.game.files, *self.runtime.catalogue.files))

    @property
    def players(self) -> int:
        """How many players are connected."""
        return self.heroes - len(self._absent)

    @property
    def heroes(self) -> int:
        """How many heroes there are, counting those that wait for their player."""
        return len(self._by_token)

    @property
    def tick_duration_us(self) -> int:
        """The time from the next tick to the one after. It may be set during play."""
        return self.runtime.tick_duration_us

    @tick_duration_us.setter
    def tick_duration_us(self, duration_us: float) -> None:
        self.runtime.tick_duration_us = duration_us = _tick_length_us(duration_us)
        self._allowance.raise_for(duration_us)  # a welcome may tell of it at once

    def connect(self, now_us: int) -> Session:
        """Notes a new connection, which must say hello."""
        session = Session(self._game_us, now_us)
        self._sessions[session] = None
        return session

    def receive(self, session: Session, data: bytes, now_us: int) -> None:
        """Takes one message. A bad one ends its connection, and nothing is raised."""
        if session not in self._sessions:
            return
        if session.floods(now_us, self._allowance):
            self.drop(session, Farewell(CloseCode.POLICY, "too many messages"))
            return
        try:
            message = decode_client(data)
            if isinstance(message, Report) and session.player:
                session.accept(message, self.tick, self._game_us, now_us)
            elif isinstance(message, Hello | Login) and not session.player:
                self._admit(session, message)
            elif isinstance(message, Choose) and session.player:
                self.runtime.choose(session.player, message)
            elif isinstance(message, Say) and session.player:
                if session.may_chat(self._game_us):
                    self.runtime.say(session.player, message.text)
                else:
                    session.player.screen.notify("That line was not sent: you are typing too fast.")
            else:
                raise ProtocolError("hello", "it must come first, and only once")
        except ProtocolError as error:
            self._refuse(session, Farewell(CloseCode.BAD_MESSAGE, str(error)))

    def disconnect(self, session: Session, *, for_good: bool) -> None:
        """Notes that a connection has ended. Unless `for_good`, its hero waits to be resumed."""
        if session not in self._sessions:
            return
        del self._sessions[session]
        if session.player is not None and session.viewer is not None:
            session.viewer.leave()
            session.viewer = None
            session.player.hand_over(None)
            self._absent[session] = self._game_us + GRACE_US
            if for_good:
                self._give_up(session)

    def drop(self, session: Session, farewell: Farewell) -> None:
        """Ends a connection. A hero waits only if its client was not at fault."""
        if session in self._sessions:
            self.disconnect(session, for_good=farewell.blames_client)
            self._outbox.append((session, farewell))

    def step(self, now_us: int) -> None:
        """Simulates one tick, and makes each viewer's MAP."""
        self._enforce_deadlines()
        tick, duration_us, outbox = ticks.wrap(self.tick), self.tick_duration_us, self._outbox
        self._allowance.note_tick(now_us, duration_us)
        backlog = backlog_ticks(duration_us)
        for session in self._sessions:
            session.release_commands(backlog, now_us)
        self.runtime.simulate()

        viewers = [(session, session.viewer) for session in self._sessions if session.viewer]
        self._broadcast.list_players(self.listed_elsewhere, self._game_us)
        self._broadcast.prepare(viewer for _, viewer in viewers)
        for session, viewer in viewers:
            for message in viewer.map_messages(tick, duration_us, session.echo):
                outbox.append((session, message))
        self.world.finish_tick()
        self._game_us += duration_us

    def outgoing(self) -> list[tuple[Session, bytes | Farewell]]:
        """Removes and returns what each connection is to be sent, in order."""
        outbox, self._outbox = self._outbox, []
        return outbox

    def _admit(
        self, session: Session, hello: Hello | Login, saved: dict[str, Any] | None = None
    ) -> None:
        earlier = self._by_token.get(hello.token)
        if earlier is not None:
            self.drop(earlier, Farewell(CloseCode.REPLACED, "the hero was resumed elsewhere"))
            del self._absent[earlier]
            session.name, session.token = earlier.name, earlier.token
            session.player = earlier.player
        elif len(self._by_token) >= self.max_players:
            full = f"the server is full, with {self.max_players} players"
            self._refuse(session, Farewell(CloseCode.FULL, full))
            return
        else:
            session.token = self._random_bytes(limits.TOKEN_BYTES)
            session.name = _visible(hello.name) or "player"
            session.player = self.runtime.join(session.name, saved=saved)
        assert session.player is not None, "every session with a token has a player"
        self._by_token[session.token] = session
        session.viewer = self._broadcast.new_viewer(session.player)
        session.player.hand_over(session.viewer)
        session.deadline_us = self._game_us + MAX_LAG_US
        tick, resumed = ticks.wrap(self.tick), earlier is not None
        welcome = Welcome(tick, self.tick_duration_us, session.token, resumed)
        self._outbox.append((session, encode(welcome)))

    def _refuse(self, session: Session, farewell: Farewell) -> None:
        if session.player is None:
            refusal = Refusal(plain(farewell.reason, limits.MAX_TEXT_BYTES))
            self._outbox.append((session, encode(refusal)))
        self.drop(session, farewell)

    def _enforce_deadlines(self) -> None:
        for session in [each for each in self._sessions if each.deadline_us < self._game_us]:
            if session.player is None:
                self.drop(session, Farewell(CloseCode.POLICY, "no hello came"))
            else:
                self.drop(session, Farewell(CloseCode.LAGGING, "the client stopped keeping up"))
        for session in [
            each for each, until_us in self._absent.items() if until_us < self._game_us
        ]:
            self._give_up(session)

    def _give_up(self, session: Session) -> None:
        assert session.player is not None, "only a session with a hero is waited for"
        del self._absent[session], self._by_token[session.token]
        self.runtime.leave(session.player)


def _tick_length_us(duration_us: float) -> int:
    if not limits.MIN_TICK_US <= duration_us <= limits.MAX_TICK_US:
        low, high = limits.MIN_TICK_US / 1000, limits.MAX_TICK_US / 1000
        raise ValueError(f"a tick lasts {low:g} to {high:g} ms, not {duration_us / 1000:g}")
    return round(duration_us)


def _visible(name: str) -> str:
    """A name, or nothing if none of it would be seen."""
    is_seen = (unicodedata.category(c)[0] in "LNPS" and c not in _BLANK_LETTERS for c in name)
    return name.strip() if any(is_seen) else ""


Server = ServerCore

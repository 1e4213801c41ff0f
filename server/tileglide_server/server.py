"""The server's core: bytes and a time go in, and bytes come out. It has no socket and no clock.

`host` drives it with asyncio and websockets, and the lab with a virtual clock. After any call, a
shell delivers what `outgoing` returns.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import (
    Addresses,
    Choose,
    GameInfo,
    ListedPlayer,
    Login,
    Say,
    Transfer,
)
from tileglide_protocol.messages import Hello, Refusal, Report, Welcome
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_client, encode
from tileglide_server.admission import Arrival, Gate, shown_name
from tileglide_server.broadcast import Broadcast
from tileglide_server.copies import Copies
from tileglide_server.rate import Allowance
from tileglide_server.rules import Rules
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.mistakes import blame
from tileglide_server.rules.runtime import Runtime, log
from tileglide_server.rules.saved import Entrance, LoginRefusedError
from tileglide_server.session import LOGIN_TIMEOUT_US, MAX_LAG_US, Farewell, Session
from tileglide_server.world.engine import backlog_ticks
from tileglide_server.world.player import Player

DEFAULT_MAX_PLAYERS = 2000
# How long a hero waits for its player after a cut. It covers noticing the cut and a few retries.
GRACE_US = 20_000_000
# With no refusal before it, a client takes this code to mean that it should try again.
_NOT_NOW = Farewell(CloseCode.FULL, "the server cannot reach your hero just now")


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
        self.listed_elsewhere: Sequence[ListedPlayer] = ()
        """The players of the world's other processes."""
        self.gate: Gate | None = None
        """Without one, every player is a guest and is let in at once."""
        self.copies = Copies(self.world, game.rules.region_capacity)
        self.world.route = lambda _, to: self.copies.with_room(to.region)
        self.random_bytes = random_bytes
        self._allowance = Allowance()
        self.tick_duration_us = tick_duration_us
        self._broadcast = Broadcast(self.runtime)
        self._game_us = 0
        self._sessions: dict[Session, None] = {}
        self._reporting: dict[Session, None] = {}  # those with a report or an echo under way
        self._by_token: dict[bytes, Session] = {}  # the newest session of every hero
        self._by_player: dict[Player, Session] = {}  # the same
        self._addresses = Addresses(())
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
                self._reporting[session] = None
            elif isinstance(message, Hello | Login) and not session.name:
                self._admit(session, message)
            elif isinstance(message, Choose) and session.player:
                self.runtime.choose(session.player, message)
            elif isinstance(message, Say) and session.player:
                if session.may_chat(self._game_us):
                    self.runtime.say(session.player, message.text)
                else:
                    session.player.screen.notify("That line was not sent: you are typing too fast.")
            # What a client sent before it heard of its hand-over is no fault.
            elif isinstance(message, Hello | Login) or not session.token:
                raise ProtocolError("hello", "it must come first, and only once")
        except ProtocolError as error:
            self.refuse(session, Farewell(CloseCode.BAD_MESSAGE, str(error)))

    def disconnect(self, session: Session, *, for_good: bool) -> None:
        """Notes that a connection has ended. Unless `for_good`, its hero waits to be resumed."""
        if session not in self._sessions:
            return
        del self._sessions[session]
        self._reporting.pop(session, None)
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
        self.copies.tidy(self._game_us)
        tick, duration_us, outbox = ticks.wrap(self.tick), self.tick_duration_us, self._outbox
        self._allowance.note_tick(now_us, duration_us)
        backlog = backlog_ticks(duration_us)
        self._reporting = {
            each: None for each in self._reporting if each.release_commands(backlog, now_us)
        }
        self.runtime.simulate()

        viewers = [(session, session.viewer) for session in self._sessions if session.viewer]
        self._broadcast.list_players(self.listed_elsewhere, self._game_us)
        self._broadcast.prepare([viewer for _, viewer in viewers])
        for session, viewer in viewers:
            for message in viewer.map_messages(tick, duration_us, session.echo):
                outbox.append((session, message))
        self.world.finish_tick()
        self._game_us += duration_us

    def outgoing(self) -> list[tuple[Session, bytes | Farewell]]:
        """Removes and returns what each connection is to be sent, in order."""
        outbox, self._outbox = self._outbox, []
        return outbox

    def refuse(self, session: Session, farewell: Farewell) -> None:
        """Ends a connection, and tells one that never had a hero not to try again."""
        if not session.token:
            refusal = Refusal(plain(farewell.reason, limits.MAX_TEXT_BYTES))
            self._outbox.append((session, encode(refusal)))
        self.drop(session, farewell)

    # For a gate

    def is_waiting(self, session: Session) -> bool:
        """Whether a connection is open, and has no hero."""
        return session in self._sessions and session.player is None

    def session_of(self, player: Player) -> Session:
        """The newest connection of a hero. It may have ended."""
        return self._by_player[player]

    def check_login(self, session: Session, then: Callable[[str | None], object]) -> None:
        """Calls `then` with the game's account for a login, unless the game refuses it."""
        check = self.game.rules.check_login
        if check is Rules.check_login:
            then(None)
            return

        def passed(account: object) -> None:
            if not (account is None or (isinstance(account, str) and account)):
                failed(TypeError(f"check_login gave {account!r}, not an account's name or None"))
            elif self.is_waiting(session):
                then(account)

        def failed(error: Exception) -> None:
            if not isinstance(error, LoginRefusedError):
                log.error("%s", blame(error, check))
                error = LoginRefusedError("the game could not check this login")
            self.refuse(session, Farewell(CloseCode.POLICY, str(error) or "the login is refused"))

        try:
            work = partial(check, session.name, session.login.credential)
            self.runtime.chores.start(work, passed, failed)
        except RuntimeError:  # Too much work is waiting.
            self.drop(session, _NOT_NOW)

    def enter(self, session: Session, token: bytes, arrival: Arrival) -> Player | None:
        """Gives a connection a hero that is not in the game yet, unless the server is full."""
        if self.heroes >= self.max_players:
            full = f"the server is full, with {self.max_players} players"
            self.refuse(session, Farewell(CloseCode.FULL, full))
            return None
        at = arrival.at if arrival.at and self.world.can_stand(arrival.at) else None
        player = self.runtime.join(
            arrival.name,
            saved=arrival.saved,
            at=at,
            region=self.copies.with_room((at or self.world.plan.start).region),
            is_guest=arrival.is_guest,
            number=arrival.number,
            entrance=arrival.entrance,
        )
        if arrival.entrance is Entrance.WARP:
            player.walk.land()  # so that a key that is still held does not take it straight back
        session.name = arrival.name
        self._seat(session, token, player, resumed=False)
        return player

    def resume(self, session: Session, token: bytes, player: Player) -> None:
        """Gives a connection a hero that is in the game, and ends the one that had it."""
        earlier = self._by_player[player]
        self.drop(earlier, Farewell(CloseCode.REPLACED, "the hero was resumed elsewhere"))
        del self._absent[earlier], self._by_token[earlier.token]
        session.name = earlier.name
        self._seat(session, token, player, resumed=True)

    def evict(self, player: Player, *, is_travelling: bool = False) -> Session:
        """Takes a hero out of the game. Its connection, if it has one, goes back to waiting."""
        session = self._by_player.pop(player)
        del self._by_token[session.token]
        self._absent.pop(session, None)
        if session.viewer is not None:
            session.viewer.leave()
            session.player = session.viewer = None
            session.deadline_us = self._game_us + LOGIN_TIMEOUT_US
        self.runtime.leave(player, is_travelling=is_travelling)
        player.hero.handle.saved._is_final = True
        return session

    def transfer(self, session: Session, url: str, token: bytes) -> None:
        """Sends a waiting connection to the process that has its hero."""
        self._outbox.append((session, encode(Transfer(url, token))))
        self.drop(session, Farewell(CloseCode.MOVED, "the hero is on another process"))

    def offer_addresses(self, urls: Sequence[str]) -> None:
        """Tells clients where else to turn if this process is lost."""
        addresses = Addresses(tuple(urls[: limits.MAX_ADDRESSES]))
        if addresses != self._addresses:
            self._addresses, message = addresses, encode(addresses)
            followers = (each for each in self._sessions if each.can_follow and each.player)
            self._outbox.extend((each, message) for each in followers)

    def _admit(self, session: Session, hello: Hello | Login) -> None:
        session.can_follow = isinstance(hello, Login)
        session.login = hello if isinstance(hello, Login) else Login(hello.name, hello.token)
        session.name = shown_name(hello.name)
        session.deadline_us = self._game_us + LOGIN_TIMEOUT_US
        if (earlier := self._by_token.get(hello.token)) and earlier.player:
            self.resume(session, hello.token, earlier.player)
        elif self.gate:
            self.gate.admit(session)
        else:
            token = self.random_bytes(limits.TOKEN_BYTES)
            self.check_login(session, lambda _: self.enter(session, token, Arrival(session.name)))

    def _seat(self, session: Session, token: bytes, player: Player, *, resumed: bool) -> None:
        session.token, session.player = token, player
        self._by_token[token] = self._by_player[player] = session
        session.viewer = self._broadcast.new_viewer(player)
        player.hand_over(session.viewer)
        session.deadline_us = self._game_us + MAX_LAG_US
        welcome = Welcome(ticks.wrap(self.tick), self.tick_duration_us, token, resumed)
        self._outbox.append((session, encode(welcome)))
        if session.can_follow and self._addresses.urls:
            self._outbox.append((session, encode(self._addresses)))

    def _enforce_deadlines(self) -> None:
        for session in [each for each in self._sessions if each.deadline_us < self._game_us]:
            if session.player:
                self.drop(session, Farewell(CloseCode.LAGGING, "the client stopped keeping up"))
            elif session.name:
                self.drop(session, _NOT_NOW)
            else:
                self.drop(session, Farewell(CloseCode.POLICY, "no hello came"))
        for session in [
            each for each, until_us in self._absent.items() if until_us < self._game_us
        ]:
            self._give_up(session)

    def _give_up(self, session: Session) -> None:
        assert session.player is not None, "only a session with a hero is waited for"
        self.evict(session.player)
        if self.gate:
            self.gate.left(session.player)


def _tick_length_us(duration_us: float) -> int:
    if not limits.MIN_TICK_US <= duration_us <= limits.MAX_TICK_US:
        low, high = limits.MIN_TICK_US / 1000, limits.MAX_TICK_US / 1000
        raise ValueError(f"a tick lasts {low:g} to {high:g} ms, not {duration_us / 1000:g}")
    return round(duration_us)

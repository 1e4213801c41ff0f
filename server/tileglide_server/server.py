"""The server's core: bytes and a time go in, and bytes come out. It has no socket and no clock.

`host` drives it with asyncio and websockets, and the lab with a virtual clock. After any call, a
shell delivers what `outgoing` returns.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.game_info import GameInfo, ListedPlayer
from tileglide_protocol.messages import (
    Addresses,
    AskRecoveryCode,
    ClientMessage,
    Login,
    Report,
    Say,
    SessionMessage,
    Transfer,
    Welcome,
)
from tileglide_protocol.panels import Pick
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_client, encode, refusal_for
from tileglide_server import admission
from tileglide_server.admission import Arrival
from tileglide_server.bans import Bans
from tileglide_server.broadcast import Broadcast
from tileglide_server.login_checks import LoginChecks
from tileglide_server.memory_store import MemoryStore
from tileglide_server.rate import MessageRate
from tileglide_server.rules import Rules
from tileglide_server.rules.calls import log
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.mistakes import blame
from tileglide_server.rules.outside import Entrance, LoginRefusedError
from tileglide_server.rules.runtime import Runtime
from tileglide_server.session import Reach, Session, State, blames_client
from tileglide_server.world import Player, backlog_ticks

DEFAULT_MAX_PLAYERS = 2000
TAKEN_OVER = Farewell(CloseCode.REPLACED, "the hero is now being played elsewhere")
_TOO_SLOW = Farewell(CloseCode.NOT_NOW, "the server cannot reach your hero just now; it is safe")
_OUT_OF_REACH = Farewell(
    CloseCode.REFUSED,
    "your hero is on a process that you cannot reach: its operator must give it --public-url",
)
_OVERDUE = {
    State.OPENING: Farewell(CloseCode.POLICY, "no login came"),
    State.LOGGING_IN: _TOO_SLOW,
    State.PLAYING: Farewell(CloseCode.LAGGING, "the client stopped keeping up"),
    State.MOVING: _TOO_SLOW,
}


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
        self.game, self.max_players, self.random_bytes = game, max_players, random_bytes
        self.saved_at_start = saved
        self.bans = Bans()
        self.now_us = 0
        """The latest time that it was given."""
        self.runtime = Runtime(
            game,
            seed=seed,
            first_tick=first_tick,
            tick_duration_us=_tick_length_us(tick_duration_us),
            random_bytes=random_bytes,
            saved=saved,
            strict=strict,
        )
        self.engine = self.runtime.engine
        self.images: Mapping[bytes, bytes] = self.runtime.catalogue.assets
        """The only files that clients may fetch, sounds too, by SHA-256."""
        self.listed_elsewhere: Sequence[ListedPlayer] = ()
        """The players of the world's other processes."""
        self.use_store(MemoryStore(self))
        self._message_rate = MessageRate()
        self.tick_duration_us = tick_duration_us
        self._broadcast = Broadcast(self.runtime)
        self._checks = LoginChecks(game.rules.check_login, is_inline=strict)
        self._strict = strict
        self._game_us = 0
        self._sessions: dict[Session, None] = {}  # all that have not ENDED
        self._by_token: dict[bytes, Session] = {}  # those with a hero
        self._by_player: dict[Player, Session] = {}  # the same
        self._entering: Session | None = None  # the one whose hero is in `on_join`
        self._expelled: dict[Session, Farewell] = {}
        self._leaving: dict[Session, None] = {}
        self._other_urls: Sequence[str] = ()
        self._outbox: list[tuple[Session, bytes | Farewell]] = []

    @property
    def tick(self) -> int:
        """The next tick to be simulated, unwrapped."""
        return self.engine.calendar.tick

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is odd about the game's maps and rules."""
        return tuple(self.runtime.calls.warnings)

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
        return sum(each.state is State.PLAYING for each in self._by_player.values())

    @property
    def heroes(self) -> int:
        """How many heroes there are, counting those that wait for their player."""
        return len(self._by_player)

    @property
    def tick_duration_us(self) -> int:
        """The time from the next tick to the one after. It may be set during play."""
        return self.runtime.tick_duration_us

    @tick_duration_us.setter
    def tick_duration_us(self, duration_us: float) -> None:
        self.runtime.tick_duration_us = duration_us = _tick_length_us(duration_us)
        self._message_rate.raise_for(duration_us)  # a welcome may tell of it at once

    # For a shell

    def connect(self, now_us: int, address: str = "", reach: Reach = str) -> Session:
        """Notes a new connection from an IP address."""
        token, origin = self.random_bytes(limits.TOKEN_BYTES), admission.origin_of(address)
        session = Session(token, origin, reach, self._game_us)
        self._sessions[session], self.now_us = None, now_us
        return session

    def receive(self, session: Session, data: bytes, now_us: int) -> None:
        """Takes one message. A bad one ends its connection, and nothing is raised."""
        if not session.is_open:
            return
        self.now_us = now_us
        if not self._message_rate.allows(session.messages, now_us):
            self.drop(session, Farewell(CloseCode.POLICY, "too many messages"))
        elif session.state is State.OPENING and (refusal := refusal_for(data)):
            self._outbox.append((session, refusal))
            self.drop(session, Farewell(CloseCode.REFUSED, "it speaks another protocol version"))
        else:
            try:
                self._handle(session, decode_client(data))
            except ProtocolError as error:
                self.drop(session, Farewell(CloseCode.BAD_MESSAGE, str(error)))

    def disconnect(self, session: Session, *, for_good: bool) -> None:
        """Notes that a connection has ended. Unless `for_good`, its hero waits to be resumed."""
        if not session.is_open:
            return
        if session.player is None:
            self._end(session)
            return
        session.become(State.ABSENT, self._game_us)
        session.player.disconnect()
        if for_good:
            self.remove_hero(session)

    def drop(self, session: Session, farewell: Farewell) -> None:
        """Ends a connection. A hero waits only if its client was not at fault."""
        if session.is_open:
            self.disconnect(session, for_good=blames_client(farewell))
            reason = plain(farewell.reason, limits.MAX_TEXT_BYTES)
            self._outbox.append((session, farewell._replace(reason=reason)))

    def step(self, now_us: int) -> None:
        """Simulates one tick, and makes each viewer's MAP."""
        self.now_us = now_us
        self._enforce_deadlines()
        self._finish_checks()
        self.carry_out_expulsions()
        tick, duration_us, outbox = ticks.wrap(self.tick), self.tick_duration_us, self._outbox
        self._message_rate.note_tick(now_us, duration_us)
        backlog = backlog_ticks(duration_us)
        for session in self._sessions:
            if session.has_reports:
                session.release_commands(backlog, now_us)
        self.runtime.simulate()
        self.carry_out_expulsions()

        viewers = [(session, session.viewer) for session in self._sessions if session.viewer]
        self._broadcast.list_players(self.listed_elsewhere, self._game_us)
        self._broadcast.prepare([viewer for _, viewer in viewers])
        for session, viewer in viewers:
            for message in viewer.map_messages(tick, duration_us, session.echo):
                outbox.append((session, message))
        self.engine.finish_tick()
        self._game_us += duration_us

    def outgoing(self) -> list[tuple[Session, bytes | Farewell]]:
        """Removes and returns what each connection is to be sent, in order."""
        outbox, self._outbox = self._outbox, []
        return outbox

    # For the store

    def use_store(self, store: MemoryStore) -> None:
        """Hands logins, saves and all that spans processes to a store."""
        self.store = self.runtime.outside = store

    def session_of(self, player: Player) -> Session:
        """The newest connection of a hero. It may be ABSENT."""
        return self._by_player.get(player) or self._entering or self._by_player[player]

    def sessions_named(self, name: str) -> list[Session]:
        """Those that have a hero of that name. Guests may share one."""
        wanted = admission.folded(name)
        return [each for each in self._by_player.values() if admission.folded(each.name) == wanted]

    def send(self, session: Session, message: SessionMessage) -> None:
        """Sends a message, unless the connection has ended."""
        if session.is_open:
            self._outbox.append((session, encode(message)))

    def identify(self, session: Session, then: Callable[[], object]) -> None:
        """Sets a login's `account` and calls `then`, unless the game or a ban refuses it."""
        session.account = admission.key_digest(session.login.key) if session.login.key else None
        if self.game.rules.check_login is Rules.check_login:
            then()
        else:
            self._checks.add(session, then)
            self._finish_checks()

    def turns_away(self, session: Session) -> bool:
        """Drops a waiting connection if it is banned, and returns whether it was."""
        if farewell := self._ban_farewell(session):
            self.drop(session, farewell)
        return farewell is not None

    def enter(self, session: Session, arrival: Arrival) -> Player | None:
        """Gives a connection a hero that is not in the game yet, unless the server is full."""
        if self.heroes >= self.max_players:
            full = f"the server is full, with {self.max_players} players"
            self.drop(session, Farewell(CloseCode.FULL, full))
            return None
        account, session.name, self._entering = arrival.account, arrival.name, session
        try:
            player = self.runtime.join(
                arrival.name,
                saved=arrival.saved,
                at=arrival.at,
                is_guest=arrival.is_guest,
                number=arrival.number,
                entrance=arrival.entrance,
                identity=admission.hero_identity(account, arrival.name) if account else None,
                room=arrival.room,
            )
        finally:
            self._entering = None
        if arrival.entrance is Entrance.WARP:
            player.walk.land()  # so that a key that is still held does not take it straight back
        self._seat(session, player, resumed=False)
        return player

    def resume(self, session: Session, player: Player, room: str = "") -> None:
        """Gives a connection a hero that is in the game, and ends the one that had it."""
        earlier = self._by_player[player]
        if farewell := self._expelled.get(earlier):
            self.drop(session, farewell)
            return
        self.drop(earlier, TAKEN_OVER)
        self._end(earlier)
        del self._by_token[earlier.token]
        session.name = earlier.name
        session.keys |= earlier.keys
        self._seat(session, player, resumed=True)
        if room:
            self.runtime.join_room(player, room)

    def evict(self, player: Player, *, is_travelling: bool = False) -> Session:
        """Takes a hero out of the game. Its connection, if it has one, is then MOVING."""
        session = self._by_player[player]
        if session.is_open:
            session.become(State.MOVING, self._game_us)
        else:
            self._end(session)
        try:
            self.runtime.leave(player, is_travelling=is_travelling)
        finally:
            del self._by_player[player], self._by_token[session.token]
        if farewell := self._expelled.pop(session, None):
            self.drop(session, farewell)
        return session

    def remove_hero(self, session: Session) -> None:
        """Takes an ended connection's hero out of the game for good, if it has one.

        A hook may have taken a payment for what its transaction is to give, so those run first.
        """
        if session.state is not State.ABSENT:
            return
        transactions = self.runtime.transactions
        session.become(State.LEAVING, self._game_us)
        if transactions.waiting and not self.store.holds_world:
            self._leaving[session] = None
        else:
            transactions.run()
            self._remove_now(session)

    def remove_leavers(self) -> None:
        """Removes the heroes that waited for transactions. Call it once those have run."""
        for session in list(self._leaving):
            self._remove_now(session)

    def transfer(self, session: Session, url: str) -> None:
        """Sends a waiting connection to the process that has its hero."""
        if (reachable := session.reach(url)) is None:
            self.drop(session, _OUT_OF_REACH)
            return
        self.send(session, Transfer(reachable, session.token))
        self.drop(session, Farewell(CloseCode.MOVED, "the hero is on another process"))

    def offer_addresses(self, urls: Sequence[str]) -> None:
        """Tells clients where else to turn if this process is lost."""
        if (urls := tuple(urls[: limits.MAX_ADDRESSES])) != self._other_urls:
            self._other_urls = urls
            for session in self._by_player.values():
                self._send_addresses(session)

    def expel(self, session: Session, farewell: Farewell) -> None:
        """Ends a connection and removes its hero, as soon as no hook is running."""
        self._expelled.setdefault(session, farewell)

    def enforce_bans(self) -> None:
        """Expels everybody who is banned."""
        for session in self._by_player.values():
            if farewell := self._ban_farewell(session):
                self.expel(session, farewell)

    def carry_out_expulsions(self) -> None:
        """Call it only between hooks."""
        while self._expelled:
            session = next(iter(self._expelled))
            self.drop(session, self._expelled.pop(session))
            self.remove_hero(session)

    def _handle(self, session: Session, message: ClientMessage) -> None:
        if (player := session.player) is None or isinstance(message, Login):
            if isinstance(message, Login) and session.state is State.OPENING:
                self._log_in(session, message)
            # What a client sent before it heard of its hand-over is no fault.
            elif isinstance(message, Login) or session.state is not State.MOVING:
                raise ProtocolError("login", "it must come first, and only once")
        elif isinstance(message, Report):
            session.accept(message, self.tick, self._game_us, self.now_us)
        elif isinstance(message, Pick):
            self.runtime.pick(player, message)
        elif isinstance(message, AskRecoveryCode):
            self.store.make_recovery_code(session)
        elif isinstance(message, Say):
            if session.chat.take(self._game_us):
                self.runtime.say(player, message.text)
            else:
                player.screen.notify("That line was not sent: you are typing too fast.")

    def _log_in(self, session: Session, login: Login) -> None:
        session.login, session.name = login, admission.shown_name(login.name)
        session.become(State.LOGGING_IN, self._game_us)
        if login.key:
            session.keys.add(admission.key_digest(login.key))
        if earlier := None if login.recovery_code else self._by_token.get(login.token):
            session.keys |= earlier.keys
        if self.turns_away(session):
            return
        if earlier and earlier.player:
            session.token = login.token
            self.resume(session, earlier.player, login.room)
        else:
            self.store.admit(session)

    def _finish_checks(self) -> None:
        for session, then, result in self._checks.collect():
            if (error := result.exception()) is None:
                if isinstance(account := result.result(), str):
                    session.account = admission.account_digest(account)
                    session.keys.add(session.account)
                if not self.turns_away(session):
                    then()
            elif isinstance(error, LoginRefusedError):
                self.drop(
                    session, Farewell(CloseCode.REFUSED, str(error) or "the login is refused")
                )
            elif self._strict:
                raise error
            else:
                log.error("%s", blame(error, self.game.rules.check_login))
                self.drop(
                    session, Farewell(CloseCode.REFUSED, "the game could not check this login")
                )

    def _ban_farewell(self, session: Session) -> Farewell | None:
        address = session.origin.mark
        ban = self.bans.against(session.keys | ({address} if address else set()), self.now_us)
        return ban.farewell if ban else None

    def _seat(self, session: Session, player: Player, *, resumed: bool) -> None:
        session.become(State.PLAYING, self._game_us)
        session.player, session.viewer = player, self._broadcast.new_viewer(player)
        self._by_token[session.token] = self._by_player[player] = session
        player.connect(session.viewer)
        timing = ticks.wrap(self.tick), self.tick_duration_us
        self.send(session, Welcome(*timing, session.token, resumed, session.name, player.is_guest))
        if self._other_urls:
            self._send_addresses(session)

    def _send_addresses(self, session: Session) -> None:
        self.send(session, Addresses(tuple(filter(None, map(session.reach, self._other_urls)))))

    def _remove_now(self, session: Session) -> None:
        if (player := session.player) is not None:
            self.evict(player)
            self.store.left(player)

    def _end(self, session: Session) -> None:
        self._leaving.pop(session, None)
        session.become(State.ENDED, self._game_us)
        del self._sessions[session]

    def _enforce_deadlines(self) -> None:
        for session in [each for each in self._sessions if each.deadline_us < self._game_us]:
            if session.is_open:
                self.drop(session, _OVERDUE[session.state])
            elif session.state is State.LEAVING:  # The store is away.
                self._remove_now(session)
            else:
                self.remove_hero(session)


def _tick_length_us(duration_us: float) -> int:
    if not limits.MIN_TICK_US <= duration_us <= limits.MAX_TICK_US:
        low, high = limits.MIN_TICK_US / 1000, limits.MAX_TICK_US / 1000
        raise ValueError(f"a tick lasts {low:g} to {high:g} ms, not {duration_us / 1000:g}")
    return round(duration_us)

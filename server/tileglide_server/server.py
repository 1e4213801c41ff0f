"""The server's core: bytes and a time go in, and bytes come out. It has no socket and no clock.

`host` drives it with asyncio and websockets, and the lab with a virtual clock. After any call, a
shell delivers what `outgoing` returns.
"""

import operator
import secrets
from collections.abc import Callable, Iterable, Mapping

from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import Login
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Hello, Refusal, Report, Welcome
from tileglide_protocol.steps import walkable
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_client, encode
from tileglide_server.content import bundled_figures
from tileglide_server.interest.audience import Audience
from tileglide_server.interest.viewer import Viewer
from tileglide_server.rate import Allowance
from tileglide_server.session import MAX_LAG_US, Farewell, Session
from tileglide_server.world.kinds import Kind
from tileglide_server.world.plan import Spawn, WorldPlan
from tileglide_server.world.world import World, backlog_ticks

DEFAULT_MAX_PLAYERS = 2000
# How long a hero waits for its player after a cut. It covers noticing the cut and a few retries.
GRACE_US = 20_000_000


class Server:
    """A world and the connections to it.

    `kinds` adds to the creatures that a map can name. The same `seed` and the same input on the
    same ticks give the same game.
    """

    def __init__(
        self,
        plan: WorldPlan,
        *,
        kinds: Iterable[Kind] = (),
        seed: int = 0,
        tick_duration_us: int = limits.DEFAULT_TICK_US,
        max_players: int = DEFAULT_MAX_PLAYERS,
        first_tick: int = 0,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        figures = bundled_figures()
        names = [figure.name for figure in figures.figures]
        self.world = World(plan, names, kinds, seed=seed, first_tick=first_tick)
        self.images: Mapping[bytes, bytes] = {**plan.images, figures.sha256: figures.image}
        """The only files that clients may fetch, by SHA-256."""
        self._allowance = Allowance()
        self.tick_duration_us = tick_duration_us
        self.max_players = max_players
        self._random_bytes = random_bytes
        self._audiences = {
            region: Audience(region, figures.added_to(region.ground.plan.manifest))
            for region in self.world.regions
        }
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
        return self._tick_duration_us

    @tick_duration_us.setter
    def tick_duration_us(self, duration_us: float) -> None:
        if not limits.MIN_TICK_US <= duration_us <= limits.MAX_TICK_US:
            low, high = limits.MIN_TICK_US / 1000, limits.MAX_TICK_US / 1000
            raise ValueError(f"a tick lasts {low:g} to {high:g} ms, not {duration_us / 1000:g}")
        self._tick_duration_us = round(duration_us)
        self._allowance.raise_for(self._tick_duration_us)  # a welcome may tell of it at once

    def spawn(self, kind: Kind, tile: Tile, name: str = "") -> None:
        """Adds a creature to the first map's region. It comes back after it dies."""
        if not isinstance(kind, Kind):
            raise TypeError(f"a Kind is needed, not {kind!r}")
        region = self.world.regions[self.world.plan.start.region]
        cell = region.ground.cell_at(tile := Tile(*map(operator.index, tile)))
        if cell is None or not walkable(cell):
            raise ValueError(f"nothing can stand on {tuple(tile)}")
        self.world.spawn(region, kind, Spawn(kind.name, tile, name))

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
            if isinstance(message, Hello | Login) and session.player is None:
                self._admit(session, message)
            elif isinstance(message, Report) and session.player is not None:
                session.accept(message, self.tick, self._game_us, now_us)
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
        tick, duration_us, outbox = ticks.wrap(self.tick), self._tick_duration_us, self._outbox
        self._allowance.note_tick(now_us, duration_us)
        backlog = backlog_ticks(duration_us)
        for session in self._sessions:
            session.release_commands(backlog, now_us)
        self.world.simulate(duration_us)

        viewers = [(session, session.viewer) for session in self._sessions if session.viewer]
        for audience in self._audiences.values():
            audience.begin()
        for _, viewer in viewers:
            viewer.look()
        for audience in self._audiences.values():
            audience.gather()
        for session, viewer in viewers:
            for message in viewer.map_messages(tick, duration_us, session.echo):
                outbox.append((session, message))
        self.world.finish_tick()
        self._game_us += duration_us

    def outgoing(self) -> list[tuple[Session, bytes | Farewell]]:
        """Removes and returns what each connection is to be sent, in order."""
        outbox, self._outbox = self._outbox, []
        return outbox

    def _admit(self, session: Session, hello: Hello | Login) -> None:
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
            session.name = hello.name.strip() or "player"
            session.player = self.world.join(session.name)
        assert session.player is not None, "every session with a token has a player"
        self._by_token[session.token] = session
        session.viewer = Viewer(session.player, self._audiences)
        session.player.hand_over(session.viewer)
        session.deadline_us = self._game_us + MAX_LAG_US
        tick, resumed = ticks.wrap(self.tick), earlier is not None
        welcome = Welcome(tick, self._tick_duration_us, session.token, resumed)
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
        self.world.leave(session.player)

"""One server and one client on a virtual clock.

Tick k is at k tick lengths and frame f at f frame lengths. Within one instant things happen in the
order that data flows: commands arrive, the tick runs, MAPs arrive, the frame is drawn.
"""

from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random

from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_server import GamePlan, Server, WorldPlan
from tileglide_server.session import Farewell
from tileglide_server.world.player import Player
from tileglide_tools.link import Net, load_net

DEFAULT_FRAME_US = Fraction(1_000_000, 60)


class Simulation:
    """The same arguments give the same run. Between frames, anything may be changed."""

    def __init__(
        self,
        plan: GamePlan | WorldPlan,
        *,
        net: Net | None = None,
        seed: int = 0,
        options: GameOptions | None = None,
        tick_us: int = DEFAULT_TICK_US,
        frame_us: Fraction | int = DEFAULT_FRAME_US,
        first_tick: int = 0,
    ) -> None:
        self.server = Server(
            plan,
            seed=seed,
            tick_duration_us=tick_us,
            first_tick=first_tick,
            random_bytes=Random(seed).randbytes,
        )
        self.game = Game(options or GameOptions())
        self.assets = Assets(self.server.images.values())
        self.down, self.up = (net or load_net("none")).links(seed)
        self.frame_us = frame_us
        self.now_us = 0
        self.before_frame: list[Callable[[int], None]] = []
        """Called with each frame's time. This is where a player's hands go."""
        self._asset_count = len(self.server.images)
        self._tick_at_us = 0
        self._frame_at_us = Fraction(0)
        self._to_server: deque[tuple[int, bytes]] = deque()
        self._to_client: deque[tuple[int, bytes | Farewell]] = deque()
        self._session = self.server.connect(0)

    @property
    def player(self) -> Player:
        """The server's side of the hero, once the run has started."""
        assert self._session.player is not None, "the first call of `frames` shakes hands"
        return self._session.player

    def frames(self, until_tick: int) -> Iterator[Frame | None]:
        """Runs up to a tick's instant, and yields each frame. A later call carries on."""
        if self.game.connection is None:
            self._shake_hands()
        while True:
            frame_at_us = round(self._frame_at_us)
            if self._tick_at_us <= frame_at_us and self.server.tick <= until_tick:
                self._tick()
            elif frame_at_us > self.now_us and self.server.tick > until_tick:
                return
            else:
                self._frame_at_us += self.frame_us
                yield self._frame(frame_at_us)

    def skip_frames(self, duration_us: int) -> None:
        """Freezes the client for a time, as a debugger or a dragged window would."""
        self._frame_at_us += duration_us

    def cut(self) -> None:
        """Breaks the connection, losing all that is under way. The client reconnects at once."""
        self.server.disconnect(self._session, for_good=False)
        self.game.disconnect()
        self._to_server.clear()
        self._to_client.clear()
        self._session = self.server.connect(self.now_us)
        self._shake_hands()

    def _shake_hands(self) -> None:
        self.game.connect()
        for hello in self.game.outgoing(self.now_us):
            self.server.receive(self._session, hello, self.now_us)
        for _, answer in self.server.outgoing():
            if isinstance(answer, bytes):
                self.game.receive(answer, self.now_us)

    def _tick(self) -> None:
        self.now_us = now_us = self._tick_at_us
        while self._to_server and self._to_server[0][0] <= now_us:
            arrived_us, data = self._to_server.popleft()
            self.server.receive(self._session, data, arrived_us)
        self.server.step(now_us)
        if len(self.server.images) != self._asset_count:  # A game may add art as it goes.
            self._asset_count = len(self.server.images)
            for digest, data in self.server.images.items():
                if self.assets.get(digest) is None:
                    self.assets.add(data)
        self._tick_at_us += self.server.tick_duration_us
        for session, message in self.server.outgoing():
            if session is self._session:
                size = len(message) if isinstance(message, bytes) else 0
                self._to_client.append((self.down.delivery_us(now_us, size), message))

    def _frame(self, now_us: int) -> Frame | None:
        self.now_us = now_us
        while self._to_client and self._to_client[0][0] <= now_us:
            arrived_us, message = self._to_client.popleft()
            if isinstance(message, Farewell):
                self.cut()
            else:
                self.game.receive(message, arrived_us)
        for hands in self.before_frame:
            hands(now_us)
        frame = self.game.frame(now_us)
        for data in self.game.outgoing(now_us):
            self._to_server.append((self.up.delivery_us(now_us, len(data)), data))
        return frame

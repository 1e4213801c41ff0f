"""A real client behind a modelled link to a server, on a virtual clock."""

from collections import deque
from collections.abc import Callable
from fractions import Fraction

from tileglide_client.game import Game, GameOptions
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.closing import Farewell
from tileglide_protocol.messages import Login
from tileglide_server import Server
from tileglide_tools.link import Net, load_net

DEFAULT_FRAME_US = Fraction(1_000_000, 60)


class LinkedClient:
    """One player. A server may have several, each with its own link and frame rate.

    Whoever runs the server's ticks calls `connect` once. Then, for each tick, it calls `run_frame`
    while `next_frame_us` is before the tick, then `deliver_to_server`, then the server's `step`,
    and then `send_down` with each of the server's messages for `session`.
    """

    def __init__(
        self,
        server: Server,
        *,
        net: Net | None = None,
        seed: int = 0,
        options: GameOptions | None = None,
        frame_us: Fraction | int = DEFAULT_FRAME_US,
        now_us: int = 0,
    ) -> None:
        self.game = Game(options or GameOptions())
        self.down, self.up = (net or load_net("none")).links(seed)
        self.frame_us = frame_us
        self.session = server.connect(now_us)
        self.before_frame: list[Callable[[int], None]] = []
        """Called with each frame's time. This is where a player's input is posted."""
        self.farewell: Farewell | None = None
        """Set when the server's last word arrives. The client is then disconnected."""
        self._server = server
        self._frame_at_us = Fraction(now_us)
        self._to_server: deque[tuple[int, bytes]] = deque()
        self._to_client: deque[tuple[int, bytes | Farewell]] = deque()

    @property
    def next_frame_us(self) -> int:
        """When the next frame is due."""
        return round(self._frame_at_us)

    @property
    def delivered_by_us(self) -> int:
        """When the last message that is under way reaches the server, or 0 if none is."""
        return self._to_server[-1][0] if self._to_server else 0

    def connect(self, now_us: int, login: Login | None = None) -> None:
        """Logs in. The login reaches the server at once, and `session` gets the answer."""
        self.game.connect(login)
        for data in self.game.outgoing(now_us):
            self._server.receive(self.session, data, now_us)

    def cut(self, now_us: int, server: Server | None = None) -> None:
        """Breaks the connection, losing all that is under way, and opens a new `session`.

        That is on another `server`, if one is given.
        """
        self._server.disconnect(self.session, for_good=False)
        if self.game.connection:
            self.game.disconnect()
        self._to_server.clear()
        self._to_client.clear()
        self._server = server or self._server
        self.session, self.farewell = self._server.connect(now_us), None

    def skip_frames(self, duration_us: int) -> None:
        """Freezes the client for a time, as a debugger or a dragged window would."""
        self._frame_at_us += duration_us

    def deliver_to_server(self, now_us: int) -> None:
        """Gives the server the messages that have reached it by a time."""
        while self._to_server and self._to_server[0][0] <= now_us:
            arrived_us, data = self._to_server.popleft()
            self._server.receive(self.session, data, arrived_us)

    def send_down(self, message: bytes | Farewell, now_us: int) -> None:
        """Puts one of the server's messages on the link."""
        size = len(message) if isinstance(message, bytes) else 0
        self._to_client.append((self.down.delivery_us(now_us, size), message))

    def run_frame(self) -> Frame | None:
        """Reads what has arrived, runs the frame at `next_frame_us`, and sends its commands."""
        now_us = self.next_frame_us
        self._frame_at_us += self.frame_us
        while self._to_client and self._to_client[0][0] <= now_us:
            arrived_us, message = self._to_client.popleft()
            if isinstance(message, Farewell):
                self.farewell = message
                self.game.disconnect()
            else:
                self.game.receive(message, arrived_us)
        for hands in self.before_frame:
            hands(now_us)
        frame = self.game.frame(now_us)
        for data in self.game.outgoing(now_us):
            self._to_server.append((self.up.delivery_us(now_us, len(data)), data))
        return frame

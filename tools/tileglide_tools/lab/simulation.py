"""One server and one client on a virtual clock.

Tick k is at k tick lengths and frame f at f frame lengths. Within one instant things happen in the
order that data flows: commands arrive, the tick runs, MAPs arrive, the frame is drawn.
"""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from tileglide_client.assets import Assets
from tileglide_client.game import GameOptions
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_server import GamePlan, Server, WorldPlan
from tileglide_server.world.player import Player
from tileglide_tools.lab.linked import DEFAULT_FRAME_US, LinkedClient
from tileglide_tools.link import Net


class Simulation:
    """One run of the lab. The same arguments give the same run.

    A test may change the server, the links or the client between two frames.
    """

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
        self.client = client = LinkedClient(
            self.server, net=net, seed=seed, options=options, frame_us=frame_us
        )
        self.game, self.before_frame = client.game, client.before_frame
        self.down, self.up = client.down, client.up
        self.assets = Assets(self.server.images.values())
        self.now_us = 0
        self._asset_count = len(self.server.images)
        self._tick_at_us = 0

    @property
    def player(self) -> Player:
        """The server's side of the hero, once the run has started."""
        player = self.client.session.player
        assert player is not None, "the first call of `frames` logs in"
        return player

    def frames(self, until_tick: int) -> Iterator[Frame | None]:
        """Runs up to a tick's instant, and yields each frame. A later call carries on."""
        if self.game.connection is None:
            self.log_in()
        while True:
            frame_at_us = self.client.next_frame_us
            if self._tick_at_us <= frame_at_us and self.server.tick <= until_tick:
                self._tick()
            elif frame_at_us > self.now_us and self.server.tick > until_tick:
                return
            else:
                self.now_us = frame_at_us
                frame = self.client.run_frame()
                if self.client.farewell:
                    self.cut()
                yield frame

    def skip_frames(self, duration_us: int) -> None:
        """Freezes the client for a time, as a debugger or a dragged window would."""
        self.client.skip_frames(duration_us)

    def cut(self) -> None:
        """Breaks the connection, losing all that is under way. The client reconnects at once."""
        self.client.cut(self.now_us, self.server)
        self.log_in()

    def log_in(self) -> None:
        """Connects the client, which `frames` does too. The handshake skips the link."""
        self.client.connect(self.now_us)
        for _, answer in self.server.outgoing():
            if isinstance(answer, bytes):
                self.game.receive(answer, self.now_us)

    def _tick(self) -> None:
        self.now_us = now_us = self._tick_at_us
        self.client.deliver_to_server(now_us)
        self.server.step(now_us)
        if len(self.server.images) != self._asset_count:  # A game may add art as it goes.
            self._asset_count = len(self.server.images)
            for digest, data in self.server.images.items():
                if self.assets.get(digest) is None:
                    self.assets.add(data)
        self._tick_at_us += self.server.tick_duration_us
        for session, message in self.server.outgoing():
            if session is self.client.session:
                self.client.send_down(message, now_us)

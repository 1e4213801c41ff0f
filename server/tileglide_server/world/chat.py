"""Lines that everybody in the world reads."""

from collections.abc import Callable, Iterable

from tileglide_protocol.extensions import ChatLine
from tileglide_server.world.player import Player


class Chat:
    """The world's one channel."""

    def __init__(self, players: Iterable[Player]) -> None:
        self.relay: Callable[[ChatLine], object] | None = None
        """Takes each line that is said here to the world's other processes."""
        self._players = players

    def say(self, line: ChatLine) -> None:
        """Sends a line to every player, wherever they are served."""
        self.post(line)
        if self.relay:
            self.relay(line)

    def post(self, line: ChatLine) -> None:
        """Shows a line to this process's players."""
        for player in self._players:
            player.screen.print(line)

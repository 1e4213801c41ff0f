"""Takes each line of chat to those who may read it."""

from tileglide_protocol.game_info import ChatLine
from tileglide_server.rules.instances import Instances
from tileglide_server.rules.stage import Stage
from tileglide_server.world import Region


class Chat:
    """The world has one channel, and each private instance has its own."""

    def __init__(self, stage: Stage, instances: Instances) -> None:
        self._stage, self._instances = stage, instances

    def say(self, line: ChatLine) -> None:
        """Sends a line to the world's channel, in every process."""
        self.post(line)
        self._stage.outside.relay(line)

    def post(self, line: ChatLine) -> None:
        """Shows a line of the world's channel here. The game's own lines also reach instances."""
        left_out = self._instances.in_private if line.sender else ()
        for player in self._stage.engine.players:
            if player not in left_out:
                player.screen.print(line)

    def say_in(self, region: Region, line: ChatLine) -> None:
        """Shows a line to the heroes of one instance."""
        for player in self._instances.players_in(region):
            player.screen.print(line)

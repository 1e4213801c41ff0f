"""The marker on the tile that the player has clicked."""

from tileglide_client.motion import Pose
from tileglide_protocol.commands import MOVEMENT, Command, WalkTo
from tileglide_protocol.grid import Tile

# The marker goes once the hero has stood still for this many ticks, more than a slow round trip.
_PATIENCE_TICKS = 8


class Destination:
    """A client is not told the path, so the marker goes by what the hero is drawn doing."""

    def __init__(self) -> None:
        self._tile: Tile | None = None
        self._since: float | None = None

    def note(self, command: Command, *, is_on_item: bool) -> None:
        """Follows the player's input. A key or a creature takes the place of the walk."""
        if command.click and (is_on_item or isinstance(command.click, WalkTo)):
            self._tile, self._since = command.click.tile, None
        elif command.click or command.mask & MOVEMENT:
            self._tile = None

    def sample(self, hero: Pose, tick: float) -> Tile | None:
        """The tile to mark on a frame."""
        if self._tile is not None:
            self._since = tick if self._since is None else self._since
            arrived = hero.destination[:3] == self._tile and hero.progress > 0.5
            if arrived or min(hero.rested, tick - self._since) > _PATIENCE_TICKS:
                self._tile = None
        return self._tile

"""All that the engine tells a game, apart from what its triggers and timers ask for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from tileglide_protocol.grid import Tile

if TYPE_CHECKING:
    from tileglide_server.world.body import Body
    from tileglide_server.world.player import Player
    from tileglide_server.world.region import Region


class Events(Protocol):
    """None of these raises: a game's mistakes are caught on its own side."""

    @property
    def repeats(self) -> Mapping[int, int]:
        """For each action's flag, how many commands apart it repeats while held, or 0."""

    def opened(self, region: Region) -> None:
        """A copy of a region has been made, with nothing in it yet."""

    def arrived(self, player: Player) -> None:
        """A hero has come from another region."""

    def pressed(self, player: Player, flag: int) -> None:
        """An action's key has gone down, or repeats."""

    def released(self, player: Player, flag: int, held_ticks: int) -> None:
        """It has come up."""

    def clicked(self, player: Player, body: Body) -> None:
        """A player has clicked on an entity that it can see."""

    def swung(self, region: Region, door: Tile, is_open: bool) -> None:
        """A door has opened or shut."""

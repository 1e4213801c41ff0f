"""How commands become a hero's steps.

The cadence of steps is counted in command numbers, not in server ticks. A hold therefore covers
the same tiles however the link bunches or delays its commands, and a client that runs this same
function predicts them exactly. It buys no speed, because the server still takes each planned step
only when the step rule allows.
"""

from typing import NamedTuple

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag
from tileglide_protocol.grid import Projection, Tile
from tileglide_protocol.steps import SUBTICKS, CellAt, slide

_RUN = int(InputFlag.RUN)


class Stride(NamedTuple):
    """A hero's movement as of one command. Times count from that command's tick."""

    command: int
    tile: Tile  # where the steps planned so far end
    walk_duration: int
    run_duration: int
    busy: int = 0  # subticks until the last planned glide ends
    wait: int = 0  # ticks until the last planned step is due
    is_frozen: bool = False  # if so, no command moves the hero

    def duration(self, command: Command) -> int:
        """How long a step takes at the pace that a command asks for."""
        return self.run_duration if command.mask & _RUN else self.walk_duration


def advance(stride: Stride, command: Command, cell_at: CellAt, projection: Projection) -> Stride:
    """The stride after a later command. Its tile has changed if the command plans a step."""
    elapsed = command.number - stride.command
    busy = max(stride.busy - elapsed * SUBTICKS, -SUBTICKS)
    wait = stride.wait - elapsed
    tile = stride.tile

    direction = None if stride.is_frozen else command.direction(projection)
    # A tap in mid-glide is kept for later, but only one: mashing is no faster than holding.
    tapped = command.pressed & MOVEMENT and wait < 0
    if direction is not None and (busy < 0 or tapped):
        destination = slide(cell_at, tile, direction)
        if destination is not None:
            tile, wait = destination, busy // SUBTICKS + 1
            busy += stride.duration(command)

    return stride._replace(command=command.number, tile=tile, busy=max(busy, 0), wait=max(wait, 0))

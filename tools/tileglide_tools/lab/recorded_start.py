"""`lab --input-from`: starts the hero as the recorded player did, as far as a recording tells."""

from collections.abc import Callable

from tileglide_client.game import Game, GameOptions, Observer
from tileglide_client.input import InputEvent
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.panels import Icon
from tileglide_server.world.plan import Spot
from tileglide_tools.errors import UsageError
from tileglide_tools.lab.simulation import Simulation
from tileglide_tools.recording import Recording, Replay

_UNSAVED = "A recording holds no saved data, so the run may go differently"


def start_as_recorded(
    simulation: Simulation, recording: Recording, warn: Callable[[list[str]], None]
) -> None:
    """Puts the hero on the recording's first tile, and warns of what else differs at the start.

    Call it before the first frame. Raises UsageError if this game has no such place.
    """
    frames = Replay(recording, Game(GameOptions())).frames()
    if (first := next((frame for _, frame in frames if frame), None)) is None:
        return
    tile, regions = first.hero.tile, simulation.server.game.plan.regions
    indexes = [
        index
        for index, region in enumerate(regions)
        if any((each.name, each.bounds) == first.place for each in region.maps)
    ]
    if not indexes:
        raise UsageError(
            f"--input-from: the recording starts on the map {first.place.name!r}, which this game "
            "lacks or has changed. Name the game or the map that was recorded"
        )
    simulation.log_in()
    player = simulation.player
    if player.region.index not in indexes or player.hero.tile != tile:
        simulation.server.runtime.instances.send(player, Spot(indexes[0], tile))
        where = f"({tile.x}, {tile.y}) on {first.place.name!r}"
        warn([f"--input-from: the hero starts at {where}, as the recorded player did. {_UNSAVED}"])
    else:
        simulation.game.observers.append(_StartCheck(first, warn))


class _StartCheck(Observer):
    """Warns if a hero who starts on the same tile is shown other health, things or panels."""

    def __init__(self, recorded: Frame, warn: Callable[[list[str]], None]) -> None:
        self._recorded: Frame | None = recorded
        self._warn = warn

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        if frame is None or self._recorded is None:
            return
        if _shown(frame) != _shown(self._recorded):
            differs = "the recorded player began with other health, things or progress"
            self._warn([f"--input-from: {differs}. {_UNSAVED}"])
        self._recorded = None


def _shown(frame: Frame) -> object:
    """Icons and keys are left out, since their numbers vary from server to server."""
    rows = (row for panel in frame.panels for row in panel.rows)
    cells = [cell for row in rows for cell in row.cells if not isinstance(cell, Icon)]
    return frame.hero.look.health, cells

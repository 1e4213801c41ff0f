"""Turns commands into presses and releases of a game's actions.

Like steps, repeats, holds and cooldowns are counted in commands, which no link can bunch. A client
can therefore predict them.
"""

from collections.abc import Iterator, Mapping

from tileglide_protocol.commands import Command
from tileglide_protocol.game_info import ActionInfo

# A client chooses its command numbers, so a cooldown must also pass by the server's ticks. Commands
# that a link has bunched may be this far ahead of those, but no client gains on average.
_BUNCHING_TICKS = 4


class ActionKeys:
    """The state of one player's action keys.

    Each event is a flag, with None for a press, or for a release how long the key was held.
    """

    def __init__(self) -> None:
        self.held_for: dict[int, int] = {}
        """For each flag that is down, over how many commands."""
        self._fired_on: dict[int, int] = {}
        self._ready_on_command: dict[int, int] = {}
        self._ready_on_tick: dict[int, int] = {}

    def read(
        self, command: Command, actions: Mapping[int, ActionInfo], tick: int
    ) -> Iterator[tuple[int, int | None]]:
        """The events of one command."""
        for flag, action in actions.items():
            is_held, is_pressed = bool(command.held & flag), bool(command.pressed & flag)
            if flag in self.held_for and (command.released & flag or not is_held):
                yield flag, self.held_for.pop(flag)
                if action.on_release:
                    self._cool_down(flag, action, command, tick)
            period = action.repeat_ticks
            is_due = period and command.number - self._fired_on.get(flag, -period) >= period
            fires = (is_pressed or (is_held and is_due)) and self._is_ready(flag, command, tick)
            if fires:
                self._fired_on[flag] = command.number
                yield flag, None
                if not (action.on_release and is_held):
                    self._cool_down(flag, action, command, tick)
            if is_held and (fires or flag in self.held_for or not action.cooldown_ticks):
                self.held_for[flag] = self.held_for.get(flag, 0) + 1
            elif fires:
                yield flag, 0

    def let_go(self) -> list[tuple[int, int | None]]:
        """Releases every key, and forgets the numbers of past commands."""
        held, self.held_for = self.held_for, {}
        self._fired_on, self._ready_on_command = {}, {}
        return list(held.items())

    def _is_ready(self, flag: int, command: Command, tick: int) -> bool:
        is_counted_out = command.number >= self._ready_on_command.get(flag, 0)
        return is_counted_out and tick + _BUNCHING_TICKS >= self._ready_on_tick.get(flag, tick)

    def _cool_down(self, flag: int, action: ActionInfo, command: Command, tick: int) -> None:
        if ticks := action.cooldown_ticks:
            self._ready_on_command[flag] = command.number + ticks
            self._ready_on_tick[flag] = max(self._ready_on_tick.get(flag, tick), tick) + ticks

"""Turns commands into presses and releases of a game's actions.

Like steps, repeats and holds are counted in commands, which no link can bunch.
"""

from collections.abc import Iterator, Mapping

from tileglide_protocol.commands import Command


class ActionKeys:
    """One player's. Each event is a flag, with None for a press or how long it was held."""

    def __init__(self) -> None:
        self.held_for: dict[int, int] = {}
        """For each flag that is down, over how many commands."""
        self._fired_on: dict[int, int] = {}

    def read(
        self, command: Command, repeats: Mapping[int, int]
    ) -> Iterator[tuple[int, int | None]]:
        """The events of one command."""
        for flag, period in repeats.items():
            is_held, was_down = bool(command.held & flag), flag in self.held_for
            if was_down and (command.released & flag or not is_held):
                yield flag, self.held_for.pop(flag)
            since = command.number - self._fired_on.get(flag, -period)
            if command.pressed & flag or (is_held and period and since >= period):
                self._fired_on[flag] = command.number
                yield flag, None
            if is_held:
                self.held_for[flag] = self.held_for.get(flag, 0) + 1
            elif command.pressed & flag:
                yield flag, 0

    def let_go(self) -> list[tuple[int, int | None]]:
        """Releases every key, and forgets the numbers of past commands."""
        held, self.held_for, self._fired_on = self.held_for, {}, {}
        return list(held.items())

"""The commands that wait for a hero's turn. It takes one a tick, so flooding buys no speed.

Normally none is skipped, which makes a hold exact. But a backlog then never shrinks while a key is
down, so after a stall the queue skips the commands that only say "still held".
"""

from collections import deque

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag
from tileglide_protocol.messages import Report

_RUN = int(InputFlag.RUN)
# Room past the backlog for presses, releases and clicks: more than fingers make in any stall that
# a connection survives.
_SPARE_FOR_EDGES = 80


class CommandQueue:
    """One player's commands, oldest first."""

    def __init__(self) -> None:
        self.is_catching_up = False
        """Set it after a stall, for as long as holds may be cut short."""
        self.newest_report: Report | None = None
        """The last that has come since the hero's last turn, which measures its lag by it."""
        self._commands: deque[Command] = deque()

    def __len__(self) -> int:
        return len(self._commands)

    def put(self, command: Command, backlog_ticks: int) -> None:
        """Queues a command. Past the backlog an old one gives way, if possible a mere hold."""
        commands = self._commands
        if commands and _only_holds_run(commands[-1]):
            commands.pop()  # it does nothing, and would keep any lag alive while `run` is down
        commands.append(command)
        if len(commands) > backlog_ticks:
            oldest_hold = next((at for at, each in enumerate(commands) if _is_hold(each)), None)
            if oldest_hold is not None and oldest_hold < len(commands) - 1:
                self._skip(oldest_hold)
            elif len(commands) > backlog_ticks + _SPARE_FOR_EDGES:
                self._skip(0)

    def take(self) -> Command:
        """Removes and returns this tick's command. There must be one."""
        commands = self._commands
        while self.is_catching_up and len(commands) > 1 and _is_hold(commands[0]):
            self._skip(0)
        return commands.popleft()

    def clear(self) -> None:
        """Forgets them all."""
        self._commands.clear()
        self.is_catching_up, self.newest_report = False, None

    def _skip(self, at: int) -> None:
        """Drops a command, and hands its edges on to the next."""
        skipped, after = self._commands[at], self._commands[at + 1]
        self._commands[at + 1] = after._replace(
            pressed=after.pressed | skipped.pressed & ~MOVEMENT,
            released=after.released | skipped.released,
            click=after.click or skipped.click,
            render_time=(after if _is_hold(skipped) else skipped).render_time,
        )
        del self._commands[at]


def _is_hold(command: Command) -> bool:
    """Whether it needs no tick of its own: it only keeps keys down, or stops a walk."""
    return not (command.pressed or command.click or command.released & ~(MOVEMENT | _RUN))


def _only_holds_run(command: Command) -> bool:
    return command.held == _RUN and not (command.pressed or command.released or command.click)

"""A client and its target, joined by two pipes, and how their ends are passed on.

A side that finishes sending closes one direction only, so the answer still comes back. A side
that resets takes the other with it, once what it had sent has arrived.
"""

import asyncio
import socket

from tileglide_tools.link import Link, Net
from tileglide_tools.proxy.clock import LinkClock
from tileglide_tools.proxy.counts import Counts
from tileglide_tools.proxy.pipe import Ending, Pipe

# When one side has gone, the other gets this long to read its last words, once they are due.
LAST_WORDS_US = 2_000_000


class Tunnel:
    """Its links count time from the moment that it is made."""

    def __init__(self, links: tuple[Link, Link], counts: Counts, flowing: asyncio.Event) -> None:
        self._clock = LinkClock()
        self._down = Pipe(links[0], self._clock, counts.down, flowing)
        self._up = Pipe(links[1], self._clock, counts.up, flowing)

    def set_net(self, net: Net) -> None:
        self._down.link.conditions = net.down
        self._up.link.conditions = net.up

    async def relay(self, client: socket.socket, target: socket.socket) -> bool:
        """Carry both directions to their ends. Returns whether both finished in good order."""
        async with asyncio.TaskGroup() as tasks:
            pipes = {
                tasks.create_task(self._down.run(target, client)): self._down,
                tasks.create_task(self._up.run(client, target)): self._up,
            }
            done, _ = await asyncio.wait(pipes, return_when=asyncio.FIRST_COMPLETED)
            first = done.pop()
            (second,) = pipes.keys() - {first}
            if first.result() is Ending.FINISHED:
                return await second is Ending.FINISHED
            if first.result() is Ending.SINK_GONE:
                await self._hear_last_words(second, pipes[second])
            second.cancel()
            return False

    async def _hear_last_words(self, running: asyncio.Task[Ending], pipe: Pipe) -> None:
        gone_us = self._clock.now_us()
        while not running.done():
            left_us = max(gone_us, pipe.last_due_us) + LAST_WORDS_US - self._clock.now_us()
            if left_us <= 0:
                return
            await asyncio.wait([running], timeout=left_us / 1e6)

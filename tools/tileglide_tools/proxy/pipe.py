"""One direction of one connection: read, ask the link when it arrives, wait, write.

Reading and writing run side by side, so delays overlap as they do on a wire. Between them is a
queue of bounded size. When it is full the pipe stops reading, and TCP's own flow control slows
the sender. The end of the stream travels through the queue like any other chunk.
"""

import asyncio
import socket
from enum import Enum, auto
from typing import NamedTuple

from tileglide_tools.link import Link
from tileglide_tools.link.delivery import SEGMENT_BYTES
from tileglide_tools.proxy.clock import LinkClock
from tileglide_tools.proxy.counts import Traffic

# The most that a pipe holds. Like a TCP window, it allows 10 MB a second at 100 ms.
WINDOW_BYTES = 2**20
READ_BYTES = 2**16
# What Python spends on a queued chunk. Charging it bounds a flood of one-byte writes too.
CHUNK_OVERHEAD_BYTES = 200
# Under a bandwidth cap, read only this far ahead: the flow stays even, and a new cap acts soon.
READ_AHEAD_US = 20_000


class Ending(Enum):
    """Why a pipe stopped."""

    FINISHED = auto()
    SOURCE_RESET = auto()
    SINK_GONE = auto()


class _Chunk(NamedTuple):
    content: bytes | Ending
    read_us: int
    due_us: int


class Pipe:
    """Carries bytes from one socket to another, as late as its link says."""

    def __init__(
        self, link: Link, clock: LinkClock, traffic: Traffic, flowing: asyncio.Event
    ) -> None:
        self.link = link
        self.last_due_us = 0
        self._clock = clock
        self._traffic = traffic
        self._flowing = flowing
        self._queue: asyncio.Queue[_Chunk] = asyncio.Queue()
        self._held_bytes = 0
        self._room = asyncio.Event()

    async def run(self, source: socket.socket, sink: socket.socket) -> Ending:
        try:
            async with asyncio.TaskGroup() as tasks:
                reading = tasks.create_task(self._read(source))
                ending = await self._write(sink)
                reading.cancel()
                return ending
        finally:
            self._hold(-self._held_bytes)

    async def _read(self, source: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        try:
            while content := await loop.sock_recv(source, self._read_size()):
                self._send(content, len(content))
                await self._wait_for_room()
        except OSError:
            self._send(Ending.SOURCE_RESET, 0)
        else:
            self._send(Ending.FINISHED, 0)

    def _read_size(self) -> int:
        rate = self.link.conditions.bits_per_second
        if not rate:
            return READ_BYTES
        return min(max(rate * READ_AHEAD_US // 8_000_000, SEGMENT_BYTES), READ_BYTES)

    def _send(self, content: bytes | Ending, size: int) -> None:
        now_us = self._clock.now_us()
        retransmits = self.link.retransmits
        self.last_due_us = self.link.delivery_us(now_us, size)
        self._traffic.retransmits += self.link.retransmits - retransmits
        self._hold(size)
        self._queue.put_nowait(_Chunk(content, now_us, self.last_due_us))

    async def _wait_for_room(self) -> None:
        # A read that finds bytes waiting does not yield, and would starve other connections.
        await asyncio.sleep(0)
        await self._clock.sleep_until(self.link.busy_until_us - READ_AHEAD_US)
        while self._held_bytes + self._queue.qsize() * CHUNK_OVERHEAD_BYTES >= WINDOW_BYTES:
            self._room.clear()
            await self._room.wait()

    async def _write(self, sink: socket.socket) -> Ending:
        loop = asyncio.get_running_loop()
        while True:
            content, read_us, due_us = await self._queue.get()
            await self._clock.sleep_until(due_us)
            await self._flowing.wait()
            try:
                if isinstance(content, Ending):
                    if content is Ending.FINISHED:
                        sink.shutdown(socket.SHUT_WR)
                    return content
                await loop.sock_sendall(sink, content)
            except OSError:
                return Ending.SINK_GONE
            self._count_delivery(len(content), self._clock.now_us() - read_us)

    def _count_delivery(self, size: int, delay_us: int) -> None:
        self._hold(-size)
        self._room.set()
        self._traffic.delivered_bytes += size
        self._traffic.chunks += 1
        self._traffic.total_delay_us += delay_us
        self._traffic.max_delay_us = max(self._traffic.max_delay_us, delay_us)

    def _hold(self, size: int) -> None:
        self._held_bytes += size
        self._traffic.held_bytes += size

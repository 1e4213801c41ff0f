"""Makes TCP notice a lost snapshot sooner.

A sender learns of a loss when a later segment is acknowledged. A snapshot is the last thing sent
for a whole tick, so its loss goes unnoticed until the next one. A tiny frame just behind it brings
the news a tick earlier. That doubles the packets, so only connections that show loss get it.
"""

import asyncio
import socket
import struct
import sys
from collections.abc import Callable

# An unsolicited pong. WebSocket clients must ignore it, so no client needs to know of this.
PROBE = b"\x8a\x00"
# Long enough to be a packet of its own, which the same burst of noise seldom hits.
PROBE_AFTER_S = 0.015
# Asking the kernel costs a system call, so it is done about once a second.
SENDS_PER_CHECK = 8
# A connection counts as lossy for this many checks after its last retransmission: about a minute.
LOSSY_CHECKS = 60
# Linux's struct tcp_info, as far as tcpi_total_retrans.
_TCP_INFO = struct.Struct("100xI")


def retransmissions(connection: socket.socket) -> int:
    """How many segments a connection has sent again. Only Linux says."""
    if sys.platform != "linux":
        return 0
    try:
        info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
        return int(_TCP_INFO.unpack(info)[0])
    except (OSError, struct.error):  # it has closed, or this is an emulation of Linux
        return 0


class TailProbe:
    """Follows each of one connection's sends with a probe, while that connection loses packets."""

    def __init__(self, connection: socket.socket, write: Callable[[bytes], None]) -> None:
        self._connection = connection
        self._write = write
        self._sends = self._retransmissions = self._lossy_checks = 0
        self._timer: asyncio.TimerHandle | None = None

    def sent(self) -> None:
        """Call it after each send."""
        self._sends += 1
        if self._sends % SENDS_PER_CHECK == 0:
            before, self._retransmissions = self._retransmissions, retransmissions(self._connection)
            lost = self._retransmissions > before
            self._lossy_checks = LOSSY_CHECKS if lost else max(self._lossy_checks - 1, 0)
        if self._lossy_checks:
            self.cancel()  # this send does the last probe's job
            self._timer = asyncio.get_running_loop().call_later(PROBE_AFTER_S, self._write, PROBE)

    def cancel(self) -> None:
        """Drops a probe that is still waiting. Nothing may follow a close frame."""
        if self._timer is not None:
            self._timer.cancel()

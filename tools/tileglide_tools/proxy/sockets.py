"""Opening and resetting the proxy's sockets.

They are bare sockets, not streams. A stream has buffers of its own, which would blur the times
and the memory bound, and it drops what it has read when a write fails.
"""

import asyncio
import contextlib
import socket
import struct
import sys

# A target that is silent for this long is behind a firewall, or not there.
CONNECT_TIMEOUT_S = 10
# Lingering for no time makes `close` send a reset.
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


async def connect(host: str, port: int) -> socket.socket:
    """Try each of the host's addresses: `localhost` has two, and a server may be on either."""
    loop = asyncio.get_running_loop()
    errors = []
    for family, *_, address in await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        try:
            with contextlib.ExitStack() as on_failure:
                target = on_failure.enter_context(socket.socket(family))
                prepare(target)
                async with asyncio.timeout(CONNECT_TIMEOUT_S):
                    await loop.sock_connect(target, address)
                on_failure.pop_all()
                return target
        except OSError as error:
            errors.append(error)
    raise next((e for e in errors if isinstance(e, ConnectionRefusedError)), errors[0])


def prepare(peer: socket.socket) -> None:
    """Nagle's algorithm would add up to 40 ms that no NET asked for."""
    peer.setblocking(False)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def close(peer: socket.socket, *, reset: bool) -> None:
    if reset:
        with contextlib.suppress(OSError):  # Some systems refuse options on a dead connection.
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
    peer.close()

"""A real host on a free loopback port, and the lowest-level ways to talk to it."""

import asyncio
import contextlib
import socket

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame

from tests.support.worlds import lawn, world
from tileglide_server import Host, HostOptions, Server

TICK_US = 10_000
# Only a failing test ever waits this long.
PATIENCE_S = 30
UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


@contextlib.asynccontextmanager
async def hosting(server=None, **options):
    """Fails the test if a callback on the loop raises."""
    errors = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
    server = server or Server(world(lawn(9)), tick_duration_us=TICK_US)
    async with asyncio.timeout(PATIENCE_S), Host(server, HostOptions(port=0, **options)) as host:
        yield host
    assert errors == []


def websocket(host, **options):
    return connect(host.url, proxy=None, **options)


async def farewell(connection):
    """Reads to the end, and returns the server's close code and reason."""
    with contextlib.suppress(ConnectionClosed):
        while True:
            await connection.recv()
    return connection.close_code, connection.close_reason


def frame(opcode, data=b"", fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


@contextlib.asynccontextmanager
async def stream(host, data=b"", *, small_window=False):
    """A bare TCP connection that has sent `data`."""
    bare = socket.socket()
    if small_window:
        bare.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    bare.connect(("127.0.0.1", host.port))
    reader, writer = await asyncio.open_connection(sock=bare)
    writer.write(data)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def http(host, path, *headers, method="GET"):
    """The status, headers and body of a response."""
    request = "\r\n".join([f"{method} {path} HTTP/1.1", *headers, "", ""])
    async with stream(host, request.encode()) as (reader, _):
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    status, *lines = head.decode().split("\r\n")
    return int(status.split()[1]), dict(line.split(": ", 1) for line in lines), body


def metric(host, name, **labels):
    return host.metrics.registry.get_sample_value(f"tileglide_{name}", labels) or 0


async def until(host, condition):
    """Waits, a tick at a time, for a condition to hold."""
    ticked, step = asyncio.Event(), host.server.step
    host.server.step = lambda now_us: (step(now_us), ticked.set())
    try:
        while not condition():
            ticked.clear()
            await ticked.wait()
    finally:
        host.server.step = step

import asyncio
import contextlib
import functools
import socket
import struct
import sys
import time
from random import Random

import pytest

from tileglide_server.host.listening import listen
from tileglide_tools.errors import UsageError
from tileglide_tools.link import load_net
from tileglide_tools.proxy import Proxy, listener, sockets
from tileglide_tools.proxy.commands import Commands
from tileglide_tools.proxy.pipe import CHUNK_OVERHEAD_BYTES, READ_BYTES, WINDOW_BYTES

HOST = "127.0.0.1"


@functools.cache
def hides_resets():
    """Wine reports a reset that came before the read as an orderly end, with no proxy at all."""
    if sys.platform != "win32":
        return False
    with socket.create_server((HOST, 0)) as server, socket.socket() as client:
        client.connect(server.getsockname())
        with server.accept()[0] as accepted:
            accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH", 1, 0))
        time.sleep(0.1)
        with contextlib.suppress(ConnectionError):
            return client.recv(1) == b""
    return False


class End:
    """One end of a connection, with no buffer of its own."""

    def __init__(self, peer):
        self.socket, self.loop = peer, asyncio.get_running_loop()

    async def send(self, content):
        await self.loop.sock_sendall(self.socket, content)

    async def finish(self, content):
        await self.send(content)
        self.socket.shutdown(socket.SHUT_WR)

    async def read(self):
        return await asyncio.wait_for(self.loop.sock_recv(self.socket, 2**20), 20)

    async def expect_a_reset(self):
        with contextlib.suppress(ConnectionError):
            assert await self.read() == b""
            assert hides_resets(), "it was closed in good order"

    async def read_all(self):
        chunks = []
        while chunk := await self.read():
            chunks.append(chunk)
        return b"".join(chunks)


class Rig:
    """A proxy in front of a service that the test plays itself."""

    def __init__(self, stack):
        self.stack, self.reports = stack, []
        self.service = stack.enter_context(listen(HOST, 0))
        self.service_port = self.service.getsockname()[1]

    async def start(self, spec, **options):
        net = load_net(spec)
        self.proxy = Proxy(HOST, self.service_port, net, report=self.reports.append, **options)
        self.port = await self.proxy.start()
        self.stack.push_async_callback(self.proxy.close)
        return self.proxy

    async def dial(self):
        return End(self.stack.enter_context(await sockets.connect(HOST, self.port)))

    async def connect(self):
        client = await self.dial()
        server, _ = await client.loop.sock_accept(self.service)
        return client, End(self.stack.enter_context(server))

    async def expect_to_be_turned_away(self):
        with contextlib.suppress(ConnectionResetError):  # It may come before `connect` returns.
            await (await self.dial()).expect_a_reset()


@pytest.fixture
async def rig():
    async with contextlib.AsyncExitStack() as stack:
        yield Rig(stack)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0)


async def test_bytes_arrive_whole_and_in_order_both_ways_at_once(rig):
    proxy = await rig.start("jitter=20,tail=1,loss=0.02%")
    client, server = await rig.connect()
    up, down = Random(1).randbytes(3_000_000), Random(2).randbytes(2_000_000)
    *_, at_server, at_client = await asyncio.gather(
        client.finish(up), server.finish(down), server.read_all(), client.read_all()
    )
    assert (at_server == up, at_client == down) == (True, True)
    await until(lambda: proxy.counts.open == 0)
    assert (proxy.counts.up.delivered_bytes, proxy.counts.up.held_bytes) == (3_000_000, 0)
    assert proxy.counts.down.delivered_bytes == 2_000_000


async def test_an_answer_still_comes_back_after_a_half_close(rig):
    await rig.start("latency=5")
    client, server = await rig.connect()
    await client.finish(b"question")
    assert await server.read_all() == b"question"
    await server.finish(b"answer")
    assert await client.read_all() == b"answer"


@pytest.mark.parametrize("spec", ["up.latency=60", "up.rate=8kbit"])
async def test_a_change_reaches_an_open_connection_and_nothing_arrives_early(rig, spec):
    proxy = await rig.start("down.latency=60s")
    client, server = await rig.connect()
    proxy.set_net(load_net(spec, proxy.net))
    sent_s = time.perf_counter()
    await client.send(bytes(60))
    await server.read()
    assert time.perf_counter() - sent_s >= 0.0599


async def test_a_quicker_net_never_overtakes_what_is_under_way(rig):
    proxy = await rig.start("latency=100")
    client, server = await rig.connect()
    await client.send(b"first ")
    await until(lambda: proxy.counts.up.held_bytes)
    proxy.set_net(load_net("none"))
    await client.finish(b"second")
    assert await server.read_all() == b"first second"


async def test_a_side_that_stops_reading_holds_up_its_sender_and_nobody_else(rig):
    proxy = await rig.start("none")
    client, server = await rig.connect()
    sending = asyncio.create_task(server.finish(bytes(40 * WINDOW_BYTES)))
    await until(lambda: proxy.counts.down.held_bytes > WINDOW_BYTES - READ_BYTES)

    other_client, other_server = await rig.connect()
    for _ in range(200):
        await other_client.send(b"!")
        assert await other_server.read() == b"!"
    assert proxy.counts.down.held_bytes <= WINDOW_BYTES + READ_BYTES

    assert len(await client.read_all()) == 40 * WINDOW_BYTES
    await sending


async def test_tiny_writes_are_charged_for_their_bookkeeping(rig, monkeypatch):
    monkeypatch.setattr("tileglide_tools.proxy.pipe.READ_BYTES", 1)
    monkeypatch.setattr("tileglide_tools.proxy.pipe.WINDOW_BYTES", 10 * CHUNK_OVERHEAD_BYTES)
    proxy = await rig.start("up.latency=60s")
    client, server = await rig.connect()
    await client.send(bytes(1000))
    for _ in range(50):
        await server.send(b"!")
        await client.read()
    assert proxy.counts.up.held_bytes == 11


async def test_a_reset_is_passed_on_after_the_bytes_before_it(rig):
    proxy = await rig.start("latency=20")
    client, server = await rig.connect()
    await server.send(b"bye")
    await until(lambda: proxy.counts.down.held_bytes or proxy.counts.down.chunks)
    sockets.close(server.socket, reset=True)
    assert await client.read() == b"bye"
    await client.expect_a_reset()


async def test_last_words_reach_a_client_that_is_still_talking(rig):
    proxy = await rig.start("down.latency=100")
    client, server = await rig.connect()
    await server.send(b"refused")
    await until(lambda: proxy.counts.down.held_bytes)
    sockets.close(server.socket, reset=True)
    await client.send(b"hello?")
    assert await client.read() == b"refused"
    await until(lambda: proxy.counts.open == 0)


async def test_a_cut_resets_both_ends_drops_what_is_held_and_admits_newcomers(rig):
    proxy = await rig.start("up.latency=60s")
    ends = await rig.connect()
    await ends[0].send(b"lost")
    await until(lambda: proxy.counts.up.held_bytes)
    assert (proxy.cut(), proxy.cut()) == (1, 0)
    for end in ends:
        await end.expect_a_reset()

    client, server = await rig.connect()
    await server.send(b"again")
    assert await client.read() == b"again"
    assert (proxy.counts.cut, proxy.counts.open, proxy.counts.up.held_bytes) == (1, 1, 0)


async def test_a_connection_can_be_cut_at_an_age(rig):
    proxy = await rig.start("none", cut_after_us=10_000)
    await rig.expect_to_be_turned_away()
    assert proxy.counts.cut == 1


async def test_a_target_that_refuses_is_reported_and_the_client_is_reset(rig):
    proxy = await rig.start("none")
    rig.service.close()
    await rig.expect_to_be_turned_away()
    assert proxy.counts.failed == 1
    assert rig.reports == [
        f"cannot reach {HOST}:{rig.service_port}: "
        "the connection was refused; is the server running?"
    ]


async def test_clients_beyond_the_limit_are_turned_away(rig, monkeypatch):
    monkeypatch.setattr(listener, "MAX_CONNECTIONS", 1)
    await rig.start("none")
    await rig.connect()
    await rig.expect_to_be_turned_away()
    assert rig.reports == ["turned a client away: 1 connections are open"]


async def test_a_taken_port_and_a_loop_are_refused_plainly(rig):
    await rig.start("none")
    second = Proxy(HOST, rig.service_port, load_net("none"))
    with pytest.raises(UsageError, match=f"{HOST}:{rig.port}: the port is already in use"):
        await second.start(HOST, rig.port)
    with pytest.raises(UsageError, match="would connect to itself"):
        await second.start("localhost", rig.service_port)


async def test_closing_leaves_no_task_and_frees_the_port(rig):
    before = asyncio.all_tasks()
    proxy = await rig.start("latency=60s")
    await rig.connect()
    await proxy.close()
    assert (asyncio.all_tasks(), proxy.counts.open) == (before, 0)
    listen(HOST, rig.port).close()


async def test_a_pause_holds_bytes_until_it_ends(rig):
    proxy = await rig.start("none")
    commands = Commands(proxy)
    client, server = await rig.connect()
    assert await commands.obey("pause") == "paused until 'resume'"
    await client.send(b"wait")
    await until(lambda: proxy.counts.up.held_bytes)
    await rig.connect()
    assert "up 0 bytes delivered, 4 bytes held" in await commands.obey("counts")
    assert await commands.obey("PAUSE 5\r") == "paused for 5 ms"
    assert await server.read() == b"wait"


@pytest.mark.parametrize("line", ["latency=5,loss=lots", "pause soon", "cut it", "\x1b[2J"])
async def test_a_bad_line_changes_nothing(rig, line):
    proxy = await rig.start("clean")
    answer = await Commands(proxy).obey(line)
    assert answer.startswith("not changed: ")
    assert answer.isprintable()
    assert (proxy.net, proxy.paused) == (load_net("clean"), False)

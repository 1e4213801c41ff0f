import asyncio
import contextlib
import socket

import pytest
from websockets.frames import Opcode

from tests.support.hosting import (
    TICK_US,
    UPGRADE,
    farewell,
    frame,
    hosting,
    metric,
    stream,
    until,
    websocket,
)
from tests.support.worlds import lawn, world
from tileglide_client.bot import RefusedError, join
from tileglide_protocol.messages import Login, Report, Welcome
from tileglide_protocol.wire import decode_server, encode
from tileglide_server import Server
from tileglide_server.host import clock, peer

HELLO = encode(Login("bob"))
EXTRA_FRAMES = "too many control frames or fragments"
FAULTS = {
    "text": (frame(Opcode.TEXT, b"speed 2"), 1003, "messages must be binary"),
    "garbage": (frame(Opcode.BINARY, b"\xff" * 9), 1002, "tag: unknown value"),
    "oversized": (frame(Opcode.BINARY, bytes(2305)), 1009, "2304 bytes"),
    "endless": (b"\x82\xff\x7f" + b"\xff" * 11, 1009, "2304 bytes"),
    "unmasked": (b"\x82\x01a", 1002, "masking"),
    "reports": (frame(Opcode.BINARY, encode(Report(0, 0))) * 5000, 1008, "too many messages"),
    "pings": (frame(Opcode.PING) * 5000, 1008, EXTRA_FRAMES),
    "pongs": (frame(Opcode.PONG) * 5000, 1008, EXTRA_FRAMES),
    "fragments": (
        frame(Opcode.BINARY, fin=False) + frame(Opcode.CONT, fin=False) * 5000,
        1008,
        EXTRA_FRAMES,
    ),
}


async def read_every_tick_so_far(host, bot):
    first, last = bot.replica.tick, host.server.tick
    seen = []
    async for replica in bot.ticks():
        seen.append(replica.tick)
        if replica.tick == last:
            assert seen == list(range(first, last + 1))
            return


@pytest.mark.parametrize(("data", "code", "reason"), FAULTS.values(), ids=FAULTS)
async def test_a_client_that_breaks_a_rule_is_told_why_and_the_others_play_on(
    data, code, reason, monkeypatch
):
    monkeypatch.setattr(peer, "LINGER_S", 0.2)
    async with hosting() as host, join(host.url, "ann") as witness, websocket(host) as culprit:
        await culprit.send(HELLO)
        await culprit.recv()
        culprit.transport.write(data)
        given_code, given_reason = await farewell(culprit)
        await read_every_tick_so_far(host, witness)

        assert (given_code, reason in given_reason) == (code, True)
        assert [each.look.name for each in witness.replica.entities.values()] == ["ann"]


async def test_fragments_and_pings_in_moderation_are_fine():
    async with hosting() as host, websocket(host) as client:
        await (await client.ping())
        await client.send([HELLO[:3], HELLO[3:]])

        assert isinstance(decode_server(await client.recv()), Welcome)


def bloat(server, times):
    """Makes each MAP come with `times` more messages of 16 kB."""
    outgoing = server.outgoing

    def bloated():
        items = outgoing()
        extra = [(session, bytes(16_000)) for session, _ in items if session.name == "bob"]
        return items + extra * times()

    server.outgoing = bloated


async def test_a_client_that_stops_reading_is_cut_before_its_backlog_grows(caplog):
    async with hosting() as host, join(host.url, "ann") as witness:
        bloat(host.server, lambda: 4)
        async with stream(host, UPGRADE, small_window=True) as (reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(frame(Opcode.BINARY, HELLO))
            await until(host, lambda: metric(host, "drops_total", cause="lagging"))
            await until(host, lambda: metric(host, "connections") == 1)
        await read_every_tick_so_far(host, witness)

        assert "was dropped: the client stopped reading" in caplog.text
        assert metric(host, "sent_bytes_total") < 2_000_000
        assert host.server.heroes == 2


async def test_one_map_larger_than_the_backlog_limit_gets_through():
    async with hosting() as host, websocket(host) as client:
        sizes = iter([250])
        await client.send(HELLO)
        await client.recv()
        bloat(host.server, lambda: next(sizes, 0))
        large = 0
        while large < 250:
            large += len(await client.recv()) == 16_000

        assert host.server.players == 1


async def test_a_dropped_client_that_never_closes_loses_its_socket(monkeypatch):
    monkeypatch.setattr(peer, "LINGER_S", 0.01)
    async with hosting() as host, stream(host, UPGRADE) as (reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(frame(Opcode.TEXT))
        await until(host, lambda: metric(host, "connections") == 0)

        assert metric(host, "drops_total", cause="text_message") == 1


@pytest.mark.parametrize("sent", [b"", UPGRADE[:-2]], ids=["nothing", "nearly all"])
async def test_a_handshake_that_never_finishes_is_ended(sent):
    async with hosting(handshake_timeout_s=0.05) as host, stream(host, sent) as (reader, _):
        assert await reader.read() == b""
        assert metric(host, "drops_total", cause="handshake") == 1


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"\x16\x03\x01 nonsense\r\n\r\n", 400),
        (b"GET / HTTP/1.1\r\nContent-Length: 9\r\n\r\n", 400),
        (UPGRADE.replace(b"13", b"12"), 400),
        (UPGRADE + b"\xff" * 20, 400),
        (b"GET /" + b"a" * 9000, 400),
        (b"GET / HTTP/1.1\r\n" + b"Cookie: %b\r\n" % (b"a" * 1000) * 17, 431),
    ],
    ids=["not HTTP", "body", "old version", "early frames", "long line", "long request"],
)
async def test_a_bad_request_gets_an_error_status(sent, status):
    async with hosting() as host, stream(host, sent) as (reader, _):
        assert (await reader.readline()).startswith(b"HTTP/1.1 %d " % status)


@contextlib.contextmanager
def queue_at(host, count):
    """Sockets that all connect before the host gets a turn."""
    with contextlib.ExitStack() as stack:
        address = "127.0.0.1", host.port
        yield [stack.enter_context(socket.create_connection(address)) for _ in range(count)]


async def test_a_host_whose_ticks_all_overrun_still_lets_a_queue_in(monkeypatch):
    sleep_until = clock.sleep_until
    monkeypatch.setattr(clock, "sleep_until", lambda _: sleep_until(0))
    async with hosting() as host:
        with queue_at(host, 100):
            first_tick = host.server.tick
            await until(host, lambda: metric(host, "connections") == 100)

            assert host.server.tick - first_tick < 20


async def test_a_burst_at_the_cap_evicts_no_faster_than_sockets_close():
    server, counts = Server(world(lawn(9)), tick_duration_us=TICK_US, max_players=2), []
    async with hosting(server, spare_connections=3, handshake_timeout_s=60) as host:
        with queue_at(host, 100):
            while metric(host, "drops_total", cause="handshake") < 95:
                counts.append(metric(host, "connections"))
                await asyncio.sleep(0)

    assert max(counts) <= 2 * 5


@pytest.mark.parametrize("turns", range(8))
async def test_a_socket_that_is_evicted_at_any_stage_leaves_no_session_behind(turns):
    async with hosting() as host:
        with queue_at(host, 3) as queue:
            for each in queue:
                each.sendall(UPGRADE)
            for _ in range(turns):
                await asyncio.sleep(0)
            for _ in queue:
                host._acceptor.evict_oldest_without_hero()
        await until(host, lambda: host.server.tick > 2 and metric(host, "connections") == 0)

        assert not host.server._sessions


async def test_the_oldest_idle_sockets_are_the_ones_closed():
    server = Server(world(lawn(9)), tick_duration_us=TICK_US, max_players=1)
    async with hosting(server, spare_connections=1, handshake_timeout_s=60) as host:
        with queue_at(host, 10) as queue:
            await until(host, lambda: metric(host, "drops_total", cause="handshake") == 8)
            await until(host, lambda: metric(host, "connections") == 2)

            assert [each.recv(1) for each in queue[:8]] == [b""] * 8


async def test_idle_sockets_are_capped_and_keep_no_player_out():
    server = Server(world(lawn(9)), tick_duration_us=TICK_US, max_players=2)
    async with (
        hosting(server, spare_connections=2, handshake_timeout_s=60) as host,
        contextlib.AsyncExitStack() as stack,
    ):
        early = await stack.enter_async_context(join(host.url, "ann"))
        for _ in range(20):
            await stack.enter_async_context(stream(host))
        await stack.enter_async_context(join(host.url, "bob"))
        await read_every_tick_so_far(host, early)

        assert (metric(host, "connections"), server.players) == (4, 2)
        with pytest.raises(RefusedError, match="the server is full"):
            await stack.enter_async_context(join(host.url, "cy"))

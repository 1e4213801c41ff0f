import asyncio
import contextlib
import logging
import socket
import ssl
import sys
from pathlib import Path

import pytest
import trustme
from websockets.frames import Frame, Opcode

from tests.support.hosting import TICK_US, farewell, hosting, metric, stream, until, websocket
from tests.support.worlds import lawn, world
from tileglide_client.bot import ConnectionLostError, join
from tileglide_protocol import limits
from tileglide_protocol.closing import Farewell
from tileglide_protocol.messages import Login
from tileglide_protocol.wire import decode_server, encode
from tileglide_server import Host, HostError, HostOptions, Server, serve
from tileglide_server.host.framing import binary_frame


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    (folder / "chain.pem").write_bytes(
        issued.cert_chain_pems[0].bytes() + authority.cert_pem.bytes()
    )
    issued.private_key_pem.write_to_path(folder / "key.pem")
    return {"certificate": folder / "chain.pem", "key": folder / "key.pem"}


@pytest.mark.parametrize("size", [0, 1, 125, 126, 127, 255, 256, limits.MAX_SERVER_MESSAGE_BYTES])
def test_a_frame_is_the_same_bytes_as_the_library_makes(size):
    message = b"%" * size

    assert binary_frame(message) == Frame(Opcode.BINARY, message).serialize(mask=False)


async def test_it_listens_on_loopback_and_offers_no_compression():
    async with hosting() as host, websocket(host, compression="deflate") as client:
        assert host.url == f"ws://127.0.0.1:{host.port}"
        assert "Sec-WebSocket-Extensions" not in client.response.headers


async def test_a_change_of_speed_is_announced_to_connected_clients():
    async with hosting() as host, join(host.url) as bot:
        host.server.tick_duration_us, changed_on = TICK_US // 2, host.server.tick
        async for replica in bot.ticks():
            if replica.header.tick_duration_us != TICK_US:
                break

        assert (replica.tick, replica.header.tick_duration_us) == (changed_on, TICK_US // 2)


@pytest.mark.parametrize(("code", "heroes_left"), [(1000, 0), (1001, 1), (4321, 1), (None, 1)])
async def test_only_a_normal_close_gives_up_the_hero(code, heroes_left):
    async with hosting() as host, websocket(host) as client:
        await client.send(encode(Login("ann")))
        await client.recv()
        if code is None:
            client.transport.abort()
        else:
            await client.close(code)
        await until(host, lambda: metric(host, "connections") == 0)

        assert (host.server.players, host.server.heroes) == (0, heroes_left)


async def test_resuming_closes_the_old_connection_as_replaced():
    async with hosting() as host, websocket(host) as old:
        await old.send(encode(Login("ann")))
        token = decode_server(await old.recv()).token
        async with join(host.url, token=token) as new:
            assert await farewell(old) == (4001, "the hero is now being played elsewhere")
            assert (new.hero.look.name, host.server.heroes) == ("ann", 1)


async def test_closing_gives_clients_the_reason_and_leaves_no_task_or_socket():
    tasks = asyncio.all_tasks()
    async with hosting() as host, stream(host) as (silent, _), websocket(host) as client:
        await host.close("back at noon " + "é" * 200)

        assert await farewell(client) == (1001, "back at noon " + "é" * 55)
        assert await silent.read() == b""
        assert metric(host, "connections") == 0
    with pytest.raises(ConnectionError, match="refused"):
        await join(host.url).__aenter__()
    assert asyncio.all_tasks() == tasks


async def test_a_tick_that_raises_closes_the_host_and_is_not_swallowed():
    host = Host(Server(world(lawn(9)), tick_duration_us=TICK_US), HostOptions(port=0))
    await host.start()
    async with join(host.url) as bot:
        host.server.engine.simulate = lambda _: 1 / 0
        with pytest.raises(ConnectionLostError, match="the server has failed"):
            async for _ in bot.ticks():
                pass
    with pytest.raises(ZeroDivisionError):
        await host.wait_closed()


async def test_a_host_runs_in_another_thread():
    async def visit():
        async with hosting() as host, join(host.url, "ann") as bot:
            return bot.hero.look.name

    assert await asyncio.to_thread(asyncio.run, visit()) == "ann"


async def test_serve_runs_until_it_is_cancelled(caplog):
    caplog.set_level(logging.INFO)
    serving = asyncio.create_task(serve(Server(world(lawn(9)), tick_duration_us=TICK_US), port=0))
    await asyncio.sleep(0)
    async with join(caplog.messages[0].removeprefix("listening on ")) as bot:
        serving.cancel()
        with pytest.raises(ConnectionLostError, match="shutting down"):
            async for _ in bot.ticks():
                pass
    await asyncio.wait([serving])
    assert serving.cancelled()


async def test_a_name_is_quoted_in_the_log(caplog):
    caplog.set_level(logging.INFO)
    async with hosting() as host, join(host.url, "%s' left\\"):
        pass

    assert caplog.messages[0].startswith('"%s\' left\\\\" (127.0.0.1:')


async def test_wss_is_served_and_a_stalled_tls_handshake_is_ended(certificate):
    trusting = ssl.create_default_context(cafile=certificate["certificate"])
    async with hosting(**certificate) as host:
        async with join(host.url, "ann", tls=trusting) as bot:
            assert (host.url[:6], bot.hero.look.name) == ("wss://", "ann")
        async with websocket(host, ssl=trusting) as client:
            await client.send("text")
            assert (await farewell(client))[0] == 1003
        with pytest.raises(ConnectionError, match="certificate is not trusted"):
            await join(host.url).__aenter__()
    async with hosting(**certificate, handshake_timeout_s=0.05) as host, stream(host) as (idle, _):
        assert await idle.read() == b""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 70_000}, "a port is 0 to 65535"),
        ({"host": "a" * 300}, "no such host"),
        ({"key": Path(__file__)}, "a key needs a certificate"),
        ({"certificate": Path("missing.pem")}, "'missing.pem' is not a file"),
        ({"certificate": Path(__file__)}, "needs to be a PEM certificate"),
    ],
)
async def test_a_host_that_cannot_start_says_why(options, cause):
    with pytest.raises(HostError, match=cause):
        await Host(Server(world(lawn(9))), HostOptions(**{"port": 0, **options})).start()


async def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(HostError, match=f"{port}: the port is already in use"):
            await Host(Server(world(lawn(9))), HostOptions(port=port)).start()


async def test_a_renewed_certificate_is_served_as_soon_as_it_is_whole(tmp_path, caplog):
    files = {"certificate": tmp_path / "chain.pem", "key": tmp_path / "key.pem"}
    old, new = trustme.CA(), trustme.CA()

    async def is_trusted_by(authority):
        trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
        with contextlib.suppress(ConnectionError):
            async with join(host.url, tls=trusting):
                return True
        return False

    issued, renewed = old.issue_cert("127.0.0.1"), new.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(files["certificate"])
    issued.private_key_pem.write_to_path(files["key"])
    async with hosting(**files) as host:
        renewed.cert_chain_pems[0].write_to_path(files["certificate"])
        assert await is_trusted_by(old)
        assert "the old certificate stays in use" in caplog.text

        renewed.private_key_pem.write_to_path(files["key"])
        assert (await is_trusted_by(old), await is_trusted_by(new)) == (False, True)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
async def test_listening_on_all_of_ipv6_takes_ipv4_too(caplog):
    caplog.set_level(logging.INFO)
    async with hosting(host="::") as host, join(f"ws://127.0.0.1:{host.port}", "ann"):
        assert "'ann' (127.0.0.1:" in caplog.text


async def test_serve_leaves_the_standard_streams_alone(monkeypatch):
    async def note_streams(_):
        seen.append(sys.stdout)

    seen = []
    monkeypatch.setattr(sys, "stdout", sys.__stdout__)
    monkeypatch.setattr(Host, "wait_closed", note_streams)
    await serve(Server(world(lawn(9))), port=0)

    assert seen[0] is sys.__stdout__


async def test_every_ending_is_a_farewell_before_the_close():
    async with hosting() as host, websocket(host) as client:
        await client.send("text")

        assert decode_server(await client.recv()) == Farewell(1003, "messages must be binary")
        assert await farewell(client) == (1003, "messages must be binary")

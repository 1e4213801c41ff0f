import contextlib
import logging

import pytest
from websockets.datastructures import Headers

from tests.support.hosting import farewell, hosting, http, stream, until, websocket
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.messages import Login, Welcome
from tileglide_protocol.wire import decode_server, encode
from tileglide_server import HostError, HostOptions
from tileglide_server.host import quotas
from tileglide_server.host.quotas import Quotas
from tileglide_server.host.visitors import Networks, identify

# Addresses that are set aside for examples. They only ever stand in headers and arguments.
SCHOOL, HOME = "192.0.2.1", "192.0.2.2"
BEHIND_A_PROXY = {"trusted_proxies": ["127.0.0.1"], "max_per_address": 2}
SECOND_US, MIB = 1_000_000, 2**20


def limited(most=2, **options):
    return Quotas(HostOptions(max_per_address=most, **options), lambda: MIB)


async def arrive(stack, host, address):
    headers = {"X-Forwarded-For": address}
    # With a full queue, an older websockets stops reading, and `close` waits for its timeout.
    connecting = websocket(host, additional_headers=headers, max_queue=None)
    client = await stack.enter_async_context(connecting)
    with contextlib.suppress(Exception):  # A refusal does not wait for the login.
        await client.send(encode(Login("ann")))
    return client, decode_server(await client.recv())


async def test_an_address_with_too_many_players_is_told_so_and_others_get_in(caplog):
    caplog.set_level(logging.INFO)
    async with hosting(**BEHIND_A_PROXY) as host, contextlib.AsyncExitStack() as stack:
        (first, _), _, (third, answer) = [await arrive(stack, host, SCHOOL) for _ in range(3)]

        assert answer == Farewell(CloseCode.FULL, "too many players have come from your address")
        assert (await farewell(third))[0] == 1013
        assert isinstance((await arrive(stack, host, HOME))[1], Welcome)
        assert f"'ann' ({HOME}) joined" in caplog.messages

        await first.close()
        await until(host, lambda: host.server.players == 2)
        assert isinstance((await arrive(stack, host, SCHOOL))[1], Welcome)


async def test_loopback_is_exempt_and_a_header_counts_only_from_a_trusted_proxy():
    async with hosting(max_per_address=1) as host, contextlib.AsyncExitStack() as stack:
        for _ in range(5):
            assert isinstance((await arrive(stack, host, SCHOOL))[1], Welcome)


async def test_an_address_cannot_download_without_end(monkeypatch):
    monkeypatch.setattr(quotas, "_OTHER_BYTES", 0)
    async with hosting(**BEHIND_A_PROXY) as host:
        largest = max(host.server.images, key=lambda digest: len(host.server.images[digest]))
        path, statuses = f"/assets/{largest.hex()}", []
        while 429 not in statuses:
            statuses.append((await http(host, path, f"X-Forwarded-For: {SCHOOL}"))[0])

        assert statuses[:3] == [200] * 3
        assert (await http(host, path, f"X-Forwarded-For: {HOME}"))[0] == 200


async def test_a_socket_beyond_an_addresss_share_is_closed_at_once(monkeypatch):
    monkeypatch.setattr(quotas, "_owner", str.encode)  # Loopback loses its exemption.
    async with (
        hosting(max_per_address=1, spare_connections=1, handshake_timeout_s=60) as host,
        stream(host) as (reader, writer),
        stream(host),
        stream(host) as (third, _),
    ):
        assert await third.read() == b""
        writer.write(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert (await reader.read()).endswith(b"ok\n")


def test_joining_and_leaving_cannot_fill_a_server_with_heroes_that_wait():
    counted = limited(most=2)

    def visit(now_us):
        return counted.take_place(SCHOOL, now_us) and not counted.free_place(SCHOOL)

    assert [visit(0) for _ in range(5)] == [True] * 4 + [False]
    assert [visit(15 * SECOND_US) for _ in range(2)] == [True, False]


def test_each_place_may_download_the_game_twice_an_hour():
    counted, all_of_it = limited(most=2), 2 * MIB - 512

    assert [counted.may_download(SCHOOL, all_of_it, 0) for _ in range(5)] == [True] * 4 + [False]
    assert counted.may_download(SCHOOL, all_of_it, 900 * SECOND_US)


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("2001:db8::1", "2001:db8::2", True),
        ("2001:db8::1", "2001:db8:0:1::1", False),
        (SCHOOL, f"::ffff:{SCHOOL}", True),
        ("::1", "::1", False),
    ],
)
def test_an_ipv6_household_is_one_address(first, second, shared):
    counted = limited(most=1)
    counted.take_place(first, 0)

    assert counted.take_place(second, 0) != shared


@pytest.mark.parametrize(
    ("ip", "headers", "client"),
    [
        ("10.0.0.1", [SCHOOL], SCHOOL),
        ("10.0.0.1", [f"127.0.0.1, {SCHOOL}"], SCHOOL),
        ("10.0.0.1", [HOME, f"{SCHOOL}, 10.0.0.2"], SCHOOL),
        ("10.0.0.1", [f"{SCHOOL}:51234, 10.0.0.2:80"], SCHOOL),
        ("10.0.0.1", ["[2001:db8::1]:51234"], "2001:db8::1"),
        ("10.0.0.1", ["2001:db8::1"], "2001:db8::1"),
        ("10.0.0.1", ["unknown"], "10.0.0.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        (HOME, ["127.0.0.1"], HOME),
    ],
)
def test_the_client_is_the_last_hop_that_is_no_trusted_proxy(ip, headers, client):
    asked = Headers([("X-Forwarded-For", each) for each in headers])

    assert identify(ip, asked, Networks(["10.0.0.0/8"], "proxy"), "http").ip == client


def test_a_trusted_proxy_must_be_an_address():
    with pytest.raises(HostError, match="bad trusted proxy: 'nginx'"):
        limited(trusted_proxies=["nginx"])

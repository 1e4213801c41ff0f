"""Processes of one world, and visitors who come to them by different ways."""

import pytest
from websockets.datastructures import Headers

from tests.support.hosting import TICK_US, farewell, websocket
from tests.support.worlds import lawn, world
from tileglide_protocol.closing import CloseCode
from tileglide_server import Host, HostOptions, Server
from tileglide_server.host.keeper import NoKeeper
from tileglide_server.host.siblings import Siblings
from tileglide_server.host.visitors import Networks, identify

# Addresses that are set aside for examples. They only ever stand in headers and arguments.
INSIDE, OUTSIDE, PLAYER = "192.0.2.1", "198.51.100.1", "203.0.113.1"
OTHER_MACHINE = "ws://192.0.2.2:8765/"


class Shared(NoKeeper):
    urls = (f"ws://{INSIDE}:8765/", f"ws://{INSIDE}:8766/", OTHER_MACHINE, "wss://one.test/game/")


def siblings(keeper=None, **options):
    return Siblings(HostOptions(host=INSIDE, port=8765, **options), keeper or Shared())


def visitor(host, ip=PLAYER, **headers):
    return identify(ip, Headers(Host=host, **headers), Networks((), "proxy"), "http")


THROUGH_NGINX = visitor("127.0.0.1:8765", ip="127.0.0.1", Forwarded="for=x")


@pytest.mark.parametrize("name", [OUTSIDE, "localhost", "game.test", "[2001:db8::1]"])
def test_a_player_outside_a_container_is_sent_on_by_the_name_that_they_came_by(name):
    player = visitor(f"{name}:8765")

    assert siblings().are_in_reach_of(player)
    assert siblings().url_for(player, f"ws://{INSIDE}:8766/") == f"ws://{name}:8766/"
    assert siblings().url_for(player, OTHER_MACHINE) == OTHER_MACHINE


@pytest.mark.parametrize(
    "player",
    [visitor("game.test"), visitor(f"{OUTSIDE}:80"), visitor(f"{INSIDE}:8765", Forwarded="for=x")],
)
def test_behind_a_proxy_only_a_public_url_or_a_lone_process_will_do(player):
    assert not siblings().are_in_reach_of(player)
    assert siblings(public_url="https://game.test/1/").are_in_reach_of(player)
    assert siblings(NoKeeper()).are_in_reach_of(player)


@pytest.mark.parametrize(
    ("player", "public_url", "url", "is_sent"),
    [
        (visitor(f"{OUTSIDE}:8765"), None, "ws://10.0.0.2:8765/", False),
        (visitor("game.test:8765"), None, "ws://[fd00::2]:8765/", False),
        (visitor("10.0.0.1:8765"), None, "ws://10.0.0.2:8765/", True),
        (visitor("box.local:8765", ip="10.0.0.7"), None, "ws://10.0.0.2:8765/", True),
        (visitor("game.test"), "http://game.test/1/", "ws://127.0.0.1:8766/", False),
        (visitor("game.test", ip="10.0.0.7"), "http://game.test/1/", "ws://localhost:8766/", False),
        (THROUGH_NGINX, "http://game.test/1/", "ws://127.0.0.1:8766/", False),
        (THROUGH_NGINX, "http://game.test/1/", "ws://game.test/2/", True),
        (visitor("localhost", ip="127.0.0.1"), "http://game.test/", "ws://127.0.0.1:8766/", True),
    ],
)
def test_nobody_is_sent_to_an_address_that_is_a_strangers_where_they_are(
    player, public_url, url, is_sent
):
    assert siblings(public_url=public_url).url_for(player, url) == (url if is_sent else None)


def test_the_bad_network_on_this_machine_is_no_such_proxy():
    assert siblings().are_in_reach_of(visitor("127.0.0.1:9000", ip="127.0.0.1"))


async def test_a_player_who_could_not_follow_a_hand_over_is_told_what_the_server_needs(caplog):
    server = Server(world(lawn(9)), tick_duration_us=TICK_US)
    async with (
        Host(server, HostOptions(port=0), Shared()) as host,
        websocket(host, additional_headers={"X-Forwarded-For": PLAYER}) as client,
    ):
        code, reason = await farewell(client)

    assert code == CloseCode.REFUSED
    assert "--public-url" in reason
    assert "--public-url" in caplog.text


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("https://one.test", "two.test", True),
        (f"http://{INSIDE}:8766", f"{INSIDE}:8765", True),
        ("http://localhost:8766", f"{INSIDE}:8765", True),
        (f"http://{OUTSIDE}:8766", f"{OUTSIDE}:8765", True),
        (f"http://{PLAYER}:8766", f"{OUTSIDE}:8765", False),
        ("http://localhost:3000", "localhost:8765", False),
        ("https://localhost", "localhost:8765", False),
        ("http://foreign.test:8766", "foreign.test:8765", False),
    ],
)
def test_a_page_from_another_process_of_the_world_may_connect(origin, host, allowed):
    assert siblings().served(origin, visitor(host)) == allowed

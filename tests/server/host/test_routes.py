import tracemalloc
from dataclasses import replace
from hashlib import sha256

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus

from tests.support.hosting import TICK_US, hosting, http, metric, stream, until, websocket
from tests.support.worlds import lawn, world
from tileglide_client.bot import join
from tileglide_server import Server
from tileglide_server.host.keeper import NoKeeper

IMAGE = bytes(range(256)) * 65_536  # 16 MiB, more than a kernel buffers
IMAGE_PATH = f"/assets/{sha256(IMAGE).hexdigest()}"
IMAGE_REQUEST = f"GET {IMAGE_PATH} HTTP/1.1\r\n\r\n".encode()


def gallery():
    plan = replace(world(lawn(9)), images={sha256(IMAGE).digest(): IMAGE})
    return Server(plan, tick_duration_us=TICK_US)


async def test_an_image_is_served_whole_under_its_hash():
    async with hosting(gallery()) as host:
        status, headers, body = await http(host, IMAGE_PATH)

    assert (status, body == IMAGE) == (200, True)
    assert "immutable" in headers["Cache-Control"]


async def test_a_client_may_end_its_side_before_the_download_ends():
    async with hosting(gallery()) as host, stream(host, IMAGE_REQUEST) as (reader, writer):
        writer.write_eof()

        assert (await reader.read()).endswith(IMAGE)


async def test_a_download_that_is_not_read_holds_little_memory_and_is_ended():
    async with hosting(gallery(), download_timeout_s=0.05) as host:
        tracemalloc.start()
        async with stream(host, IMAGE_REQUEST) as (reader, _):
            await reader.read(1)
            await until(host, lambda: metric(host, "connections") == 0)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()

    assert peak_bytes < len(IMAGE) / 8


async def test_nothing_else_is_served():
    paths = ["/assets/", f"/assets/{'0' * 64}", "/assets/../pyproject.toml", "/speed?x=2", "//"]
    async with hosting() as host:
        assert {(await http(host, path))[0] for path in paths} == {404}


async def test_healthz_answers_get():
    async with hosting() as host:
        assert (await http(host, "/healthz?probe=1"))[::2] == (200, b"ok\n")


async def test_head_is_answered_and_other_methods_are_refused():
    async with hosting() as host:
        assert (await http(host, "/healthz", method="HEAD"))[::2] == (200, b"")
        assert (await http(host, "/healthz", method="POST"))[0] == 405


async def test_metrics_count_players_ticks_and_bytes():
    async with hosting() as host, join(host.url) as bot:
        _, _, page = await http(host, "/metrics")

    families = text_string_to_metric_families(page.decode())
    values = {sample.name: sample.value for each in families for sample in each.samples}
    assert values["tileglide_players"] == 1
    assert values["tileglide_tick_duration_seconds"] == TICK_US / 1e6
    assert values["tileglide_tick_work_seconds_count"] > bot.replica.tick
    assert values["tileglide_sent_bytes_total"] > bot.received_bytes


@pytest.mark.parametrize(
    "header", ["X-Forwarded-For: 192.0.2.7", "Forwarded: for=192.0.2.7", "Host: game.test"]
)
async def test_metrics_are_kept_from_a_visitor_whom_a_proxy_passes_on(header):
    async with hosting() as host:
        assert (await http(host, "/metrics", header))[0] == 403
        assert (await http(host, "/metrics", f"Host: localhost:{host.port}"))[0] == 200


async def test_metrics_can_be_opened_to_a_network():
    async with hosting(trusted_proxies=["127.0.0.1"], metrics_from=["192.0.2.0/28"]) as host:
        assert (await http(host, "/metrics", "X-Forwarded-For: 192.0.2.7"))[0] == 200
        assert (await http(host, "/metrics", "X-Forwarded-For: 192.0.2.77"))[0] == 403


async def test_a_store_that_has_not_saved_for_long_shows_in_health_and_metrics(monkeypatch):
    async with hosting() as host:
        monkeypatch.setattr(NoKeeper, "unsaved_s", 29.0)
        assert (await http(host, "/healthz"))[0] == 200
        monkeypatch.setattr(NoKeeper, "unsaved_s", 90.0)

        assert (await http(host, "/healthz"))[::2] == (
            503,
            b"the store has taken no save for 90 s\n",
        )
        assert metric(host, "unsaved_seconds") == 90


async def test_metrics_can_be_turned_off():
    async with hosting(metrics=False) as host:
        assert (await http(host, "/metrics"))[0] == 404


@pytest.mark.parametrize(
    "origin", ["https://other.test", "https://game.test.other.test", "http://game.test", "null"]
)
async def test_a_page_from_a_foreign_origin_is_refused(origin):
    async with hosting(origins=["https://game.test"]) as host:
        with pytest.raises(InvalidStatus, match="403"):
            await websocket(host, origin=origin)
        assert (await http(host, "/metrics", f"Origin: {origin}"))[0] == 403


@pytest.mark.parametrize("allowed", [["https://Game.test/"], ["*"], "https://game.test"])
async def test_a_page_from_an_allowed_origin_may_play_and_fetch(allowed):
    async with hosting(origins=allowed) as host, websocket(host, origin="https://game.test"):
        _, headers, _ = await http(host, "/healthz", "Origin: https://game.test")

    assert headers["Access-Control-Allow-Origin"] == "https://game.test"

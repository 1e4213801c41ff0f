import gzip
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

from tests.support.hosting import UPGRADE, hosting, http, stream
from tileglide_server import HostError, HostOptions
from tileglide_server.host import page
from tileglide_server.host.origins import may_connect

INDEX, SCRIPT = b"<!doctype html><title>game</title>", b"export const x = 1;\n" * 50
PUBLIC = {"public_url": "https://game.test/play/"}
TLS = {"certificate": Path("chain.pem")}


@pytest.fixture(autouse=True)
def small_page(tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    (tmp_path / "index.html").write_bytes(INDEX)
    (tmp_path / "app" / "main.js").write_bytes(SCRIPT)
    (tmp_path / "package.json").write_text("{}")
    monkeypatch.setattr(page, "page_folder", lambda: tmp_path)


async def test_the_root_is_the_page_under_a_strict_policy():
    async with hosting() as host:
        status, headers, body = await http(host, "/?name=ann")

        assert host.page_urls == [f"http://127.0.0.1:{host.port}/"]
    assert (status, body, headers["Content-Type"]) == (200, INDEX, "text/html; charset=utf-8")
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("origins", "framers"),
    [
        ([], "'none'"),
        (["*"], "*"),
        (["https://A.test/", "http://b.test:1"], "https://a.test http://b.test:1"),
        (["https://a.test; script-src *"], "'none'"),
    ],
)
async def test_only_the_allowed_sites_may_frame_the_page(origins, framers):
    async with hosting(origins=origins) as host:
        _, headers, _ = await http(host, "/")

    assert f"frame-ancestors {framers};" in headers["Content-Security-Policy"]


async def test_an_offer_to_upgrade_to_http_2_gets_the_page():
    async with hosting() as host:
        assert (await http(host, "/", "Connection: Upgrade", "Upgrade: h2c"))[::2] == (200, INDEX)


def test_the_main_script_holds_each_import_once_before_its_first_use(tmp_path):
    main = 'import {\n  a as c,\n} from "../a.js";\nimport { b } from "../b.js";\nexport { c };'
    (tmp_path / "app" / "main.js").write_text(main)
    (tmp_path / "a.js").write_text('import { b } from "./b.js";\nexport const a = b;')
    (tmp_path / "b.js").write_text("/** A comment. */\n  export const b = 1;")

    files = page.read_page(tmp_path)

    assert b" ".join(files["/web/app/main.js"].content.split()) == (
        b"const web_b_js = (() => { const b = 1; return {b}; })(); "
        b"const web_a_js = (() => {const { b } = web_b_js; const a = b; return {a}; })(); "
        b"const { a: c, } = web_a_js; const { b } = web_b_js; export { c };"
    )
    assert files["/web/b.js"].content == b"\nexport const b = 1;"


@pytest.mark.parametrize(
    ("accepted", "compressed"),
    [("gzip, deflate, br", True), ("br, GZIP;q=0.5", True), ("gzip;q=0, br", False), ("br", False)],
)
async def test_a_file_is_compressed_for_those_who_accept_that(accepted, compressed):
    async with hosting() as host:
        _, headers, body = await http(host, "/web/app/main.js", f"Accept-Encoding: {accepted}")

    assert ("Content-Encoding" in headers) == compressed
    assert (gzip.decompress(body) if compressed else body) == SCRIPT
    assert headers["Content-Type"].startswith("text/javascript")


async def test_a_file_that_the_browser_has_is_not_sent_again():
    async with hosting() as host:
        has_it = f"If-None-Match: {(await http(host, '/web/app/main.js'))[1]['ETag']}"

        assert (await http(host, "/web/app/main.js", has_it))[::2] == (304, b"")
        assert (await http(host, "/", has_it))[::2] == (200, INDEX)


async def test_a_browser_gets_many_files_over_one_connection():
    request = b"GET /web/app/main.js HTTP/1.1\r\nConnection: keep-alive\r\n\r\n"
    async with hosting() as host, stream(host) as (reader, writer):
        for _ in range(400):  # more bytes than one request may have
            writer.write(request)
            assert b"keep-alive" in await reader.readuntil(b"\r\n\r\n")
            assert await reader.readexactly(len(SCRIPT)) == SCRIPT
        writer.write(b"GET / HTTP/1.1\r\n\r\n")

        assert (await reader.read()).endswith(INDEX)


async def test_only_web_files_are_served():
    async with hosting() as host:
        for path in ("/web/package.json", "/web/app", "/web/app/../index.html"):
            assert (await http(host, path))[0] == 404


async def test_the_page_can_be_turned_off():
    async with hosting(web=False) as host:
        assert [(await http(host, path))[0] for path in ("/", "/web/app/main.js")] == [426, 404]


@pytest.mark.parametrize("prefix", ["", "/play"])
async def test_a_proxy_may_take_the_public_path_off_or_leave_it_on(prefix):
    async with hosting(**PUBLIC) as host:
        assert (await http(host, f"{prefix}/"))[2] == INDEX
        assert (await http(host, f"{prefix}/web/app/main.js"))[2] == SCRIPT
        assert (await http(host, "/play"))[1]["Location"] == "/play/"
        assert (await http(host, "/playground"))[0] == 404
        for path in (prefix, f"{prefix}/"):
            async with connect(host.url + path, origin="https://game.test", proxy=None):
                pass


@pytest.mark.parametrize(
    ("origin", "host", "options", "allowed"),
    [
        ("http://127.0.0.1:8765", "127.0.0.1:8765", {}, True),
        ("http://localhost:8765", "localhost:8765", {}, True),
        ("http://192.168.1.7:8765", "192.168.1.7:8765", {}, True),
        ("http://[fd00::7]:8765", "[fd00::7]:8765", {}, True),
        ("http://box.test:8765", "box.test:8765", {"host": "Box.test"}, True),
        ("https://game.test", "127.0.0.1:8765", PUBLIC, True),
        ("https://game.test", "", {"public_url": "wss://GAME.test:443"}, True),
        ("https://game.test:8765", "game.test:8765", TLS, True),
        ("http://game.test", "game.test", TLS, False),
        ("http://game.test", "game.test", PUBLIC, False),
        ("http://foreign.test:8765", "foreign.test:8765", {}, False),
        ("http://127.0.0.1.foreign.test", "127.0.0.1.foreign.test", {}, False),
        ("http://192.168.1.8:8765", "192.168.1.7:8765", {}, False),
        ("http://localhost:3000", "localhost:8765", {}, False),
        ("http://127.0.0.1:8765", "127.0.0.1:8765", {"web": False}, False),
        ("null", "", {}, False),
        ("http://[", "[", {}, False),
    ],
)
def test_a_page_is_the_servers_own_only_at_an_address_no_stranger_controls(
    origin, host, options, allowed
):
    assert may_connect(origin, host, HostOptions(**options)) == allowed


@pytest.mark.parametrize(("name", "status"), [(b"127.0.0.1:80", b"101"), (b"other.test", b"403")])
async def test_the_websocket_is_open_to_the_servers_own_page_alone(name, status):
    request = UPGRADE.replace(b"Host: test", b"Host: %b\r\nOrigin: http://%b" % (name, name))
    async with hosting() as host, stream(host, request) as (reader, _):
        assert (await reader.readline()).split()[1] == status


@pytest.mark.parametrize("url", ["game.test", "ftp://game.test", "https://game.test/?a", ""])
async def test_a_public_url_that_is_none_is_refused(url):
    with pytest.raises(HostError, match="bad public URL"):
        async with hosting(public_url=url):
            pass

"""How a browser gets into a game, stays in it, and is told when it cannot."""

import asyncio
import contextlib

import pytest
import trustme
from playwright.async_api import expect

from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play
from tests.support.browser import MARKUP, TEMPLATE, Visitor, heroes, need, proxied, serving, until
from tests.support.postgres import programs, running_postgres
from tileglide_protocol.grid import Tile
from tileglide_server.rules import ON_HERO

pytestmark = pytest.mark.asyncio(loop_scope="module")

HERO_ID = "view.picture.frame.hero.id"
# Headless Chromium hides no page, so this does what hiding would: it stops frames, and says so.
HIDING = """
    const request = requestAnimationFrame;
    let [isHidden, waiting] = [false, []];
    globalThis.requestAnimationFrame = (run) => (isHidden ? waiting.push(run) : request(run));
    Object.defineProperty(document, "hidden", { get: () => isHidden });
    globalThis.hide = (hidden) => {
        isHidden = hidden;
        document.dispatchEvent(new Event("visibilitychange"));
        for (const run of waiting.splice(0)) requestAnimationFrame(run);
    };"""


async def test_a_name_is_asked_once_and_a_reload_resumes_the_hero(visitor):
    ada, requests = await visitor(), []
    ada.page.context.on("request", lambda request: requests.append(request.url))
    async with serving() as host:
        await ada.page.goto(host.page_urls[0])
        await ada.page.get_by_label("Your name").fill("Ada L")
        await ada.page.keyboard.press("Enter")
        await ada.playing()
        heroes(host)["Ada L"].teleport(Tile(5, 7, 0))
        before = await ada.ask(f"[{HERO_ID}, remote.profile.key.join()]")

        await ada.page.reload()
        await ada.playing()

        assert await ada.ask(f"[{HERO_ID}, remote.profile.key.join()]") == before
        assert await ada.ask("view.picture.frame.hero.tile") == [5, 7, 0]
        assert len(host.server.rules.world.heroes) == 1
        assert [url for url in requests if not url.startswith(host.page_urls[0])] == []

        await ada.page.keyboard.press("Escape")
        await ada.page.get_by_role("button", name="Leave the game").click()
        await ada.reads("role=alert", "You have left the game.")
        await until(lambda: not heroes(host))


async def test_a_cut_is_explained_and_mended_and_the_explored_map_stays(visitor):
    ada = await visitor()
    async with serving("field") as host, proxied(host, "clean") as (proxy, url):
        await ada.join(url)
        x, y, _ = heroes(host)["ada"].tile
        heroes(host)["ada"].teleport(Tile(x + 15, y, 0))
        await ada.until("view.picture.frame.hero.x === argument", x + 15)
        known = f"[{HERO_ID}, view.picture.frame.scenery.cells.size]"
        before = await ada.ask(known)

        proxy.cut()
        proxy.pause()
        await ada.reads("#status", "The connection was lost. Reconnecting…")
        proxy.resume()
        await expect(ada.page.locator("#status")).to_be_empty()
        await ada.page.keyboard.press("ArrowLeft")
        await ada.until("view.picture.frame.hero.x <= argument", x + 14)

        hero_id, tiles = await ada.ask(known)
        assert hero_id == before[0]
        assert tiles >= before[1] > await ada.ask("game.connection.replica.cells.size")


async def test_a_hidden_tab_lets_go_keeps_its_hero_and_is_current_on_return(visitor):
    ada = await visitor()
    await ada.page.add_init_script(HIDING)
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero = heroes(host)["ada"]
        await ada.ask("globalThis.first = game.connection")
        await ada.page.keyboard.down("ArrowUp")
        await until(lambda: hero.tile.y == 1)

        await ada.ask("hide(true)")
        hidden_on = host.server.tick
        await until(lambda: host.server.tick > hidden_on + 40)
        hero.teleport(Tile(5, 7, 0))
        await until(lambda: host.server.tick > hidden_on + 88)  # the server waits 10 s for a report
        await ada.ask("hide(false)")
        for _ in range(2):
            await ada.ask("new Promise(requestAnimationFrame)")

        assert hero.tile == Tile(5, 7, 0)
        assert await ada.ask("view.picture.frame.hero.y") == 7
        assert await ada.ask("game.connection.replica.tick - view.picture.frame.time.tick") < 8
        assert await ada.ask("game.connection === first")


async def test_a_full_server_is_waited_for_and_both_of_two_tabs_say_what_happened(visitor):
    ada, bob = await visitor(), await visitor()
    async with serving(max_players=1) as host:
        await ada.join(host.page_urls[0])
        await bob.page.goto(f"{host.page_urls[0]}#name=bob")
        await bob.reads("role=alert", "The server is full")
        await bob.reads("role=alert", "Reconnecting…")

        stored = await ada.ask("Object.entries(sessionStorage)")
        twin = await Visitor.of(ada.page.context)  # as when a tab is duplicated
        await twin.page.add_init_script(
            f"for (const each of {stored}) sessionStorage.setItem(...each)"
        )
        await twin.join(host.page_urls[0])
        await ada.reads("role=alert", "Play brings the hero back here")
        await twin.reads("#notice", "Your hero was in another tab")

        await twin.press("Escape")
        await twin.page.get_by_role("button", name="Leave the game").click()
        await bob.playing()


async def test_a_kicked_player_reads_the_reason_and_stays_out(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        heroes(host)["ada"].kick(f"No {MARKUP} here")

        await ada.reads("role=alert", f"No {MARKUP} here")
        await ada.ask("dispatchEvent(new Event('online'))")
        assert await ada.ask("remote.state") == "stopped"
        assert not heroes(host)


async def test_a_taken_name_asks_for_another_or_a_code_and_the_code_brings_the_hero(
    visitor, tmp_path
):
    laptop, phone, tablet = await visitor(), await visitor(), await visitor()
    async with hosted(TEMPLATE, tmp_path / "world.sqlite") as host:
        url = host.page_urls[0]
        await laptop.join(url)
        hero_of(host, "ada").inventory["Gold"] = 7
        await laptop.reads("role=log", "Continue on another device")
        code, _ = await recovery_of(laptop)
        await laptop.reads(".invite", "only on this computer")

        await phone.page.goto(url)
        for name in ("bob", "ada"):
            await phone.page.get_by_label("Your name").fill(name)
            await phone.press("Enter")
            if name == "bob":
                await phone.playing()
                await phone.ask("remote.leave('')")
        await phone.reads(
            "role=alert", "choose another, or if it is yours, enter its recovery code"
        )
        await expect(phone.page.get_by_label("Your name")).to_be_focused()
        assert await phone.ask("remote.profile.settings.get('name')") == "bob"
        for typed in ("AAAA-AAAA", code.lower()):
            await phone.page.get_by_placeholder("Recovery code").fill(typed)
            await phone.press("Enter")
            if typed != code.lower():
                await phone.reads("role=alert", "Check the code")
        await phone.playing()
        assert hero_of(host, "ada").inventory["Gold"] == 7
        await laptop.reads("role=alert", "Play brings the hero back here")

        _, link = await recovery_of(phone)
        await tablet.page.goto(link)
        await tablet.playing()
        assert tablet.page.url == url
        later = await Visitor.of(tablet.page.context)
        await later.page.goto(url)
        await later.playing()
        assert await later.ask("view.picture.frame.hero.look.name") == "ada"
        assert hero_of(host, "ada").inventory["Gold"] == 7


async def recovery_of(player):
    """The code and the link that the menu shows."""
    await player.press("Escape")
    await player.page.get_by_role("button", name="Continue on another device").click()
    return await player.page.inner_text(".invite b"), await player.page.input_value(".link input")


async def test_what_the_first_release_stored_opens_whole(visitor, tmp_path):
    ada = await visitor()
    stored = {"name": "ada", "key": key_of("ada").hex(), "volume": "0.35", "zoom": "1"}
    stored |= {"key wave": "KeyQ", "key up": "KeyI"}
    async with hosted(TEMPLATE, tmp_path / "world.sqlite") as host:
        async with login(host, "ada") as bot:
            await play(bot, lambda: hero_of(host, "ada"))
            hero_of(host, "ada").inventory["Gold"] = 7
        await ada.page.goto(f"{host.page_urls[0]}healthz")
        await ada.page.evaluate(
            "(all) => all.map(([name, it]) => localStorage.setItem(`tileglide.1 / ${name}`, it))",
            list(stored.items()),
        )

        await ada.page.goto(host.page_urls[0])
        await ada.playing()

        assert hero_of(host, "ada").inventory["Gold"] == 7
        await ada.reads("#help", "IASDMove")
        await ada.reads("#help", "QWave")
        await expect(ada.page.locator("#volume")).to_have_value("0.35")
        hero_of(host, "ada").view.camera = ON_HERO
        await ada.until("view.picture.frame.view.framing === 0")
        await ada.page.mouse.move(240, 160)
        await ada.page.mouse.wheel(0, 100)
        await ada.until("remote.profile.settings.get('zoom') !== '1'")
        assert await ada.ask("remote.profile.settings.get('zoom')") == "0"


BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""


async def test_with_storage_blocked_nothing_is_claimed_unless_the_player_takes_a_code(
    visitor, tmp_path
):
    ada = await visitor()
    await ada.page.add_init_script(BLOCK_STORAGE)
    async with hosted(TEMPLATE, tmp_path / "world.sqlite") as host:
        await ada.join(host.page_urls[0])
        await ada.reads("role=log", "you are a guest and nothing is saved")
        await ada.ask("remote.leave('')")
        await until(lambda: not hero_of(host, "ada"))

        await ada.page.reload()
        await ada.reads("#keeping", "This browser does not let the game remember you")
        await ada.page.get_by_label("Your name").fill("ada")
        await ada.page.get_by_role("button", name="Save my hero").click()
        link = await ada.page.input_value(".link input")
        hero_of(host, "ada").inventory["Gold"] = 7

        await ada.page.goto("about:blank")
        await ada.page.goto(link)
        await ada.playing()
        assert hero_of(host, "ada").inventory["Gold"] == 7


@contextlib.asynccontextmanager
async def other_site(page_of):
    """A site at another origin, which serves one page."""

    async def answer(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + page_of().encode())

    site = await asyncio.start_server(answer, "127.0.0.1", 0)
    with contextlib.closing(site):
        yield f"http://localhost:{site.sockets[0].getsockname()[1]}"


async def test_it_plays_in_the_frame_of_a_site_that_is_allowed(visitor):
    ada = await visitor()
    await ada.page.add_init_script(BLOCK_STORAGE)
    frame = '<iframe width=440 height=300 allow="gamepad \'none\'" src="{}"></iframe>'
    async with (
        other_site(lambda: frame.format(host.page_urls[0])) as site,
        serving(origins=[site]) as host,
    ):
        await ada.page.goto(site)
        game = ada.page.frame_locator("iframe")
        await game.get_by_label("Your name").fill("ada")
        await game.get_by_role("button", name="Play").click()
        await expect(game.locator("#gate")).to_be_hidden()
        await ada.page.keyboard.down("ArrowUp")

        await until(lambda: heroes(host)["ada"].tile.y == 1)


@pytest.mark.parametrize("lost", ["assets/*", "web/app/main.js", "web/app/socket.js"])
async def test_a_file_that_fails_to_download_is_fetched_again(visitor, lost):
    ada = await visitor()
    await ada.page.context.route(f"**/{lost}", lambda route: route.abort())
    async with serving() as host:
        await ada.page.goto(f"{host.page_urls[0]}#name=ada")
        await ada.reads("body", "did not download")

        await ada.page.context.unroute_all()
        await ada.playing()
        await ada.until("view.picture.landscape.art.images.every(Boolean)")
        await expect(ada.page.locator("#status")).to_be_empty()


async def test_a_links_credential_keeps_its_plus_signs(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0], "Ada+L&credential=ab+cd/%2B%26=%")

        login = await ada.ask("remote.profile.login()")

    assert (login["name"], login["credential"]) == ("Ada L", "ab+cd/+&=%")


async def test_it_plays_over_tls_under_a_path_prefix(visitor, tmp_path):
    ada = await visitor(ignore_https_errors=True)
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "pem"
    )
    async with serving(certificate=tmp_path / "pem", public_url="https://game.test/play/") as host:
        await ada.join(f"https://127.0.0.1:{host.port}/play/")

        assert await ada.ask("view.picture.landscape.art.images.every(Boolean)")


async def test_a_credential_reaches_the_game_and_a_refusal_is_shown(visitor, tmp_path):
    ada = await visitor()
    async with hosted(write_game(tmp_path), tmp_path / "world.sqlite") as host:
        await ada.page.goto(f"{host.page_urls[0]}#name=ada&credential=forged")

        await ada.reads("role=alert", "og in on the website first.")
        assert ada.page.url == host.page_urls[0]


async def test_it_follows_a_hand_over_with_its_key_held(visitor, tmp_path):
    need(programs(), "PostgreSQL: install Debian's postgresql")
    ada, game = await visitor(), write_game(tmp_path)
    with running_postgres() as postgres:
        store = postgres.empty_database()
        async with (
            hosted(game, store) as first,
            hosted(game, store) as second,
            login(first, "bob") as bob,  # keeps the first hall there, so the next opens elsewhere
        ):
            idling = asyncio.create_task(play(bob, lambda: False))
            await ada.join(first.page_urls[0])
            await ada.until("netgraph.frames.length > 9")  # past the slow first frames
            await until(lambda: bob.addresses)  # so the first process knows of the second
            await ada.page.keyboard.down("ArrowRight")

            await until(lambda: (hero := hero_of(second, "ada")) and hero.tile.x > 0)

            await second.close()  # which hands its players back
            await until(lambda: hero_of(first, "ada"))
            hero_of(first, "ada").hud["Back"] = "on the first"

            await ada.reads("#corner", "on the first")
            idling.cancel()
            await ada.press("Tab")
            await ada.reads("#centre", "coin100")
            await expect(ada.page.locator("#gate")).to_be_hidden()

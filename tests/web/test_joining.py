"""How a browser gets into a game, stays in it, and is told when it cannot."""

import asyncio

import pytest
import trustme
from playwright.async_api import expect

from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import play
from tests.support.browser import Visitor, heroes, need, proxied, serving, until
from tests.support.postgres import programs, running_postgres
from tileglide_protocol.grid import Tile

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


async def test_a_full_server_and_a_second_window_each_get_a_sentence(visitor):
    ada, bob = await visitor(), await visitor()
    async with serving(max_players=1) as host:
        await ada.join(host.page_urls[0])
        await bob.page.goto(f"{host.page_urls[0]}#name=bob")
        await bob.reads("role=alert", "The server did not let you in: the server is full")

        stored = await ada.ask("Object.entries(sessionStorage)")
        twin = await Visitor.of(ada.page.context)  # as when a tab is duplicated
        await twin.page.add_init_script(
            f"for (const each of {stored}) sessionStorage.setItem(...each)"
        )
        await twin.join(host.page_urls[0])
        await ada.reads("role=alert", "Your hero is being played in another window.")

    await bob.page.get_by_role("button", name="Play").click()
    await bob.reads("role=alert", "The server cannot be reached.")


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

        await ada.reads("role=alert", "The server did not let you in: log in on the website first.")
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

            await ada.reads("#values", "on the first")
            idling.cancel()
            await ada.reads("#inventory", "coin×100")
            await expect(ada.page.locator("#gate")).to_be_hidden()

"""A real Chromium plays on a real server."""

import asyncio
import re
import wave

import pytest
from playwright.async_api import expect

from tests.support.browser import heroes, proxied, serving, until
from tileglide_client.bot import join
from tileglide_protocol.grid import Tile
from tileglide_server import games
from tileglide_server.rules import Bar, Sound
from web.chromium import ROOT, open_checkout

pytestmark = pytest.mark.asyncio(loop_scope="module")

PHONE = {"device_scale_factor": 2, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
SPEAKS = "view.picture.frame.effects.some((each) => each.text === argument)"


async def test_a_browser_and_a_bot_see_each_other_move_and_chat(visitor):
    ada = await visitor()
    async with serving() as host, proxied(host, "jitter-50") as (_, url):
        await ada.join(url)
        async with join(url.replace("http", "ws"), "<b>bot") as bot:
            ticks = bot.ticks()

            async def bot_until(condition):
                async with asyncio.timeout(90):
                    while not condition(await anext(ticks)):
                        pass

            def browser_hero(replica):
                return next(each for each in replica.entities.values() if each.look.name == "ada")

            await ada.page.keyboard.down("ArrowUp")
            await bot_until(lambda replica: browser_hero(replica).tile.y == 1)
            await ada.page.keyboard.up("ArrowUp")
            await ada.page.keyboard.press("Enter")
            await ada.page.keyboard.insert_text("hello 李")
            await ada.page.keyboard.press("Enter")
            await bot_until(lambda replica: ("ada", "hello 李") in replica.chat)

            bot.say(MARKUP)
            bot.walk_to(Tile(6, 3, 0))
            await bot_until(lambda _: bot.hero.tile == Tile(6, 3, 0))
            await ada.until("view.picture.frame.actors.some(({ x, y }) => x === 6 && y === 3)")
            await ada.reads("role=log", f"<b>bot: {MARKUP}")
            await ada.page.keyboard.press("Tab")
            await ada.reads("#players", "<b>bot")

    assert await ada.page.locator("main :is(img, #log b, #players b)").count() == 0


async def test_keys_go_by_position_and_show_their_own_letters(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        for kind in ("keyDown", "keyUp"):  # one tap, far shorter than a tick
            key = {"type": kind, "code": "KeyD", "key": "\N{CYRILLIC SMALL LETTER VE}"}
            await ada.devtools.send("Input.dispatchKeyEvent", key)

        await until(lambda: heroes(host)["ada"].tile.x > 2)
        await ada.reads("#help", "WAS\N{CYRILLIC CAPITAL LETTER VE}")


async def test_a_key_is_rebound_by_keyboard_alone_and_remembered(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.page.keyboard.press("Escape")
        for control in (ada.page.locator("#keys summary"), ada.page.locator("#bind-wave")):
            while not await control.evaluate("(each) => each === document.activeElement"):
                await ada.page.keyboard.press("ArrowDown")
            await ada.page.keyboard.press("Enter")
        await ada.page.keyboard.press("KeyQ")

        await ada.page.reload()
        await ada.playing()
        await ada.page.keyboard.press("KeyQ")

        await ada.until(SPEAKS, "Hello!")


async def test_all_that_a_game_shows_is_html_and_a_dialogue_is_answered(visitor):
    ada, answers = await visitor(), []
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, page = heroes(host)["ada"], ada.page
        hero.hud["Mana"], hero.inventory["Gold"] = Bar(12, 20), 3
        hero.notify(MARKUP)
        await ada.reads("#notice", MARKUP)
        await expect(page.get_by_role("meter", name="Mana")).to_have_attribute(
            "aria-valuenow", "12"
        )
        await ada.reads("role=list[name='Inventory']", "Gold×3")
        assert "Health" not in await page.inner_text("#values")

        choices = {name: lambda _, name=name: answers.append(name) for name in ("Yes", "No")}
        for keys in (["2"], ["Enter"], ["ArrowDown", "Space"], ["Escape"]):
            hero.ask("Ready?", choices, speaker="Keeper")
            await expect(page.get_by_role("button", name="Yes")).to_be_focused()
            await expect(page.get_by_role("dialog", name="Keeper")).to_contain_text("Ready?")
            for key in keys:
                await page.keyboard.press(key)
            await expect(page.locator("#dialogue")).to_be_hidden()

    assert answers == ["No", "Yes", "No"]


@pytest.mark.parametrize("size", [(360, 640), (640, 360)], ids=["upright", "sideways"])
async def test_a_touch_screen_plays(visitor, size):
    ada = await visitor(viewport={"width": size[0], "height": size[1]}, **PHONE)
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero = heroes(host)["ada"]
        stick, button = [
            await ada.page.locator(each).bounding_box()
            for each in ("#stick", "#buttons :text('Wave')")
        ]
        assert stick["x"] + stick["width"] < button["x"] < size[0] - button["width"]
        assert await ada.ask("view.picture.camera.window.slice(2)") == [2 * side for side in size]

        top_of_stick = stick["x"] + stick["width"] / 2, stick["y"] + 10
        await ada.touch(top_of_stick, (button["x"] + 30, button["y"] + 30))
        await ada.until(SPEAKS, "Hello!")
        await ada.until("view.picture.frame.hero.y === 1")
        await ada.touch()

        await ada.touch(await ada.point_of(4, 1))
        await ada.touch()
        await until(lambda: hero.tile == Tile(4, 1, 0))


async def test_a_gamepad_walks_acts_and_works_the_menu(visitor):
    ada = await visitor()
    await ada.page.add_init_script("""
        const buttons = Array.from({ length: 16 }, () => ({ pressed: false }));
        globalThis.pad = { buttons, axes: [0, 0] };
        navigator.getGamepads = () => [null, pad];
        const frame = () => new Promise(requestAnimationFrame);
        pad.press = async (button) => {
            for (const pressed of [true, false]) {
                buttons[button].pressed = pressed;
                await frame().then(frame).then(frame);
            }
        };""")
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.ask("pad.axes = [0.1, -0.9]")
        await until(lambda: heroes(host)["ada"].tile.y == 1)
        await ada.ask("pad.axes = [0, 0], pad.press(2)")  # X: A is for Use
        await ada.until(SPEAKS, "Hello!")

        for button in (9, 13, 0):  # Start, down, A
            await ada.ask("pad.press(argument)", button)

        await expect(ada.page.get_by_role("checkbox", name="Region map")).to_be_checked()


async def test_a_sound_plays_once(visitor, tmp_path):
    games.write_template(tmp_path / "game")
    with wave.open(str(tmp_path / "beep.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000))
    ada, beep = await visitor(), Sound(tmp_path / "beep.wav")
    await ada.page.add_init_script("""
        globalThis.played = [];
        AudioBufferSourceNode.prototype.start = function () { played.push(this.buffer.duration); };
    """)
    async with serving(tmp_path / "game") as host:
        await ada.join(host.page_urls[0])
        hero = heroes(host)["ada"]
        while not await ada.ask("played.length"):  # it may be on its way, and needs a key pressed
            hero.play(beep)
            await ada.page.keyboard.press("KeyZ")
            await asyncio.sleep(0.3)
        counts = []
        for mark in ("before", "after"):
            hero.hud["Mark"] = mark
            await ada.reads("#values", mark)
            counts.append(await ada.ask("played.length"))
            hero.play(beep)

    assert counts[1] == counts[0] + 1
    assert await ada.ask("played[0]") == pytest.approx(0.5, abs=0.01)


async def test_the_manuals_example_plays_from_another_page(visitor):
    ada = await visitor()
    example = re.search(
        r"```js\n(.*?)```", (ROOT / "docs/browser.md").read_text("utf-8"), re.DOTALL
    )[1]
    async with serving(origins=["http://127.0.0.1"]) as host:
        await ada.page.context.grant_permissions(["local-network-access"])
        await open_checkout(ada.page)
        source = example.replace("./web/", "/client/web/").replace("8765", str(host.port))
        source += "const draw = (_, x, y) => { document.title += ` ${x},${y} `; };"
        await ada.page.add_script_tag(content=source, type="module")

        await expect(ada.page).to_have_title(re.compile(" 2,2 "))


async def test_a_click_on_the_minimap_leaves_the_keys_with_the_hero(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.page.click("#open-map")
        await expect(ada.page.locator("#region")).to_be_visible()
        await ada.page.keyboard.press("Escape")
        await expect(ada.page.locator("#region")).to_be_hidden()

        await ada.page.keyboard.press("Enter")
        await ada.page.keyboard.insert_text("李" * 100)

        await expect(ada.page.locator("#line")).to_have_value("李" * 85)  # 255 bytes

"""A real Chromium plays on a real server."""

import asyncio
import re
import wave

import pytest
from playwright.async_api import expect

from tests.support.browser import MARKUP, heroes, phone, proxied, serving, template_with, until
from tileglide_client.bot import join
from tileglide_protocol.grid import Tile
from tileglide_server import games
from tileglide_server.rules import Sound
from web.chromium import ROOT, open_checkout

pytestmark = pytest.mark.asyncio(loop_scope="module")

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
            await ada.page.keyboard.press("KeyP")
            await ada.reads("role=group[name='2 players']", "<b>bot")

    assert await ada.page.locator("main :is(img, #log b, .panel b)").count() == 0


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


@pytest.mark.parametrize("size", [(360, 640), (640, 360)], ids=["upright", "sideways"])
async def test_a_touch_screen_plays(visitor, size):
    ada = await visitor(**phone(*size))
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
    await ada.plug_in_gamepad()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.ask("pad.axes = [0.1, -0.9]")
        await until(lambda: heroes(host)["ada"].tile.y == 1)
        await ada.ask("pad.axes = [0, 0], pad.press(2)")  # X: A is for Use
        await ada.until(SPEAKS, "Hello!")

        assert heroes(host)["ada"].tile == Tile(2, 1, 0)  # the throttle's axes count for nothing

        await ada.press_on_pad("Start", "down", "A")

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
            await ada.reads("#corner", mark)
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
    async with serving("field") as host:
        await ada.join(host.page_urls[0])
        await ada.page.click("#open-map")
        await expect(ada.page.locator("#region")).to_be_visible()
        await ada.page.keyboard.press("Escape")
        await expect(ada.page.locator("#region")).to_be_hidden()

        await ada.page.keyboard.press("Enter")
        await expect(ada.page.locator("#line")).to_be_focused()


async def test_a_line_that_is_too_long_or_too_fast_stays_in_the_field(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.press("Enter")
        await ada.page.keyboard.insert_text("李" * 100)
        await ada.press("Enter")
        await ada.reads("#limit", "Too long to send. Remove 15 characters.")
        await expect(ada.page.locator("#line")).to_have_value("李" * 100)

        await ada.ask(
            """[1, 2, 3, 4, 5, 6].map((number) => {
                document.getElementById("open-chat").click();
                document.getElementById("line").value = `line ${number}`;
                document.getElementById("say").requestSubmit();
            })"""
        )

        await ada.reads("#limit", "Not sent: too fast.")
        await expect(ada.page.locator("#line")).to_have_value("line 6")
        await ada.reads("role=log", "line 5")


async def test_a_second_finger_opens_the_menu_and_chat_can_be_sent_or_closed(visitor):
    ada = await visitor(**phone(360, 640))
    async with serving() as host:
        await ada.join(host.page_urls[0])
        stick, menu = await ada.middle_of("#stick"), await ada.middle_of("#open-menu")
        await ada.touch(stick)
        await ada.touch(stick, menu)
        lifted = {"type": "touchEnd", "touchPoints": [{"x": menu[0], "y": menu[1], "id": 1}]}
        await ada.devtools.send("Input.dispatchTouchEvent", lifted)
        await expect(ada.page.locator("#menu")).to_be_visible()
        await ada.touch()
        await ada.page.get_by_role("button", name="Resume").tap()

        for text, button in (("never mind", "Close"), ("hello", "Send")):
            await ada.page.get_by_role("button", name="Chat").tap()
            await expect(ada.page.locator("#line")).to_be_focused()
            await ada.page.locator("#line").fill(text)
            await ada.page.get_by_role("button", name=button).tap()
            await expect(ada.page.locator("#stick")).to_be_visible()

        await ada.reads("role=log", "ada: hello")
        assert "never mind" not in await ada.page.text_content("#log")


async def test_a_double_click_runs_and_a_single_one_walks(visitor):
    ada = await visitor(viewport={"width": 800, "height": 600})
    async with serving("field") as host:
        await ada.join(host.page_urls[0])
        hero, ticks = heroes(host)["ada"], []
        for click in (ada.page.mouse.click, ada.page.mouse.dblclick):
            goal = hero.tile._replace(x=hero.tile.x + 5, y=hero.tile.y - 5)
            await click(*await ada.point_of(goal.x, goal.y))
            await until(lambda goal=goal: hero.tile.distance(goal) <= 4)
            start = host.server.tick
            await until(lambda goal=goal: hero.tile.distance(goal) <= 1)
            ticks.append(host.server.tick - start)
            await ada.until("!view.picture.frame.destination")

    assert ticks[1] < ticks[0]


async def test_a_tap_beside_a_crate_means_the_floor(visitor):
    ada = await visitor(**phone(360, 640))
    async with serving("crates") as host:
        await ada.join(host.page_urls[0])

        on, beside = await ada.ask(
            """(({ placed, camera: { window, lens } }) => {
                const { x, y, cutout } = placed.find(({ actor }) => actor.figure.name === "crate");
                const [left, top, width, height] = cutout.box.map((at) => at * lens.figureZoom);
                const down = y + top + height / 2 - window[1];
                return [width / 2, width + 8].map((across) =>
                    view.picture.pick([x + left + across - window[0], down], 20).type);
            })(view.picture)"""
        )

    assert (on, beside) == ("target", "walk_to")


async def test_a_game_chooses_prediction_and_hides_the_lab_and_the_player_has_the_last_word(
    visitor, tmp_path
):
    ada = await visitor()
    async with serving(
        template_with(tmp_path / "game", "predict, lab_buttons = True, False")
    ) as host:
        await ada.join(host.page_urls[0])
        assert await ada.ask("game.isPredicting")
        await ada.press("KeyG", "KeyI", "Escape")
        await expect(ada.page.get_by_text("Netcode")).to_be_hidden()
        await expect(ada.page.locator("#netgraph")).to_be_hidden()
        await expect(ada.page.locator("#interpolation")).to_be_checked()

        await ada.page.get_by_label("Prediction").click()
        await ada.page.reload()
        await ada.playing()
        assert not await ada.ask("game.isPredicting")

        await ada.page.goto(f"{host.page_urls[0]}#predict=1")
        await ada.page.wait_for_url(host.page_urls[0])
        await ada.playing()
        assert await ada.ask("game.isPredicting")

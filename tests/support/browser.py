"""A player at a real browser, and the template game on a real host."""

import asyncio
import contextlib
import os
import textwrap
from pathlib import Path

import pytest
from playwright.async_api import expect

from tileglide_server import Host, HostOptions, Server, games, load_game
from tileglide_tools.link import load_net
from tileglide_tools.proxy import Proxy
from web.chromium import in_game

# Only a failing test ever waits this long.
PATIENCE_S = 90
TEMPLATE = Path(games.__file__).parent / "template"
PHONE = {"device_scale_factor": 2, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
# Headless Chromium has no gamepad, so this stands in for one. A throttle is plugged in beside it.
_GAMEPAD = """
    const buttons = Array.from({ length: 16 }, () => ({ pressed: false }));
    globalThis.pad = { mapping: "standard", buttons, axes: [0, 0] };
    navigator.getGamepads = () => [null, pad, { mapping: "", buttons: [], axes: [-1, -1] }];
    const frame = () => new Promise(requestAnimationFrame);
    pad.press = async (button) => {
        for (const pressed of [true, false]) {
            buttons[button].pressed = pressed;
            await frame().then(frame);
        }
    };"""
_PAD_BUTTONS = {"A": 0, "B": 1, "X": 2, "LT": 6, "Back": 8, "Start": 9} | {
    direction: 12 + at for at, direction in enumerate(("up", "down", "left", "right"))
}

expect.set_options(timeout=PATIENCE_S * 1000)


def need(program, what):
    """Skips the test if a program is missing. In CI, that is a failure."""
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"it needs {what}")


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def serving(game=TEMPLATE, *, max_players=9, **options):
    server = Server(load_game(game), max_players=max_players)
    async with Host(server, HostOptions(port=0, **options)) as host:
        yield host


@contextlib.asynccontextmanager
async def proxied(host, net):
    """The proxy, and the page's address through it."""
    proxy = Proxy("127.0.0.1", host.port, load_net(net))
    port = await proxy.start()
    try:
        yield proxy, f"http://127.0.0.1:{port}/"
    finally:
        await proxy.close()


def template_with(folder, members):
    """A copy of the template game, whose class has some more members."""
    games.write_template(folder)
    with (folder / "rules.py").open("a", encoding="utf-8") as file:
        file.write(textwrap.indent(textwrap.dedent(f"\n{members}\n"), "    "))
    return folder


def phone(width, height):
    return {"viewport": {"width": width, "height": height}, **PHONE}


def heroes(host):
    return {hero.name: hero for hero in host.server.rules.world.heroes}


class Visitor:
    """One tab."""

    @classmethod
    async def of(cls, context):
        self = cls()
        context.set_default_timeout(PATIENCE_S * 1000)
        self.page, self.errors = await context.new_page(), []
        self.devtools = await context.new_cdp_session(self.page)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("console", self._note)
        return self

    def _note(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    async def join(self, url, name="ada"):
        await self.page.goto(f"{url}#name={name}")
        await self.playing()

    async def playing(self):
        await expect(self.page.locator("#game:not([inert])")).to_be_attached()

    async def ask(self, expression, argument=None):
        return await in_game(self.page, expression, argument)

    async def until(self, expression, argument=None):
        async with asyncio.timeout(PATIENCE_S):
            while not await self.ask(expression, argument):
                await asyncio.sleep(0.05)

    async def reads(self, selector, text):
        await expect(self.page.locator(selector)).to_contain_text(text)

    def panel(self, name):
        return self.page.locator(f".panel[data-name='{name}']")

    async def armed(self, name):
        """Waits until a panel is open and its rows can be picked."""
        await expect(self.panel(name)).to_be_visible()
        await expect(self.panel(name).locator(".unarmed")).to_have_count(0)

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)

    async def plug_in_gamepad(self):
        await self.page.add_init_script(_GAMEPAD)

    async def press_on_pad(self, *names):
        for name in names:
            await self.ask("pad.press(argument)", _PAD_BUTTONS[name])

    async def middle_of(self, selector):
        box = await self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    async def point_of(self, x, y):
        """Where a tile's floor is on the page."""
        return await self.ask(
            """view.picture.landscape.lens.pixel(...argument).map(
                (at, axis) => (at - view.picture.camera.window[axis]) / devicePixelRatio)""",
            [x, y],
        )

    async def touch(self, *points):
        """Puts fingers on some points, and with none lifts them all."""
        fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        kind = "touchStart" if points else "touchEnd"
        await self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    async def tap(self, point):
        await self.touch(point)
        await self.touch()

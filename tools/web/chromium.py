"""Drives the system's Chromium with Playwright, for the tests and the benchmark."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page, Route, async_playwright

ROOT = Path(__file__).parents[2]
_NAMES = ("chromium", "chromium-browser", "google-chrome")
# It is to speak to the game's server alone.
_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def find() -> str | None:
    """The program that CHROMIUM names, or else one on the PATH."""
    return next(filter(None, map(shutil.which, (os.environ.get("CHROMIUM", ""), *_NAMES))), None)


@asynccontextmanager
async def launched() -> AsyncIterator[Browser]:
    """Starts Chromium with no window, and closes it afterwards."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find(), args=_FLAGS.split())
        try:
            yield browser
        finally:
            await browser.close()


async def in_game(page: Page, expression: str, argument: object = None) -> Any:
    """Evaluates JavaScript that may use `argument`, and what app/main.js exports."""
    names = 'const { game, view, netgraph, remote } = await import("./web/app/main.js")'
    return await page.evaluate(f"async (argument) => {{ {names}; return {expression}; }}", argument)


async def open_checkout(page: Page) -> None:
    """Opens a blank page that can import this checkout's files, such as `/tools/web/runs.js`."""

    async def answer(route: Route) -> None:
        path = ROOT / route.request.url.split("/", 3)[3]
        await (route.fulfill(path=path) if path.is_file() else route.fulfill(body=""))

    await page.route("**/*", answer)
    await page.goto("http://127.0.0.1/")

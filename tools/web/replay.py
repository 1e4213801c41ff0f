"""Shows the browser client what the Python client got in the lab, at the same frame times."""

from pathlib import Path

from playwright.async_api import Page

from tileglide_client.game import Observer
from tileglide_client.input.events import InputEvent
from tileglide_client.presentation.frame import Frame


class Tape(Observer):
    """A game's arrivals and frame times."""

    def __init__(self) -> None:
        self.arrivals: list[tuple[int, str]] = []
        self.frames_us: list[int] = []

    def received(self, data: bytes, arrived_us: int) -> None:
        self.arrivals.append((arrived_us, data.hex()))

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        self.frames_us.append(now_us)

    async def load(self, page: Page, url: str) -> None:
        """Opens the page of a server that has the same art, and runs it up to its first picture."""
        await page.add_init_script(path=Path(__file__).with_suffix(".js"))
        await page.goto(f"{url}#name=player")
        await page.evaluate("(arrivals) => replay.open(arrivals)", self.arrivals)
        first_us = next(at_us for at_us in self.frames_us if at_us >= self.arrivals[1][0])
        while await page.is_visible("#gate"):
            await play(page, [first_us])


async def play(page: Page, frames_us: list[int]) -> None:
    """Runs frames on a page that a tape has been loaded into."""
    await page.evaluate("(times) => replay.frames(times)", frames_us)

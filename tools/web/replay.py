"""Shows the browser client what the Python client got in the lab, at the same frame times."""

from pathlib import Path

from playwright.async_api import Page

from tileglide_client.game import Observer
from tileglide_client.input.events import Click, InputEvent
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.json_form import to_json


class Tape(Observer):
    """A game's arrivals, clicks and frame times."""

    def __init__(self) -> None:
        self.arrivals: list[tuple[int, str]] = []
        self.clicks: list[tuple[int, object]] = []
        self.frames_us: list[int] = []

    def received(self, data: bytes, arrived_us: int) -> None:
        self.arrivals.append((arrived_us, data.hex()))

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        self.frames_us.append(now_us)
        for event in events:
            if isinstance(event, Click) and isinstance(event.subject, WalkTo | Target):
                self.clicks.append((event.time_us, to_json(event.subject, WalkTo | Target)))

    async def load(self, page: Page, url: str, *, predict: bool = False) -> None:
        """Opens the page of a server that has the same art, and runs it up to its first picture."""
        await page.add_init_script(path=Path(__file__).with_suffix(".js"))
        await page.goto(f"{url}#name=player&predict={predict:d}")
        await page.evaluate("(tape) => replay.open(...tape)", [self.arrivals, self.clicks])
        first_us = next(at_us for at_us in self.frames_us if at_us >= self.arrivals[1][0])
        while await page.is_visible("#gate"):
            await play(page, [first_us])


async def play(page: Page, frames_us: list[int]) -> None:
    """Runs frames on a page that a tape has been loaded into."""
    await page.evaluate("(times) => replay.frames(times)", frames_us)

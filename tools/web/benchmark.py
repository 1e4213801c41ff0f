"""Measures the browser client in Chromium, beside the Python client.

    python tools/web/benchmark.py [positions] [delay] [keys] [script] [loading]

docs/browser.md and docs/prediction.md give each method. The exit status is 1 if a target is missed.
"""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from statistics import fmean, median
from threading import Event

from playwright.async_api import Browser, Page, Request
from pygame import Surface

from benchmarks.rendering import (
    TICKS,
    WARM_UP_TICKS,
    WINDOW,
    WORKLOADS,
    CpuMeter,
    add_movers,
    busy_rules,
)
from tileglide_client.address import Address
from tileglide_client.app.garbage import rarely_collected
from tileglide_client.app.loop import Loop
from tileglide_client.app.remote import RemoteGame
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions, Observer
from tileglide_client.input.events import InputEvent
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import Overlay, View
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Login
from tileglide_server import GamePlan, Host, HostOptions, Server
from tileglide_tools.lab import Simulation
from tileglide_tools.link import NAMED_NETS
from web import chromium, played, runs
from web.make_fixtures import on_network
from web.replay import Tape, play

_LOOPBACK = "127.0.0.1"
_DELAY_S, _WARM_UP_S = 40, 15
# A new profile keeps Chromium itself busy for a moment, which is no part of opening a link.
_SETTLE_S = 3
_TAPS = 30
# With no GPU, a larger window would time the software that fills its pixels.
_SMALL_WINDOW = (640, 480)
# A line of the report, and whether it meets its target.
Result = tuple[str, bool]


@contextmanager
def _listening(*arguments: str) -> Iterator[int]:
    """Runs a command of tileglide's, and gives the port that it names first."""
    command, pipe = [sys.executable, "-m", "tileglide_tools", *arguments], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            found = process.stdout and re.search(rf"{_LOOPBACK}:(\d+)", process.stdout.readline())
            assert found, f"{arguments[0]} did not start"
            yield int(found[1])
        finally:
            process.terminate()


@contextmanager
def _behind_proxy(net: str) -> Iterator[int]:
    """Serves `field`, and gives the port of a proxy to it."""
    with (
        _listening("serve", "field", "--port", "0", "--store", "none") as direct,
        _listening("proxy", "--listen", "0", "--to", f"{_LOOPBACK}:{direct}", "--net", net) as port,
    ):
        yield port


async def _new_page(browser: Browser, size: tuple[int, int] = WINDOW) -> Page:
    return await browser.new_page(viewport={"width": size[0], "height": size[1]})


async def positions(browser: Browser) -> AsyncIterator[Result]:
    """Every frame on each named network, with other seeds than the fixtures'."""
    page, errors = await _new_page(browser), {}
    await chromium.open_checkout(page)
    for name in NAMED_NETS:
        plain, predicted = on_network(name, 720, seed=2), played.rough(9, 240, net=name)
        plain["expected"] = list(runs.motion(plain))
        predicted["expected"] = list(runs.prediction(predicted))
        script = 'async (run) => (await import("/tools/web/runs.js")).worstError(JSON.parse(run))'
        results = [await page.evaluate(script, runs.text_of(run)) for run in (plain, predicted)]
        errors[name] = max(each["error"] for each in results)
    await page.close()
    worst = max(errors.values())
    yield f"Positions on {len(errors)} networks: at most {worst:.5f} tile apart", worst <= 0.001


class _RenderTimes(Observer):
    """Notes the time of day and the render time of each frame."""

    def __init__(self) -> None:
        self.by_time_ms: list[tuple[float, float]] = []

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        if frame is not None:
            self.by_time_ms.append((time.time() * 1000, frame.time.tick))


def _play_natively(port: int) -> list[tuple[float, float]]:
    game, lags = Game(GameOptions("native")), _RenderTimes()
    game.observers.append(lags)
    remote = RemoteGame(game, Address(_LOOPBACK, port), Assets(), print, Login("native"))
    with closing(remote):
        Loop(remote, None, Event(), fps=60, seconds=_DELAY_S).run()
    return lags.by_time_ms


async def delay(browser: Browser) -> AsyncIterator[Result]:
    """Both clients at once, through one proxy."""
    note = """(() => { globalThis.lags = []; const note = netgraph.noteFrame.bind(netgraph);
        netgraph.noteFrame = (frame, ...more) => { note(frame, ...more);
            lags.push([performance.timeOrigin + frame.nowUs / 1000, frame.time.tick]); }; })()"""
    for net in ("clean", "jitter-50"):
        with _behind_proxy(net) as port:
            page = await _new_page(browser)
            await page.goto(f"http://{_LOOPBACK}:{port}/#name=browser")
            await page.wait_for_selector("#gate", state="hidden")
            await chromium.in_game(page, note)
            native = await asyncio.to_thread(_play_natively, port)
            web, own_us = await chromium.in_game(page, "[lags, game.presentation.timeline.delayUs]")
            await page.close()
        since_ms, until_ms = native[0][0] + _WARM_UP_S * 1000, native[-1][0]
        native_ms, web_ms = (
            fmean(
                at - tick * DEFAULT_TICK_US / 1000
                for at, tick in each
                if since_ms <= at <= until_ms
            )
            for each in (native, web)
        )
        more_ms = web_ms - native_ms
        yield (
            f"Delay on {net}: {own_us / 1000:.0f} ms, {more_ms:+.1f} ms from native",
            abs(more_ms) <= 10,
        )


# Times each key from the event's own stamp to the end of the script of the first frame that moves
# the hero, and counts the frames between.
_TIME_KEYS = """(() => {
    globalThis.timed = []; let press = null, lastX;
    addEventListener("keydown", (event) => { press = { atMs: event.timeStamp, frames: 0 }; }, true);
    const draw = view.draw.bind(view);
    view.draw = (frame, ...more) => {
        draw(frame, ...more);
        if (press) press.frames++;
        if (press && frame.hero.x !== lastX) {
            timed.push([performance.now() - press.atMs, press.frames]);
            press = null;
        }
        lastX = frame.hero.x;
    }; })()"""


async def keys(browser: Browser) -> AsyncIterator[Result]:
    """Key to motion, for real key events at random instants, through the proxy on `50-150`."""
    random = Random(1)
    for predict in (0, 1):
        with _behind_proxy("50-150") as port:
            page = await _new_page(browser, _SMALL_WINDOW)
            await page.goto(f"http://{_LOOPBACK}:{port}/#name=tapper&predict={predict}")
            await page.wait_for_selector("#gate", state="hidden")
            await chromium.in_game(page, _TIME_KEYS)
            await asyncio.sleep(_SETTLE_S)
            for tap in range(_TAPS):
                await page.keyboard.press("ArrowLeft" if tap % 2 else "ArrowRight", delay=30)
                await asyncio.sleep(random.uniform(1.1, 1.3))
            timed, corrections = await chromium.in_game(page, "[timed, game.corrections]")
            await page.close()
        times_ms, frames = zip(*timed, strict=True)
        line = (
            f"Key to motion, {'predicted' if predict else 'by default'}: {fmean(times_ms):.0f} ms; "
            f"{frames.count(1)} of {len(frames)} on the next frame; {corrections} corrections"
        )
        yield line, not predict or (frames.count(1) == _TAPS and not corrections)


async def script(browser: Browser) -> AsyncIterator[Result]:
    """CPU time for the same frames: a predicted hero walks through the village among 200 movers."""
    plan = GamePlan("village", busy_rules(), WORKLOADS["village"].load(), Path())
    simulation, tape, meter = (
        Simulation(plan, options=GameOptions(predict=True)),
        Tape(),
        CpuMeter(),
    )
    simulation.before_frame += WORKLOADS["village"].hands(simulation.game, plan.plan)
    add_movers(simulation, 200)
    game, view, surface, native_ms = simulation.game, View(simulation.assets), Surface(WINDOW), []
    game.observers.append(tape)
    for method in ("receive", "frame", "outgoing"):
        setattr(game, method, meter.timing(getattr(game, method)))
    draw, overlay = meter.timing(view.draw), Overlay(game.controls.menu, game.diagnostics)
    with rarely_collected():
        for frame in simulation.frames(until_tick=TICKS):
            draw(surface, frame, overlay)
            native_ms.append(meter.lap_ms())
    warm = sum(at_us < WARM_UP_TICKS * DEFAULT_TICK_US for at_us in tape.frames_us)

    page = await _new_page(browser)
    async with Host(Server(plan), HostOptions(port=0)) as host:
        await tape.load(page, host.page_urls[0], predict=True)
    await play(page, tape.frames_us[:warm])
    tools = await page.context.new_cdp_session(page)
    await tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    await play(page, tape.frames_us[warm:])
    spent = {
        each["name"]: each["value"]
        for each in (await tools.send("Performance.getMetrics"))["metrics"]
    }
    await page.close()
    script_ms, thread_ms = (
        spent[name] * 1000 / len(native_ms[warm:]) for name in ("ScriptDuration", "TaskDuration")
    )
    frame_ms = fmean(native_ms[warm:])
    line = f"Script time: {script_ms:.1f} ms a frame, against {frame_ms:.1f} ms for a native frame"
    yield (
        f"{line} ({thread_ms:.1f} ms with layout, and pixels drawn with no GPU)",
        script_ms < frame_ms,
    )


async def loading(browser: Browser) -> AsyncIterator[Result]:
    """Five first visits to the village."""
    sizes, times_ms = [], []
    requests: list[Request] = []
    with _listening("serve", "--port", "0", "--store", "none") as port:
        for visit in range(5):
            page = await _new_page(browser)
            await asyncio.sleep(_SETTLE_S)
            requests.clear()
            page.context.on("requestfinished", lambda each: requests.append(each))
            await page.goto(f"http://{_LOOPBACK}:{port}/#name=visitor{visit}")
            await page.wait_for_selector("#gate", state="hidden")
            times_ms.append(
                await page.evaluate('performance.getEntriesByName("first frame")[0].startTime')
            )
            own = [await each.sizes() for each in requests if "/assets/" not in each.url]
            sizes.append(
                sum(each["responseHeadersSize"] + each["responseBodySize"] for each in own)
            )
            await page.close()
    yield (
        f"Download: {max(sizes) / 1000:.0f} kB in {len(own)} files, with headers",
        max(sizes) < 110_000,
    )
    line = f"First frame: {median(times_ms):.0f} ms ({min(times_ms):.0f} to {max(times_ms):.0f})"
    yield line, median(times_ms) < 1000


async def main(*names: str) -> int:
    """Prints each figure."""
    measures = {each.__name__: each for each in (positions, delay, keys, script, loading)}
    if unknown := set(names) - set(measures):
        sys.exit(f"{unknown.pop()} is not one of {', '.join(measures)}")
    missed = False
    async with chromium.launched() as browser:
        for name in names or measures:
            async for line, is_met in measures[name](browser):
                print(line if is_met else f"{line}: MISSED", flush=True)
                missed |= not is_met
    return missed


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))

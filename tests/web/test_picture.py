"""The page and the native window, given the same messages at the same times."""

import base64
import io

import numpy as np
import pygame
import pytest

from tileglide_client.view import Overlay, View
from tileglide_server import Host, HostOptions
from tileglide_tools.lab import SCENES
from web.replay import Tape, play

pytestmark = pytest.mark.asyncio(loop_scope="module")

SIZE = (640, 360)
PIXELS = [(x, y) for x in range(5, SIZE[0], 23) for y in range(5, SIZE[1], 17)]


@pytest.mark.parametrize(
    ("scene", "tick"),
    [("tower", 20), ("village", 96)],
    ids=["stairs under a cut roof", "dark cave"],
)
async def test_the_page_draws_and_picks_what_the_window_does(visitor, scene, tick, tmp_path):
    simulation, tape = SCENES[scene].stage(frame_us=110_000), Tape()
    game, view, native = simulation.game, View(simulation.assets), pygame.Surface(SIZE)
    game.observers.append(tape)
    *_, frame = simulation.frames(until_tick=tick)
    view.draw(native, frame, Overlay(game.controls.menu, game.diagnostics, bare=True))
    ada = await visitor(viewport={"width": SIZE[0], "height": SIZE[1]})
    async with Host(SCENES[scene].stage().server, HostOptions(port=0)) as host:
        await tape.load(ada.page, host.page_urls[0])
        await play(ada.page, tape.frames_us)
        await ada.page.wait_for_load_state("networkidle")

    # A new view of the last frame has no fade under way, as the native one has none.
    url, picks = await ada.ask(
        """((canvas, fresh = new view.constructor(canvas), { frame, landscape } = view.picture) => {
            fresh.resize(...argument.size);
            const overlay = { zoomSteps: 0, pixelRatio: 1, pointer: null };
            for (const step of [0, 1]) {
                overlay.zoomSteps = step && argument.zoom - fresh.picture.landscape.lens.zoom;
                fresh.draw(frame, landscape.art.images, overlay);
            }
            return [canvas.toDataURL(), argument.pixels.map((each) => fresh.picture.pick(each))];
        })(document.createElement("canvas"))""",
        {"size": SIZE, "pixels": PIXELS, "zoom": view.picture.lens.zoom},
    )

    drawn = pygame.image.load(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    for name, surface in (("browser", drawn), ("native", native)):
        pygame.image.save(surface, tmp_path / f"{name}.png")
    ours, theirs = (pygame.surfarray.array3d(each).astype(int) for each in (drawn, native))
    assert np.mean(abs(ours - theirs).max(axis=2) > 24) < 0.02, f"see {tmp_path}"
    clicks = [(click := view.pick(*pixel)) and list(click.tile) for pixel in PIXELS]
    assert np.mean([(a and a["tile"]) == b for a, b in zip(picks, clicks, strict=True)]) > 0.99

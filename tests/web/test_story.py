"""A newcomer finishes the village on a phone, by touch, with only what the screen shows."""

import pytest

from tests.support.newcomer import Choose, Figure, Newcomer, Screen, Tap, Walk
from tests.web.lockstep import in_lockstep
from tileglide_protocol.grid import Direction, Terrain

pytestmark = pytest.mark.asyncio(loop_scope="module")

# The newcomer looks and acts twice in each second of the game.
TURN_TICKS, MOST_TURNS = 4, 2400
NOTE_NOTICES = """globalThis.notices = [], globalThis.noticer = new MutationObserver(() => {}),
    noticer.observe(document.getElementById("notice"), { childList: true })"""
READ_SCREEN = """(({ frame, placed, camera, landscape }) => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map((row) =>
        [...row.children].map((cell) => cell.textContent));
    // The point of a figure that a player would aim for, if a finger there would land on it.
    const pixelOf = ({ actor, x, y, cutout: { box } }) =>
        [0.5, 0.2, 0.8].map((share) => [
            Math.floor(x + (box[0] + box[2] / 2) * camera.lens.figureZoom - camera.window[0]),
            Math.floor(y + (box[1] + box[3] * share) * camera.lens.figureZoom - camera.window[1]),
        ]).find((pixel) => document.elementFromPoint(...pixel)?.id === "world" &&
            view.picture.pick(pixel, 10)?.entity_id === actor.id);
    const read = (each, { figure, look, facing, x, y, z } = each.actor) => [
        figure.name, look.name, look.tags, facing, [x, y, z].map(Math.round),
        look.pose === "fallen", look.tags || look.name ? pixelOf(each) : null,
    ];
    return {
        hud: Object.fromEntries(texts("#corner .row")),
        notices: noticer.takeRecords().flatMap((each) => [...each.addedNodes].map((n) => n.data)),
        choices: texts(".has-keys .choice").map(([text]) => text),
        hero: read(placed.find((each) => each.actor === frame.hero)),
        figures: placed.filter((each) => each.actor !== frame.hero).map((each) => read(each)),
        mirrors: landscape.standing.flatMap(({ cell }) =>
            cell.terrain & MIRROR ? [[cell.x, cell.y]] : []),
    };
})(view.picture)""".replace("MIRROR", str(int(Terrain.MIRROR)))


def figure_of(picture, name, tags, facing, tile, is_lying, pixel):
    return Figure(picture, name, tags, Direction[facing.upper()], tuple(tile), is_lying, pixel)


def screen_of(seen):
    hero, *figures = (figure_of(*each) for each in [seen["hero"], *seen["figures"]])
    mirrors = set(map(tuple, seen["mirrors"]))
    return Screen(seen["hud"], seen["notices"], seen["choices"], hero, figures, mirrors)


class Thumb:
    def __init__(self, player, stick):
        self._player, self._stick, self._held = player, stick, None

    async def do(self, intent):
        if self._held and intent != self._held:
            await self._player.touch()
            self._held = None
        match intent:
            case Walk((dx, dy), keeps_going) if not self._held:
                await self._player.touch((self._stick[0] + 30 * dx, self._stick[1] + 30 * dy))
                self._held = intent
                if not keeps_going:
                    await self.do(None)
            case Tap(pixel):
                await self._player.tap(pixel)
            case Choose(text):
                await self._player.armed("dialogue")
                await self._player.tap(await self._player.middle_of(f'.choice:has-text("{text}")'))


async def test_a_newcomer_finishes_the_story_by_touch(visitor, tmp_path):
    ada = await visitor(viewport={"width": 740, "height": 360}, is_mobile=True, has_touch=True)
    async with in_lockstep(ada, "village") as game:
        for control in ("#open-menu", "#zoom-out", "#resume"):
            await ada.tap(await ada.middle_of(control))
        await ada.ask(NOTE_NOTICES)
        newcomer, thumb = Newcomer(), Thumb(ada, await ada.middle_of("#stick"))

        for _ in range(MOST_TURNS):
            screen = screen_of(await game.run(TURN_TICKS, READ_SCREEN))
            if "You have saved the village" in screen.hud["Goal"]:
                break
            await thumb.do(newcomer.decide(screen))
        await ada.page.screenshot(path=tmp_path / "last.png")

    assert "You have saved the village" in screen.hud["Goal"], f"{screen.hud}: see {tmp_path}"

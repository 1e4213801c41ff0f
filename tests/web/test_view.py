"""A game's camera, light, music and looks, as Chromium shows them."""

import wave

import pytest

from tests.support.browser import heroes, phone, serving
from tileglide_server.rules import SILENCE, Sound

pytestmark = pytest.mark.asyncio(loop_scope="module")

# The mean red, green and blue of a rectangle of the canvas.
COLOUR = """((data) => [0, 1, 2].map((band) =>
    data.reduce((sum, value, at) => sum + (at % 4 === band ? value : 0), 0) * 4 / data.length))(
    document.getElementById("world").getContext("2d").getImageData(...argument).data)"""
# Notes each looping sound, and the volume that it is given.
NOTE_MUSIC = """
    globalThis.music = { playing: 0, volumes: [] };
    const { start, stop } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () {
        music.playing += this.loop;
        start.call(this);
    };
    AudioBufferSourceNode.prototype.stop = function () {
        music.playing -= this.loop;
        stop.call(this);
    };
    AudioParam.prototype.setTargetAtTime = (volume) => music.volumes.push(volume);"""


@pytest.mark.parametrize("size", [(320, 568), (568, 320)], ids=["upright", "sideways"])
async def test_a_whole_room_is_shown_clear_of_the_interface(visitor, size):
    ada = await visitor(**phone(*size))
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.until("view.picture.frame.view.framing === 1")
        x, y, width, height = await ada.ask("view.picture.frame.manifest.bounds")

        for tile in ((x + dx, y + dy) for dx in (0, width - 1) for dy in (0, height - 1)):
            await ada.until(
                """document.elementFromPoint(...view.picture.landscape.lens.pixel(...argument).map(
                    (at, axis) => (at - view.picture.camera.window[axis]) / devicePixelRatio,
                ))?.id === "world" """,
                tile,
            )
        assert await ada.ask("view.picture.camera.lens.tileWidth / devicePixelRatio") * width > 150


async def test_a_watcher_follows_another_entity_and_is_not_drawn(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, (keeper,) = heroes(host)["ada"], host.server.rules.world.entities("keeper")
        hero.watching, hero.view.camera = True, keeper

        await ada.until(
            """view.picture.placed.some(({ actor, x }) =>
                actor.look.name === "Keeper" && x - view.picture.camera.window[0] === 240)"""
        )
        assert not await ada.ask(
            "view.picture.placed.some(({ actor }) => actor.look.name === 'ada')"
        )


async def test_night_darkens_the_world_but_leaves_the_hero_a_pool_of_light(visitor):
    ada = await visitor()
    async with serving("field") as host:
        await ada.join(host.page_urls[0])
        hero, far, near = heroes(host)["ada"], [0, 200, 20, 20], [230, 170, 20, 20]
        day = [await ada.ask(COLOUR, area) for area in (far, near)]

        hero.view.fade, hero.view.light = 0.25, 0.2
        await ada.until("view.picture.frame.view.light[0] === 51")

        night = [await ada.ask(COLOUR, area) for area in (far, near)]
    assert night[0][1] < 0.5 * day[0][1]
    assert night[1][1] > 0.7 * day[1][1]


async def test_music_loops_fades_and_stops(visitor, tmp_path):
    with wave.open(str(tmp_path / "tune.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(800))
    ada = await visitor()
    await ada.page.add_init_script(NOTE_MUSIC)
    async with serving() as host:
        await ada.join(host.page_urls[0])
        await ada.press("KeyZ")  # a browser allows sound only after a press
        view = heroes(host)["ada"].view
        view.music = Sound(tmp_path / "tune.wav")
        await ada.until("music.playing === 1 && music.volumes.at(-1) > 0.63")

        view.music = SILENCE
        await ada.until("music.playing === 0")

        volumes = await ada.ask("music.volumes")
    top = volumes.index(max(volumes))
    assert volumes[top] == pytest.approx(0.8**2)
    assert volumes[top:] == sorted(volumes[top:], reverse=True) != [volumes[top]]


async def test_a_figure_takes_layers_and_a_tint(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, (keeper,) = heroes(host)["ada"], host.server.rules.world.entities("keeper")
        drawn = """(({ pixels: { data } }) => [0, 1, 2].map((band) =>
            data.reduce((sum, value, at) => sum + (at % 4 === band ? value : 0), 0)))(
            view.picture.placed.find(({ actor }) => actor.look.name === "ada").cutout)"""
        plain = await ada.ask(drawn)

        hero.layers = [keeper.figure]
        await ada.until("view.picture.frame.hero.look.layers.length")
        dressed = await ada.ask(drawn)
        hero.tint = (255, 0, 255)
        await ada.until("view.picture.frame.hero.look.tint[1] === 0")

        assert plain != dressed
        assert await ada.ask(drawn) == [dressed[0], 0, dressed[2]]

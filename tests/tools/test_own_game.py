"""From `tileglide new` to editing the game while it runs."""

import asyncio
import json
import os
import sys
from functools import partial

import pytest
from PIL import Image, ImageOps

from tests.support.command import read_trace, refusal, said, started, succeeds
from tileglide_client.bot import join
from tileglide_protocol.standard_panels import texts_of


@pytest.fixture
def game(tmp_path):
    assert "--watch" in succeeds("new", tmp_path / "my game")
    return tmp_path / "my game"


def edit(path, old, new):
    text = path.read_text()
    path.write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def texts(bot):
    return [text for panel in bot.panels.values() for row in panel.rows for text in texts_of(row)]


def test_each_new_game_has_an_id_of_its_own(game, tmp_path):
    succeeds("new", tmp_path / "other")

    assert (game / "game.id").read_text() != (tmp_path / "other" / "game.id").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="it moves the user's folders")
async def test_a_second_play_goes_on_unsaved_and_says_so_on_screen(game, tmp_path):
    # With a browser that does nothing, since --headless would mean no store.
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    playing = partial(
        started, "play", game, "--browser", env=os.environ | folders | {"BROWSER": "true"}
    )
    async with playing() as first:
        async with join((await said(first, r"http://\S+"))[0]) as bot:
            assert "play: Not saved" not in bot.panels
        async with playing() as second, join((await said(second, r"http://\S+"))[0]) as bot:
            assert "play: Not saved" in bot.panels


def test_new_overwrites_nothing(game):
    assert "is there already" in refusal("new", game)


def test_the_lab_runs_a_games_folder_and_a_script_may_name_its_actions(game, tmp_path):
    trace = tmp_path / "trace"
    assert "wav" in refusal("lab", game, "--exec", "input wav 1", "--trace", trace)
    assert not trace.exists()

    succeeds("lab", game, "--ticks", 4, "--exec", "input wave 1", "--trace", trace)

    assert "Keeper" in [each["name"] for each in read_trace(trace)[-1]["entities"]]


@pytest.mark.parametrize("command", ["lab", "play"])
def test_a_mistake_in_the_rules_is_one_line_with_its_place(command, game):
    line = edit(game / "rules.py", "door.blocked = True", "door.blocked = maybe")

    assert f"rules.py:{line}: NameError" in refusal(command, game)


async def test_watch_takes_up_rules_maps_and_art_and_outlives_a_mistake(game):
    async def reloaded():
        await said(play, "reloaded my game", stream=play.stderr)
        return join(url)

    def images(bot):
        return {image.sha256 for image in bot.replica.manifest.images}

    async with started("play", game, "--watch", "--browser", "--headless") as play:
        url = (await said(play, r"http://\S+"))[0]

        edit(game / "rules.py", "Gather the gold.", "Get rich.")
        async with await reloaded() as bot:
            assert bot.hud["Goal"].startswith("Get rich.")
            art, start = images(bot), bot.hero.tile

            line = edit(game / "rules.py", 'Figure.sheet("key.png")', 'Figure.sheet("key.png"')
            await said(play, rf"rules.py:{line}: SyntaxError", stream=play.stderr)
            async for _ in bot.ticks():
                if any(text.startswith(f"rules.py:{line}: SyntaxError") for text in texts(bot)):
                    break

        edit(game / "rules.py", 'Figure.sheet("key.png"', 'Figure.sheet("key.png")')
        await said(play, "reloaded", stream=play.stderr)
        with Image.open(game / "hero.png") as sheet:
            flipped = ImageOps.flip(sheet)
        await asyncio.to_thread(flipped.save, game / "hero.png")
        async with await reloaded() as bot:
            assert images(bot) != art

        tiled = json.loads((game / "map.tmj").read_text())
        objects = [each for layer in tiled["layers"] for each in layer.get("objects", ())]
        next(each for each in objects if "start" in each.values())["x"] += tiled["tilewidth"]
        (game / "map.tmj").write_text(json.dumps(tiled))
        async with await reloaded() as bot:
            assert bot.hero.tile.x == start.x + 1


def test_play_keeps_a_hero_only_when_a_script_names_a_store_and_a_profile(game, tmp_path):
    def walk(*flags):
        files = ["--trace", tmp_path / "trace", "--screenshot", tmp_path / "last.png"]
        succeeds("play", game, "--headless", "--seconds", 1, "--size", "160x160", *files, *flags)
        return next(
            each["tile"] for each in read_trace(tmp_path / "trace")[0]["entities"] if each["hero"]
        )

    keeping = ["--store", tmp_path / "world.db", "--profile", tmp_path / "me.json"]
    start = walk("--exec", "input down 2", *keeping)

    assert walk("--exec", "input off", *keeping)[1] > start[1]
    assert walk("--exec", "input off") == start

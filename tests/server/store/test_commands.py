"""`serve --store` and `--workers`, as real processes."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.server.store.coins import walk_on, write_game
from tests.server.store.hosts import login
from tests.server.store.processes import Regular, play, until
from tests.support.command import refusal
from tests.support.postgres import free_port, query

MANUAL = Path(__file__).parents[3] / "docs/scaling.md"


async def test_by_default_a_game_keeps_its_world_though_it_is_killed_and_moved(
    game, serve, data_folder
):
    first = await serve(game)
    assert "another server is using this game's saves" in refusal("serve", game, "--port", 0)
    [file] = data_folder.rglob("*.sqlite")
    async with login(first.url, "ann") as ann:
        ann.press("bank")
        await play(ann, lambda: ("1",) in query(file, "SELECT value FROM tileglide_world_data"))
        first.kill()
    moved = await serve(game.rename(game.with_name("renamed")))
    async with login(moved.url, "ann") as ann:
        assert ann.inventory == {"coin": 99}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--workers 2", "needs --store postgresql://"),
        ("--workers 2 --store none", "needs --store postgresql://"),
        ("--workers 2 --store world.sqlite", "a SQLite file serves one"),
        ("--workers 0", "expected 1 to 64"),
        ("--workers 2 --store postgresql:///x --public-url wss://a.test", "{port} or {worker}"),
        ("--workers 2 --store postgresql:///x --port 65535", "would pass port 65535"),
        ("--store redis://127.0.0.1", "a file's path or a postgresql:// URL"),
        ("--store .", "it is a folder"),
    ],
)
def test_a_store_that_cannot_serve_is_refused_in_one_line(words, cause):
    assert cause in refusal("serve", "ring", *words.split())


def test_a_server_with_no_store_does_not_load_sqlalchemy():
    code = "import sys, tileglide_tools.cli; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


async def test_workers_behind_the_manuals_nginx_are_one_world_and_are_restarted(
    shared, serve, nginx, tmp_path
):
    game = write_game(tmp_path / "game", settings="region_capacity = 1")
    front = free_port()
    public = f"ws://127.0.0.1:{front}"
    words = "--workers", 2, "--store", shared, "--public-url", public + "/{worker}/"
    server = await serve(game, *words, "--trust-proxy", "127.0.0.1")
    backends = iter(
        [url.removeprefix("ws://") for url in (server.url, await server.listening())] * 2
    )

    # The manual's configuration, but for its addresses and its certificate.
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    site = re.sub(r"10\.0\.0\.\d:8765", lambda _: next(backends), site)
    site = re.sub(r"ssl_cert.*", "", site).replace("443 ssl", f"127.0.0.1:{front}")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    settings = f"pid nginx.pid; events {{}} http {{ access_log off; {folders} {site} }}"
    (tmp_path / "nginx.conf").write_text(f"daemon off; master_process off; {settings}")
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors.txt"])

    seen = {}

    def act(bot):
        walk_on(bot)
        seen[int(bot.hud["process"])] = bot.url

    bots = [Regular(name, public, act) for name in ("ann", "bob", "cy")]
    playing = [asyncio.create_task(bot.run()) for bot in bots]
    try:
        await until(lambda: {f"{public}/1/", f"{public}/2/"} <= set(seen.values()))
        psutil.Process(next(iter(seen))).kill()
        await until(lambda: len(seen) == 3)
    finally:
        for task in playing:
            task.cancel()
        await asyncio.wait(playing)
        proxy.terminate()
        proxy.wait()
    assert await server.stop() == 0
    assert not any(map(psutil.pid_exists, seen))
    # The lease of the worker that was killed may not have run out yet.
    assert len(query(shared, "SELECT * FROM tileglide_processes")) <= 1


async def test_each_workers_on_start_sees_what_the_others_changed(game, shared, serve):
    rules, first_line = game / "rules.py", 'self.world.saved.setdefault("bank", 0)'
    counting = 'self.world.saved["bank"] = self.world.saved.get("bank", 0) + 1; time.sleep(0.5)'
    rules.write_text(rules.read_text().replace(first_line, counting))
    server = await serve(game, "--workers", 2, "--store", shared)
    assert await server.stop() == 0
    assert ("2",) in query(shared, "SELECT value FROM tileglide_world_data")

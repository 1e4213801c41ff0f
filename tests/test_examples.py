"""The manual's examples run.

A Python block in README.md or docs/ is run, in an empty folder, after the blocks above it on its
page. It may use `await`, a server that it starts is stopped again, and its `test_` functions are
called. A block whose lines all stand in one example or bundled game is a quotation, and that file
is run instead.
"""

import ast
import asyncio
import inspect
import random
import re
import runpy
import subprocess
import sys
import textwrap
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest

from tests.support.worlds import lawn, patrol, world
from tileglide_client.bot import join
from tileglide_server import Host, HostOptions, Server, rules
from tileglide_server.games import write_template

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLES = sorted((DOCS / "examples").rglob("*.py"))
QUOTABLE = [*EXAMPLES, *(ROOT / "server/tileglide_server/games").rglob("*.py")]
# These need a server, which their own tests below give them.
CLIENTS = {"hunter.py"}
# What a page's fragments leave to the reader's own program.
GIVEN = {
    "README.md": lambda: {"tick": 0, "arrived_us": 0, "now_us": 0, "draw": print},
    "admin.md": lambda: given_a_game(),
    "hosting.md": lambda: {
        "Host": Host,
        "HostOptions": HostOptions,
        "server": Server(world(lawn(5))),
    },
    "maps.md": lambda: given_a_map(),
    "saves.md": lambda: given_a_game(),
    "scaling.md": lambda: given_a_game(),
}


def given_a_map():
    cells = '<layer name="Walls" width="2" height="1"><data encoding="csv">0,1</data></layer>'
    floor = cells.replace("Walls", "Floor").replace("0,1", "1,1")
    size = 'tilewidth="16" tileheight="16"'
    image = '<image source="t.png" width="16" height="16"/>'
    tileset = f'<tileset firstgid="1" name="t" {size} tilecount="1" columns="1">{image}</tileset>'
    text = (
        f'<map orientation="orthogonal" width="2" height="1" {size}>{tileset}{floor}{cells}</map>'
    )
    Path("my-map.tmx").write_text(text)
    return {}


def given_a_game():
    write_template(Path("my_game"))
    return {"Any": Any} | {name: getattr(rules, name) for name in rules.__all__}


def example(name, run_name=None):
    return runpy.run_path(str(DOCS / "examples" / name), run_name=run_name)


def blocks(page):
    """Each Python block, after blank lines that give it its line numbers on the page."""
    text = page.read_text("utf-8")
    for found in re.finditer(r"^ *```python\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE):
        yield "\n" * text.count("\n", 0, found.start(1)) + textwrap.dedent(found[1])


def lines(code):
    return {line.strip() for line in code.splitlines()} - {"", "..."}


def is_quotation(block):
    return any(lines(block) <= lines(path.read_text("utf-8")) for path in QUOTABLE)


@pytest.fixture
def sandbox(monkeypatch, tmp_path):
    """An empty folder, sleeps that take no time, and servers that soon stop, on a free port."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example"])
    random.seed(1)
    init, wait_closed = Host.__init__, Host.wait_closed

    def on_a_free_port(host, server, options=None, *rest, **more):
        init(host, server, replace(options or HostOptions(), port=0), *rest, **more)

    async def close_instead(host):
        with monkeypatch.context() as patch:
            patch.setattr(Host, "wait_closed", wait_closed)
            await host.close()

    monkeypatch.setattr(Host, "__init__", on_a_free_port)
    monkeypatch.setattr(Host, "wait_closed", close_instead)
    slept_ns, monotonic_ns = [], time.monotonic_ns
    monkeypatch.setattr(time, "sleep", lambda seconds: slept_ns.append(round(seconds * 1e9)))
    monkeypatch.setattr(time, "monotonic_ns", lambda: monotonic_ns() + sum(slept_ns))


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p))], ids=lambda page: page.name)
def test_every_python_block_of_the_manual_runs(page):
    names = {"__name__": "__main__", **GIVEN.get(page.name, dict)()}
    for block in blocks(page):
        if is_quotation(block):
            continue
        code = compile(block, str(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(started := eval(code, names)):
            asyncio.run(started)
        for name in [name for name in names if name.startswith("test_")]:
            names.pop(name)()


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize(
    "path",
    [path for path in EXAMPLES if path.name not in CLIENTS],
    ids=lambda path: str(path.relative_to(DOCS / "examples")),
)
def test_every_example_runs(path, monkeypatch):
    monkeypatch.syspath_prepend(path.parent)
    runpy.run_path(str(path), run_name="__main__")


def test_the_top_down_example_glides_and_its_cat_leaves(monkeypatch, capsys):
    clock_ns = [0]
    monkeypatch.setattr(time, "monotonic_ns", lambda: clock_ns[0])
    monkeypatch.setattr(time, "sleep", lambda s: clock_ns.append(clock_ns.pop() + round(s * 1e9)))
    random.seed(1)

    example("top_down.py", "__main__")

    rows = re.findall(r"\|(.*?)\|", capsys.readouterr().out)
    columns = [row.index("@") for row in rows if "@" in row]
    assert max(columns) - min(columns) > 55
    assert sum(abs(b - a) > 1 for a, b in pairwise(columns)) <= 6  # as it passes behind the cat
    assert ("c" in rows[60], "c" in rows[-1]) == (True, False)


def test_the_library_needs_no_third_party_package():
    code = (
        "import sys; before = set(sys.modules);"
        "import tileglide_client, tileglide_client.input, tileglide_client.prediction;"
        "new = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(*sorted(new - set(sys.stdlib_module_names)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)

    assert done.stdout.split() == ["tileglide_client", "tileglide_protocol"]


async def test_the_hunter_fells_a_goblin(capsys):
    plan = world(lawn(15), spawns=[patrol("goblin", (13, 7))])
    async with Host(Server(plan, tick_duration_us=20_000), HostOptions(port=0)) as host:
        await asyncio.wait_for(example("hunter.py")["hunt"](host.url), 60)

    assert capsys.readouterr().out == "felled a goblin at 13, 7\n"


async def test_the_imp_is_in_the_village():
    server = example("imp.py")["server"]

    async with Host(server, HostOptions(port=0)) as host, join(host.url) as bot:
        async for replica in bot.ticks():
            imps = [each for each in replica.entities.values() if each.look.name == "Imp"]
            if imps or replica.tick > 100:
                break

    assert [replica.figure_of(imp) for imp in imps] == ["goblin"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_manual_leads_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []

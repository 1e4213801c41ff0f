"""The manual's examples run, and the manual quotes them as they are."""

import asyncio
import re
import runpy
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.worlds import lawn, patrol, world
from tileglide_client.bot import join
from tileglide_server import Host, HostOptions, Server

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def example(name, run_name=None):
    return runpy.run_path(str(DOCS / "examples" / name), run_name=run_name)


def test_the_top_down_example_glides(monkeypatch, capsys):
    clock_ns = [0]
    monkeypatch.setattr(time, "monotonic_ns", lambda: clock_ns[0])
    monkeypatch.setattr(time, "sleep", lambda s: clock_ns.append(clock_ns.pop() + round(s * 1e9)))
    monkeypatch.setattr("random.randrange", lambda _: 20_000)

    example("top_down.py", "__main__")

    xs = [float(x) for x in re.findall(r"x = +(\S+)", capsys.readouterr().out)]
    assert min(xs) < 0.2
    assert max(abs(b - a) for a, b in pairwise(xs)) == pytest.approx(8 / 60, abs=0.02)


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


def test_the_library_page_quotes_its_examples_or_runs():
    sources = "".join(path.read_text("utf-8") for path in (DOCS / "examples").glob("*.py"))
    lines = {line.strip() for line in sources.splitlines()}
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "library.md").read_text("utf-8"), re.DOTALL)

    assert len(blocks) >= 4
    for block in blocks:
        if "assert " in block:
            exec(block, {})
        else:
            assert {line.strip() for line in block.splitlines()} <= lines


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_manual_leads_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []

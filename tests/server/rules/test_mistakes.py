import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import tileglide_server
from tileglide_server import GameError, Server, load_game
from tileglide_server.games import write_template
from tileglide_server.rules import Rules
from tileglide_server.testing import Playtest

HEAD = "from tileglide_server.rules import *\nclass Game(Rules):\n    map = 'map.tmj'\n"


@pytest.fixture
def game(tmp_path, draw_map):
    """Writes a game whose own text starts on line 4."""

    def game(text):
        draw_map(tmp_path / "map.tmj", "@.c..")
        (tmp_path / "rules.py").write_text(HEAD + text)
        return tmp_path

    return game


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("    def on_start(self:\n", r"rules.py:4: SyntaxError"),
        ("    hero = Figure.sheet('no.png')\n", r"rules.py:4: FileNotFoundError: there is no file"),
        ("    hero = 3\n", r"rules.py:2: TypeError: the figure is 3"),
        ("    async def on_join(self, hero): ...\n", r"rules.py:2: TypeError: on_join is async"),
        ("    @placed\n    def c(self, spot): ...\n", r"rules.py:4: TypeError: @placed needs"),
        ("import sys; sys.exit()\n", r"rules.py:4: SystemExit"),
        ("class Other(Rules): ...\n", r"one subclass of Rules, and has Game and Other"),
        ("    map = 'town.tmj'\n", r"rules.py: its map 'town.tmj' is not in"),
        ("    def on_start(self):\n        self.world.spawn('x', (0, 0))\n", r"rules.py:5: ValueE"),
        ("    def on_start(self, world): ...\n", r"rules.py:2: .*on_start.* must take \(self\)"),
        ("    @action(key='e')\n    def zap(self): ...\n", r"rules.py:4: .* take \(self, hero\)"),
        ("    def __init__(self):\n        self.worl.tick\n", r"rules.py:5: AttributeError"),
        (
            "    @placed('c')\n    def c(self, spot):\n        spot.properties['worth']\n",
            r"rules.py:6: KeyError: 'worth' \(for map.tmj.* object 2",
        ),
        (
            "    @staticmethod\n    def read_object(source):\n        1 / 0\n",
            r"rules.py:6: ZeroDivisionError",
        ),
    ],
)
def test_a_game_that_cannot_start_is_refused_with_its_file_and_line(game, text, message):
    with pytest.raises(GameError, match=message):
        Server(load_game(game(text)))


FAULTY = """\
    def on_start(self):
        self.ticks = 0
        self.world.every(Ticks(1), self.fail)
        self.world.every(Ticks(1), self.count)
    def fail(self):
        raise OSError("no luck")
    def count(self):
        self.ticks += 1
"""


def test_an_exception_in_a_hook_fails_a_test_at_once(game):
    table = Playtest(game(FAULTY))

    with pytest.raises(OSError, match="no luck"):
        table.step(2)


def test_a_server_logs_it_ever_more_rarely_and_goes_on(game, caplog):
    server = Server(load_game(game(FAULTY)))

    for _ in range(21):
        server.step(0)

    assert server.rules.ticks == 20
    lines = [re.sub(r".*rules\.py", "rules.py", each.getMessage()) for each in caplog.records]
    assert lines == [
        "rules.py:9: OSError: no luck (tick 1)",
        *(f"rules.py:9: OSError: no luck (tick {n}, {n} times so far)" for n in (2, 4, 8, 16)),
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "1 / 0",
        "hero.after(0, divmod, 1, 0)",
        "self.world.after(0, lambda: hero.saved['none'])",
        "self.world.after(0, hero.wander)",
    ],
)
def test_the_log_names_the_hero_that_a_failed_hook_was_for(game, caplog, statement):
    server = Server(load_game(game(f"    def on_join(self, hero):\n        {statement}\n")))

    server.runtime.join("ann")
    server.step(0)
    server.step(0)

    assert [each.getMessage()[-11:] for each in caplog.records] == ["hero 'ann')"]


def test_a_failed_hook_takes_back_its_transaction_with_its_other_changes(game):
    text = """\
    def on_join(self, hero):
        hero.inventory["Gold"] -= 5
        self.world.transaction(self.world.saved.__setitem__, "bank", 5)
        raise OSError
"""
    server = Server(load_game(game(text)))

    server.runtime.join("ann", saved={"inventory": {"Gold": 5}})
    server.step(0)

    world = server.rules.world
    assert (dict(world.heroes[0].inventory), dict(world.saved)) == ({"Gold": 5}, {})


def test_background_work_that_hangs_holds_up_neither_other_work_nor_the_exit(game):
    text = """\
    def on_start(self):
        import threading
        self.done = []
        self.world.background(threading.Event().wait, print)
        self.world.background(lambda: 7, self.done.append)
"""
    code = (
        "import sys; from tileglide_server import Server, load_game\n"
        "server = Server(load_game(sys.argv[1]))\n"
        "while not server.rules.done: server.step(0)\n"
        "print(server.rules.done)"
    )

    done = subprocess.run([sys.executable, "-c", code, game(text)], capture_output=True, timeout=60)

    assert done.stdout.strip() == b"[7]"


def test_a_game_adds_commands_to_the_console(game):
    text = """\
    @command
    def give(self, name, count="1"):
        '''Gives gold.

        More words.'''
        return f"{name} has {int(count)}"
"""
    runtime = Server(load_game(game(text))).runtime

    assert runtime.commands == {"give": "Gives gold."}
    assert runtime.run_command("give", ["ann", "3"]) == "ann has 3"
    assert runtime.run_command("give", []) == "usage: give NAME COUNT"
    assert runtime.run_command("give", ["ann", "x"]) == "give failed: see the log"


def test_the_files_of_the_rules_import_each_other_in_no_circle():
    files = (Path(tileglide_server.__file__).parent / "rules").glob("[a-z]*.py")
    imports = {
        file.stem: re.findall(r"from tileglide_server\.rules\.(\w+)", file.read_text("utf-8"))
        for file in files
    }

    order = list(TopologicalSorter(imports).static_order())

    assert order.index("handles") < order.index("runtime")


def test_each_load_reads_the_files_beside_the_rules_afresh(game):
    folder, titles = game("    from words import title\n"), []
    for title in ("One", "Two"):
        (folder / "words.py").write_text(f"title = {title!r}")
        titles.append(load_game(folder).rules.title)

    assert titles == ["One", "Two"]
    assert {"rules.py", "words.py", "map.tmj"} <= {file.name for file in load_game(folder).files}


def test_a_new_game_is_short_and_its_own_tests_pass(tmp_path):
    write_template(folder := tmp_path / "my game")

    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True)

    assert b"3 passed" in done.stdout
    assert len((folder / "rules.py").read_text().splitlines()) < 100
    with pytest.raises(GameError, match="is there already"):
        write_template(folder)


def test_no_file_of_the_engine_names_anything_of_the_stock_game():
    package = Path(tileglide_server.__file__).parent
    engine = (f for f in package.rglob("*.py") if not {"combat", "games"} & {*f.parent.parts[-2:]})

    assert [f.name for f in engine if re.search("goblin|potion|frost", f.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda world: setattr(world, "light", 0.5), "no attribute 'light'"),
        (lambda world: world.entities(world.heroes[0].figure), "the kind is .* not a text"),
        (lambda world: world.find(3), "the name is 3, not a text"),
    ],
)
def test_a_slip_with_the_world_does_not_pass_in_silence(play, wrong, message):
    table, _ = play(Rules)

    with pytest.raises((AttributeError, TypeError), match=message):
        wrong(table.world)

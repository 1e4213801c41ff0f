"""The browser client's modules under Node, which has no DOM, and the files as they are served."""

import json
import shutil
import subprocess
from functools import cache
from random import Random

import pytest

from tests.support.browser import need
from tests.support.wire_fixtures import FIXTURES, cases
from tileglide_client.input.clock import InputClock
from tileglide_protocol.messages import Echo
from tileglide_server.host.page import page_folder, read_page
from web import make_fixtures, played, runs
from web.chromium import ROOT

RUNS = sorted(path.stem for path in (FIXTURES / "runs").glob("*.json"))


def node(*arguments, given=None):
    need(shutil.which("node"), "Node.js 18 or later")
    result = subprocess.run(
        ["node", *arguments],
        input=json.dumps(given),
        capture_output=True,
        cwd=ROOT,
        encoding="utf-8",
    )
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def evaluated(module, names, body, given=None):
    """What some JavaScript returns, with names from one of the client's modules."""
    source = f"""import {{ {names} }} from "./client/web/{module}.js";
        import {{ readFileSync }} from "node:fs";
        const given = JSON.parse(readFileSync(0, "utf8"));
        console.log(JSON.stringify((() => {{ {body} }})()));"""
    return node("--input-type=module", "--eval", source, given=given)


@cache
def faults():
    return node("tools/web/fixtures.js")


@pytest.mark.parametrize("folder", ["valid", "malformed", "sequences", "limits", "runs"])
def test_the_browser_client_passes_the_fixtures(folder):
    tried = {name: fault for name, fault in faults().items() if name.startswith(folder)}

    assert {name: fault for name, fault in tried.items() if fault} == {}
    assert len(tried) >= {"runs": len(RUNS), "sequences": len(cases("sequences"))}.get(folder, 15)


@pytest.mark.parametrize("name", RUNS)
def test_the_python_client_passes_the_runs(name):
    run = json.loads((FIXTURES / "runs" / f"{name}.json").read_text(encoding="utf-8"))
    play = getattr(runs, name.partition("_")[0])

    drawn = {each["at_us"]: each for each in play(run)}

    for expected in run["expected"]:
        assert drawn[expected["at_us"]] == near(expected)


def near(value):
    if isinstance(value, dict):
        return {key: near(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(near, value))
    return pytest.approx(value, abs=0.001) if isinstance(value, float) else value


@pytest.mark.parametrize("seed", range(2, 5))
def test_both_clients_predict_random_play_alike_on_every_frame(seed):
    run = played.rough(seed, ticks=120)
    run["expected"] = list(runs.prediction(run))

    worst = evaluated("../../tools/web/runs", "worstError", "return worstError(given);", run)

    assert run["expected"][-1]["corrections"] > 0
    assert worst["error"] is not None and worst["error"] <= 0.001, worst["where"]


def test_the_runs_are_those_that_their_generator_makes():
    assert sorted(name for name, _ in make_fixtures.all_runs()) == RUNS


def test_both_clients_steer_their_input_ticks_alike():
    random, clock, events, ticks_us = Random(1), InputClock(125_000, 2**32 - 10**6), [], []
    now_us = 2**32 - 10**6
    for frame in range(1500):
        now_us += random.choice((7000, 16_667, 16_667, 40_000))
        echo = None
        if frame % 6 == 0:
            echo = Echo((now_us - 90_000) % 2**32, random.choice((*range(0, 60_000, 999), 400_000)))
            clock.observe(frame // 6, 125_000, echo, now_us)
        if due := clock.due(now_us):
            clock.steer(now_us)
        events.append([now_us, frame // 6, echo and echo._asdict()])
        ticks_us += due

    body = """const clock = new InputClock(125000, 2 ** 32 - 1e6);
        return given.flatMap(([nowUs, tick, echo]) => {
            if (echo) clock.observe(tick, 125000, echo, nowUs);
            const due = clock.due(nowUs);
            if (due.length) clock.steer(nowUs);
            return due; });"""
    assert evaluated("input/clock", "InputClock", body, events) == ticks_us


def commands(*steps):
    """Each step is a frame's time, or a key's time, name and flags. Ticks fall on each 100 ms."""
    body = """const controls = new Controls();
        controls.clock = { nextUs: 1e5, steer() {}, skipTo(nowUs) { this.nextUs = nowUs + 1e5; },
            due(nowUs) { const due = [];
                for (; this.nextUs <= nowUs; this.nextUs += 1e5) due.push(this.nextUs);
                return due; } };
        return given
            .flatMap((ms) => ms.length ?
                controls.hold(ms[0] * 1e3, ms[1], ms[2]) ?? [] : controls.poll(ms * 1e3))
            .map(({ held, pressed, released }) => [held, pressed, released]);"""
    return evaluated("input/controls", "Controls", body, steps)


def test_taps_within_one_slow_frame_go_to_the_ticks_that_they_happened_in():
    taps = [10, "a", 4], [20, "a", 0], [210, "a", 4], [220, "a", 0], [310, "a", 4]

    assert commands(*taps, 320, 400) == [[0, 4, 4], [0, 0, 0], [0, 4, 4], [4, 4, 0]]


def test_a_flag_is_down_while_either_of_its_keys_is():
    keys = [10, "a", 4], [20, "left", 4], [110, "a", 0], [210, "left", 0]

    assert commands(*keys, 300) == [[4, 4, 0], [4, 0, 0], [0, 0, 4]]


def test_a_freeze_lets_go_of_the_keys_and_sends_no_missed_ticks():
    assert commands([10, "a", 4], 100, 5000, 5100) == [[4, 4, 0], [0, 0, 4]]


def test_a_stick_that_wavers_at_an_edge_keeps_its_direction():
    body = "let flags = 0; return given.map(([x, y]) => (flags = flagsOfStick(x, y, flags)));"
    sticks = (0.35, 0), (0.45, 0), (0.35, 0), (0.9, 0.42), (0.7, 0.7), (0.9, 0.35), (0.1, 0.1)

    assert evaluated("input/sticks", "flagsOfStick", body, sticks) == [0, 8, 8, 8, 10, 10, 0]


def test_text_is_cleaned_and_cut_between_characters():
    written = evaluated("wire/fields", "writeText", "return writeText(given, 6);", "a\u202e\nb李龙")

    assert bytes(written) == b"\x05" + "ab李".encode()


def test_the_page_is_served_without_comments():
    files = read_page(page_folder())
    served = files["/web/game.js"].content.splitlines()
    written = (page_folder() / "game.js").read_bytes().splitlines()

    code = [line.strip() for line in written if not line.strip().startswith((b"/", b"*"))]
    assert list(filter(None, served)) == list(filter(None, code))
    assert b"@param" not in b"".join(served)


def test_what_is_downloaded_before_play_is_small():
    files = read_page(page_folder())
    fetched = (
        "/",
        *(f"/web/app/{each}" for each in ("style.css", "boot.js", "socket.js", "main.js")),
    )

    assert sum(len(files[each].gzipped) for each in fetched) < 100_000  # 110 kB with headers

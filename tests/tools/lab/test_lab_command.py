import json
import subprocess
import sys

import pytest

from tests.support.command import read_trace, refusal, succeeds, tileglide
from tileglide_server import load_world
from tileglide_tools.lab import SCENES, Simulation
from tileglide_tools.link import load_net
from tileglide_tools.recording import Recorder
from tileglide_tools.recording.entries import Settings


@pytest.fixture
def trace(tmp_path):
    def run(*words):
        succeeds("lab", *words, "--trace", tmp_path / "trace.jsonl")
        return read_trace(tmp_path / "trace.jsonl")

    return run


@pytest.fixture
def state(tmp_path):
    def run(*words):
        succeeds("lab", *words, "--dump-state", tmp_path / "state.json")
        return json.loads((tmp_path / "state.json").read_text())

    return run


def runner(line):
    (found,) = (entity for entity in line["entities"] if entity["name"] == "runner")
    return found


def test_the_list_names_the_scenes():
    names = [line.split()[0] for line in succeeds("lab", "--list").splitlines()]

    assert {"ring", "field", "village", "crossing", "volley", "tower", "seam"} <= set(names)


def test_a_run_ends_with_a_table():
    table = succeeds("lab", "ring", "--ticks", 60)

    for row in ("delay", "hitches", "holds", "snaps", "bytes a second"):
        assert f"\n{row}  " in f"\n{table}"


@pytest.mark.parametrize("script", ["input right 8", "input seq 12:down+run:4"])
def test_a_scripted_hero_is_in_the_same_place_and_pose_at_any_frame_rate(trace, script):
    def poses(fps):
        lines = trace("field", "--ticks", 24, "--fps", fps, "--exec", script)[:: fps // 30]
        return [(line["camera"], line["entities"][0]["frame"]) for line in lines]

    assert poses(30) == poses(60) == poses(120) == poses(240)


def test_a_disconnection_and_a_reconnection_are_listed_as_snaps():
    simulation = SCENES["ring"].stage(net=load_net("clean"))
    list(simulation.frames(20))

    simulation.cut()

    reasons = [snap.reason for frame in simulation.frames(30) for snap in frame.snaps]
    assert reasons == ["disconnect", "new_map"]


def test_the_wait_after_a_hard_cut_is_no_hitch():
    table = succeeds("lab", "village")

    assert "1 new_map" in table
    assert "0.00% of frames" in table


def test_frames_and_ticks_count_from_zero_and_stop_at_the_last_ticks_instant(trace):
    lines = trace("ring", "--ticks", 4, "--fixed-dt", 100)

    assert [line["t_ms"] for line in lines] == [0, 100, 200, 300, 400, 500]
    assert [line["tick"] for line in lines] == [0, 0, 1, 2, 3, 4]


def test_after_tick_k_the_runner_is_k_tiles_along(trace):
    lines = trace("ring", "--ticks", 10, "--fixed-timestep", 0)

    assert [line["tick"] for line in lines] == list(range(11))
    assert [runner(lines[k])["tile"] for k in (0, 1, 8, 10)] == [
        [4, 4, 0],
        [5, 4, 0],
        [12, 4, 0],
        [12, 6, 0],
    ]
    assert lines[0]["camera"] == [8, 8]


def test_a_frame_before_the_first_map_has_a_line_and_the_link_is_not_drained(trace):
    lines = trace("ring", "--ticks", 4, "--fixed-dt", 125, "--net", "latency=200")

    assert [line["tick"] for line in lines] == [None, None, 0, 1, 2]
    assert lines[0]["entities"] == []


def test_the_same_seed_gives_the_same_trace_in_any_process(tmp_path):
    def run(seed, hash_seed):
        path = tmp_path / "trace.jsonl"
        words = ["village", "--ticks", "40", "--net", "jitter-150", "--seed", seed, "--trace", path]
        code = "import sys; from tileglide_tools.cli import main; main(sys.argv[1:])"
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONHASHSEED", hash_seed)
            subprocess.run([sys.executable, "-c", code, "lab", *words], check=True)
        return path.read_bytes()

    assert run("1", hash_seed="1") == run("1", hash_seed="2") != run("2", hash_seed="1")


def test_the_lab_loads_no_pygame_unless_it_must_draw():
    code = (
        "import atexit, sys; from tileglide_tools.cli import main;"
        "atexit.register(lambda: print('pygame' in sys.modules)); main(['lab', '--ticks', '2'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)

    assert done.stdout.splitlines()[-1] == "False"


def test_the_state_counts_steps_and_shots(state):
    dump = state("field", "--ticks", 30, "--exec", "input right+run 12; input throw 9")

    assert dump["tick"] == 30
    assert dump["hero"]["tile"] == [140, 116, 0]
    assert (dump["hero"]["steps"], dump["hero"]["shots"]) == (12, 3)


def test_a_script_takes_the_place_of_a_scenes_own(state):
    assert state("seam", "--ticks", 20, "--exec", "")["hero"]["steps"] == 0
    assert state("seam", "--ticks", 20)["hero"]["steps"] > 0


def test_input_trace_logs_each_tick():
    out = succeeds("lab", "field", "--ticks", 3, "--exec", "input trace 1; input right+run")

    assert "input tick 1: mask 0x18" in out
    assert "input tick 2: mask 0x00, tile (129, 127, 0), clip walk" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rign"], "the scenes are ring, field"),
        (["gone.tmx"], "gone.tmx"),
        (["--net", "jitter-51"], "jitter-50"),
        (["--ticks", "-1"], "--ticks"),
        (["--fps", "fast"], "--fps"),
        (["--fixed-dt", "0"], "--fixed-dt"),
        (["--fixed-dt", "nan"], "--fixed-dt"),
        (["--fixed-timestep", "0.2"], "1 to 2000 ms"),
        (["--fixed-timestep", "0", "--fixed-dt", "5000"], "1 to 2000 ms"),
        (["--max-allowance", "1001"], "--max-allowance"),
        (["--input-mode", "quick"], "agile"),
        (["--exec", "input rihgt"], "'rihgt'"),
        (["--name", "a\x1b[2J"], "control characters"),
        (["--size", "big"], "WxH"),
        (["--video", "clip.avi"], ".mp4, .gif"),
        (["--side-by-side"], "needs --video"),
        (["--screenshot", "nowhere/shot.png"], "no folder nowhere"),
        (["--record", "kept.jsonl"], "also --trace"),
        (["--record", "."], "a folder"),
        (["--speed", "2"], "--speed"),
    ],
)
def test_bad_input_is_one_line_and_touches_no_file(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (kept := tmp_path / "kept.jsonl").write_text("kept")

    assert cause in refusal("lab", *words, "--trace", "kept.jsonl")
    assert kept.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [kept]


def test_an_output_cannot_overwrite_the_file_of_delays(tmp_path):
    (delays := tmp_path / "mine.delays").write_text("20\n")

    assert "an input" in refusal("lab", "--net", delays, "--trace", delays)


def record_a_visit(path, arrive):
    """As `join --record` would, of a hero whom `arrive` has changed. It then takes two steps."""
    simulation = Simulation(load_world("field"))
    with path.open("wb") as file:
        game = simulation.game
        game.observers.append(Recorder(file, Settings(game.options), simulation.assets))
        simulation.log_in()
        arrive(hero := simulation.server.rules.world.heroes[0])
        game.run_script("input seq 4:right:4")
        list(simulation.frames(16))
    return list(hero.tile)


@pytest.mark.parametrize(
    ("arrive", "warning"),
    [
        (lambda hero: None, ""),
        (lambda hero: hero.teleport((30, 40)), "the hero starts at (30, 40)"),
        (lambda hero: setattr(hero, "health", 40), "began with other health"),
    ],
    ids=["new", "elsewhere", "hurt"],
)
def test_recorded_input_starts_as_its_player_did_or_says_what_differs(arrive, warning, tmp_path):
    end = record_a_visit(tmp_path / "run.tgr", arrive)

    outcome = tileglide(
        "lab", "field", "--input-from", tmp_path / "run.tgr", "--dump-state", tmp_path / "state"
    )

    assert json.loads((tmp_path / "state").read_text())["hero"]["tile"] == end
    assert warning in outcome.err if warning else not outcome.err


def test_recorded_input_is_refused_on_a_map_that_it_was_not_made_on(tmp_path):
    record_a_visit(tmp_path / "run.tgr", lambda hero: None)

    outcome = tileglide("lab", "ring", "--input-from", tmp_path / "run.tgr")

    assert outcome.status == 2
    assert "starts on the map 'field'" in outcome.err

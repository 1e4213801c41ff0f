import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.command import read_trace, refusal, succeeds, tileglide
from tests.support.worlds import lawn, world
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_tools.lab import Simulation
from tileglide_tools.outputs import OutputOptions, open_outputs
from tileglide_tools.recording import Recording, RecordingError, Replay, entries

SCRIPT = "input seq 2:right+run:5/9:throw:5; input fseq 100:up:1; key i 1 130; click 130 126"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    outputs = {"record": "run.tgr", "trace": "trace", "dump-state": "state", "screenshot": "s.png"}
    files = [f"--{flag}={folder / name}" for flag, name in outputs.items()]
    settings = ["--net", "jitter-150", "--seed", 3, "--ticks", 40, "--predict", "--size", "320x200"]
    succeeds("lab", "field", "--exec", SCRIPT, *settings, *files)
    return folder


@pytest.mark.parametrize("fps", [[], ["--fps", 60]])
def test_at_the_original_frame_times_a_replay_gives_the_same_trace(run, fps, tmp_path):
    succeeds("replay", run / "run.tgr", *fps, "--trace", tmp_path / "trace")

    assert (tmp_path / "trace").read_bytes() == (run / "trace").read_bytes()


def test_a_replay_runs_at_any_frame_rate(run, tmp_path):
    succeeds("replay", run / "run.tgr", "--fps", 200, "--trace", tmp_path / "trace")

    lines = read_trace(tmp_path / "trace")
    assert [line["t_ms"] for line in lines] == list(range(0, 5001, 5))
    assert lines[-1]["camera"] == read_trace(run / "trace")[-1]["camera"]


def test_a_recording_brings_its_own_images(run, tmp_path):
    succeeds("replay", run / "run.tgr", "--size", "320x200", "--screenshot", tmp_path / "s.png")

    assert (tmp_path / "s.png").read_bytes() == (run / "s.png").read_bytes()


def test_its_input_run_again_in_the_lab_gives_the_same_final_state(run, tmp_path):
    succeeds("lab", "--input-from", run / "run.tgr", "--dump-state", tmp_path / "state")

    again = json.loads((tmp_path / "state").read_text())
    assert again == json.loads((run / "state").read_text())
    assert again["hero"]["steps"] > 5
    assert again["hero"]["shots"] == 2


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["cut", "zeros"])
def test_a_recording_cut_off_by_a_crash_plays_up_to_the_cut(run, tail, tmp_path):
    (tmp_path / "cut.tgr").write_bytes((run / "run.tgr").read_bytes()[:-1000] + tail)

    outcome = tileglide("replay", tmp_path / "cut.tgr", "--trace", tmp_path / "trace")

    lines, whole = read_trace(tmp_path / "trace"), read_trace(run / "trace")
    assert outcome.status == 0
    assert "cut off" in outcome.err
    assert 200 < len(lines) < len(whole)
    assert lines == whole[: len(lines)]


def test_damage_in_the_middle_is_named_before_anything_is_written(run, tmp_path):
    data = bytearray((run / "run.tgr").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "bad.tgr").write_bytes(data)

    assert "damaged at byte" in refusal("replay", tmp_path / "bad.tgr", "--trace", tmp_path / "t")
    assert not (tmp_path / "t").exists()


def test_a_damaged_length_is_not_taken_for_a_cut(run, tmp_path):
    data = bytearray((run / "run.tgr").read_bytes())
    data[data.index(entries.encode_entry(entries.FrameRun(1_000_000))) + 1] ^= 0x10
    (tmp_path / "bad.tgr").write_bytes(data)

    assert "damaged at byte" in refusal("replay", tmp_path / "bad.tgr")


def test_at_another_frame_rate_prediction_is_off_and_the_replay_says_so(run):
    outcome = tileglide("replay", run / "run.tgr", "--fps", 20)

    assert "prediction is off" in outcome.err
    assert "corrections" not in outcome.out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a tileglide recording"),
        (b'{"t_ms": 0}\n', "not a tileglide recording"),
        (entries.SIGNATURE + b"\0\3", "version 3, and this tileglide reads versions up to 2"),
        (entries.SIGNATURE + b"\0\1", "before its first frame"),
        (entries.SIGNATURE + b"\0\1" + b"\x7f\xff\xff\xff\x80" + bytes(7), "claims 2147483647"),
    ],
)
def test_a_file_that_is_no_recording_gets_one_message(content, cause, tmp_path):
    (tmp_path / "file").write_bytes(content)

    assert cause in refusal("replay", tmp_path / "file")


def test_a_replay_cannot_overwrite_its_recording(run):
    assert "an input" in refusal("replay", run / "run.tgr", "--trace", run / "run.tgr")


@pytest.fixture(scope="module")
def reconnecting(tmp_path_factory):
    path = tmp_path_factory.mktemp("reconnecting") / "run.tgr"
    simulation = Simulation(world(lawn(9)), frame_us=50_000)
    simulation.game.run_script("input right 6")
    with open_outputs(OutputOptions(record=path), simulation.game, Assets()):
        frames = list(simulation.frames(4))
        simulation.cut()
        frames += simulation.frames(10)
    return path, frames, simulation.game.connection.welcome.token


def test_a_replay_follows_a_reconnection(reconnecting):
    path, frames, _ = reconnecting

    replayed = Replay(Recording(path), Game(GameOptions())).frames()

    assert [frame.actors for _, frame in replayed] == [frame.actors for frame in frames]


def test_a_recording_does_not_hold_the_heros_token(reconnecting):
    path, _, token = reconnecting

    assert token not in path.read_bytes()


@given(st.data())
def test_a_cut_at_any_byte_plays_or_is_refused(reconnecting, data):
    whole = reconnecting[0].read_bytes()
    cut = reconnecting[0].with_name("cut.tgr")
    cut.write_bytes(whole[: data.draw(st.integers(0, len(whole)))])

    try:
        recording = Recording(cut)
    except RecordingError as error:
        assert "first frame" in str(error) or "not a tileglide recording" in str(error)
    else:
        times = [time_us for time_us, _ in Replay(recording, Game(GameOptions())).frames()]
        assert times == list(range(0, recording.last_us + 1, 50_000))

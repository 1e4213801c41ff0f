import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.inn import inn
from tests.support.timing import lab, steps_after
from tileglide_client.input import ScriptError
from tileglide_client.input.script import (
    MAX_SCRIPT_CHARACTERS,
    Answer,
    Hold,
    KeyHold,
    Saying,
    TileClick,
    Tracing,
    parse_script,
)
from tileglide_tools.outputs import OutputOptions, open_outputs
from tileglide_tools.recording import Recording
from tileglide_tools.recording.replay import recorded_hands


@pytest.mark.parametrize(
    ("script", "instructions"),
    [
        (" ;; \n", []),
        ("input right", [Hold(0x08, 0, 1)]),
        ("INPUT Right+run,throw 40", [Hold(0x38, 0, 40)]),
        ("input 0x81+down 2", [Hold(0x83, 0, 2)]),
        ("input seq 0:up:2/1:cast:8", [Hold(0x01, 0, 2), Hold(0x40, 1, 8)]),
        ("input fseq 3:action:1", [Hold(0x80, 3, 1, in_frames=True)]),
        ("key esc;key down 2 5", [KeyHold("escape", 0, 1), KeyHold("down", 5, 2)]),
        ("say  Hi,  you ; choose 2", [Saying("Hi,  you"), Answer(2)]),
        ("click 3 -4\ninput trace 1", [TileClick(3, -4), Tracing(True)]),
    ],
)
def test_a_script_is_read(script, instructions):
    assert parse_script(script) == instructions


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("jump", "column 1: found 'jump', expected one of input, key, click"),
        ("input up; input right+rnu", "column 23: found 'rnu', expected one of seq, .* up, down"),
        ("input", "column 6: found nothing"),
        ("input up 0", "column 10: found '0', expected the ticks .* from 1 to 1000000"),
        ("input up ٣", "column 10: found '٣'"),
        ("input up 1 2", "column 12: found '2', expected ';' or the end"),
        ("input 0x100", "column 7: found '0x100', .* 0x00 to 0xff"),
        ("input seq 0:up:1/4:up", "column 18: found '4:up', expected START:FLAGS:DURATION"),
        ("input seq -1:up:1", "column 11: found '-1', expected the start"),
        ("input trace 2", "column 13: found '2', .* from 0 to 1"),
        ("key f13", "column 5: found 'f13', expected a key's name"),
        ("say", "column 4: found nothing, expected a line"),
        ("say " + "é" * 128, "column 5: .* up to 255 bytes"),
        ("choose 257", "column 8: found '257', .* from 0 to 256"),
        ("pick", "column 5: found nothing, expected a line"),
        ("click 3", "column 8: found nothing, expected Y"),
        (";" * (MAX_SCRIPT_CHARACTERS + 1), "more than 65536 characters"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_a_mistake_names_the_word_its_place_and_the_choices(script, message):
    with pytest.raises(ScriptError, match=message):
        parse_script(script)


def test_nothing_of_a_script_with_a_mistake_runs():
    simulation = lab()
    steps_after(simulation, 1)
    with pytest.raises(ScriptError):
        simulation.game.run_script("input right 4; input rihgt 4")

    assert steps_after(simulation, 4) == 0


ERRAND = "input wave 3; say good evening; click 13 10; choose 2; choose 2"


def test_a_script_presses_a_games_action_says_a_line_and_answers_each_dialogue():
    simulation = lab(ERRAND, plan=inn(), net="50-150", frame_us=50_000)
    steps_after(simulation, 32)

    assert sorted(simulation.server.rules.noted, key=str) == [3, "ale", "good evening", "wave"]


def test_a_wrong_actions_name_is_refused_once_the_game_has_listed_its_own():
    simulation = lab("input right 4; input wvae", plan=inn())

    with pytest.raises(ScriptError, match=r"'wvae', expected one of .* wave"):
        steps_after(simulation, 4)
    assert steps_after(simulation, 8) == 0


def test_a_recording_keeps_a_games_actions_lines_and_answers(tmp_path):
    original, again = lab(ERRAND, plan=inn()), lab(plan=inn())
    with open_outputs(OutputOptions(record=tmp_path / "run"), original.game, original.assets):
        steps_after(original, 24)
    again.before_frame.append(recorded_hands(Recording(tmp_path / "run"), again.game))
    steps_after(again, 24)

    assert again.server.rules.noted == original.server.rules.noted != []


@given(st.sampled_from(["", "input ", "input seq 0:", "key ", "click 1 "]), st.text(min_size=1))
def test_an_error_is_one_printable_line(start, rest):
    with pytest.raises(ScriptError) as caught:
        parse_script(f"{start}{rest}\x1b[2J")

    assert str(caught.value).isprintable()


def test_a_trace_logs_the_mask_tile_and_clip_of_each_tick_until_it_is_turned_off():
    simulation = lab("input trace 1; input right+run 2")
    steps_after(simulation, 2)
    x, y, _ = simulation.player.hero.tile
    simulation.game.run_script("input trace 0")
    steps_after(simulation, 4)

    assert simulation.game.take_log() == [
        f"input tick 1: mask 0x18, tile ({x - 2}, {y + 2}, 0), clip idle",
        f"input tick 2: mask 0x18, tile ({x - 1}, {y + 1}, 0), clip walk",
    ]

from itertools import pairwise

import pytest

from tests.support.timing import MS, SECOND, TICK_US
from tileglide_client.input import Click, ReleaseAll
from tileglide_client.input.clock import InputClock
from tileglide_client.input.controls import Controls, InputMode
from tileglide_client.input.keys import key_event
from tileglide_client.input.menu import Choice
from tileglide_client.input.script import parse_script
from tileglide_protocol.commands import Command, InputFlag, WalkTo
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Echo

UP, DOWN, RIGHT, THROW = InputFlag.UP, InputFlag.DOWN, InputFlag.RIGHT, InputFlag.THROW


def connected(script="", mode=InputMode.AGILE):
    """Controls whose ticks fall at 125 ms, 250 ms and so on."""
    controls = Controls(mode)
    controls.clock = InputClock(TICK_US, 0)
    controls.clock.next_us = TICK_US
    controls.scripts.start(parse_script(script))
    return controls


def commands(controls, *frames_ms):
    polls = [controls.poll(ms * MS, lambda x, y: WalkTo(Tile(x, y, 0))) for ms in frames_ms]
    return [command for poll in polls for _, command in poll.commands]


def masks(controls, *frames_ms):
    return [command.mask for command in commands(controls, *frames_ms)]


def key(controls, name, down_ms, up_ms=None):
    controls.buffer.post(key_event(down_ms * MS, name, down=True))
    if up_ms is not None:
        controls.buffer.post(key_event(up_ms * MS, name, down=False))


def test_at_1_fps_a_press_and_release_for_ticks_2_and_3_land_on_ticks_2_and_3():
    controls = connected()
    key(controls, "right", 200, 300)

    assert commands(controls, 1000)[:4] == [
        Command(1),
        Command(2, held=RIGHT, pressed=RIGHT),
        Command(3, released=RIGHT),
        Command(4),
    ]


def test_frame_mode_hands_a_frames_events_to_its_first_tick():
    controls = connected(mode=InputMode.FRAME)
    key(controls, "right", 200, 300)
    key(controls, "up", 700)

    assert masks(controls, 1000) == [RIGHT | UP] + [UP] * 7


def test_in_frame_mode_a_scripted_hold_starts_early_but_keeps_its_length():
    controls = connected("input seq 6:right:3/10:up:1", InputMode.FRAME)

    assert masks(controls, 1000, 2000) == [RIGHT] * 3 + [0] * 5 + [UP] + [0] * 7


def test_overlapping_holds_count_from_when_the_script_is_given():
    controls = connected()
    commands(controls, 500)
    controls.scripts.start(parse_script("input seq 1:right:3/2:up+right:3; input throw"))

    assert masks(controls, 1250) == [THROW, RIGHT, RIGHT | UP, RIGHT | UP, RIGHT | UP, 0]
    assert not controls.scripts.is_playing


def test_two_holds_back_to_back_are_two_presses():
    pressed = [each.pressed for each in commands(connected("input seq 0:throw:1/1:throw:1"), 375)]

    assert pressed == [THROW, THROW, 0]


def test_a_script_never_forces_a_tick():
    controls = connected("input fseq 1:right:1")

    assert commands(controls, 0, 10, 20, 30) == []
    assert commands(controls, 125) == [Command(1, pressed=RIGHT, released=RIGHT)]


def test_input_off_lets_go_of_all_that_is_scripted_and_of_nothing_else():
    controls = connected("input right 99; input seq 3:throw:1; key down 99; input fseq 3:throw:1")
    key(controls, "up", 0)
    commands(controls, 0, 125)
    controls.scripts.start(parse_script("input off"))

    assert masks(controls, 200, 250, 375, 500) == [UP] * 3
    assert not controls.scripts.is_playing


def test_a_scripted_click_goes_out_with_the_next_tick():
    clicks = [each.click for each in commands(connected("click 3 -4"), 0, 250)]

    assert clicks == [WalkTo(Tile(3, -4, 0)), None]


def test_a_preview_is_the_command_that_the_next_tick_sends():
    controls = connected()
    key(controls, "right", 10, 20)
    commands(controls, 30)

    assert [controls.preview()] == commands(controls, 125) == [Command(1, 0, RIGHT, RIGHT)]


def test_a_freeze_discards_its_ticks_and_its_taps_and_lets_go_at_once():
    controls = connected()
    key(controls, "right", 0)
    commands(controls, 125)
    key(controls, "up", 900, 950)

    assert commands(controls, 3000) == []
    assert [controls.preview()] == commands(controls, 3125) == [Command(2, released=RIGHT)]


def test_a_slow_start_does_not_spend_a_script_on_ticks_that_are_long_past():
    assert masks(connected("input right 2"), 5000, 5375) == [RIGHT, RIGHT, 0]


def test_while_there_is_no_server_an_old_tap_is_forgotten_and_a_held_key_is_not():
    controls = Controls(InputMode.AGILE)
    key(controls, "f", 100, 150)
    key(controls, "right", 200)
    commands(controls, 1000, 2000)
    controls.clock = InputClock(TICK_US, 2 * SECOND)

    assert masks(controls, 2125) == [RIGHT]


class TestMenu:
    def test_key_drives_it_and_its_keys_do_not_move_the_hero(self):
        controls = connected("key escape; key down 2 1; key return 1 4")

        assert not any(masks(controls, *range(0, 1000, 125)))
        assert controls.menu.is_open
        assert Choice.INTERPOLATION not in controls.menu.switched_on

    def test_it_acts_on_a_frame_where_no_tick_runs(self):
        controls = connected("key escape; key up 1 1; key return 1 2")

        assert commands(controls, 0, 1, 2) == []
        assert controls.menu.quit_requested

    def test_a_key_already_down_stops_the_hero_and_is_inert_until_pressed_again(self):
        controls = connected()
        key(controls, "down", 0)
        key(controls, "escape", 200, 210)
        key(controls, "down", 300, 400)  # auto-repeat, then the release

        assert masks(controls, 500) == [DOWN, 0, 0, 0]
        assert controls.menu.selected == 0
        key(controls, "down", 550)
        commands(controls, 600)
        assert controls.menu.selected == 1

    def test_the_key_that_resumes_does_not_strike(self):
        controls = connected("key escape; key space 5 1")

        assert not any(masks(controls, *range(0, 1000, 125)))
        assert not controls.menu.is_open

    def test_input_never_operates_it(self):
        controls = connected("key escape; input seq 1:down:1/2:action:1")
        commands(controls, 0, 500)

        assert (controls.menu.is_open, controls.menu.selected) == (True, 0)

    def test_clicks_do_not_pass_through_it(self):
        controls = connected("key escape")
        controls.buffer.post(Click(10 * MS, WalkTo(Tile(1, 1, 0))))

        assert commands(controls, 0, 125) == [Command(1)]

    def test_a_key_whose_release_was_missed_works_again_after_focus_returns(self):
        controls = connected()
        key(controls, "right", 0)
        controls.buffer.post(ReleaseAll(200 * MS))
        key(controls, "right", 300)

        assert masks(controls, 375) == [RIGHT, 0, RIGHT]


class TestClock:
    """The server ticks at 0, 125 ms and so on, and frames are 10 ms apart."""

    def steered(self, delays_ms):
        """The times of the ticks, when reports take these delays in turn, one a tick."""
        clock, times = InputClock(TICK_US, 0), []
        for now_us in range(0, 5 * SECOND, 10 * MS):
            if (tick := now_us // TICK_US) > (now_us - 10 * MS) // TICK_US:
                sent_us = tick * TICK_US - delays_ms[tick % len(delays_ms)] * MS - 5 * MS
                clock.observe(tick, TICK_US, Echo(sent_us % 2**32, early_us=5 * MS), now_us)
            if due := clock.due(now_us):
                times += due
                clock.steer(now_us)
        return times

    @pytest.mark.parametrize(
        ("delays_ms", "lead_ms"),
        [([0], 12), ([40], 52), ([20, 70, 30], 82), ([20] * 7 + [330], 32)],
    )
    def test_a_tick_leads_the_servers_by_the_worst_usual_delay_a_frame_and_2_ms(
        self, delays_ms, lead_ms
    ):
        assert -self.steered(delays_ms)[-1] % TICK_US == lead_ms * MS

    @pytest.mark.parametrize(
        ("script", "steers"), [("input right 9", False), ("input run 9", True)]
    )
    def test_the_phase_stays_put_in_mid_walk(self, script, steers):
        controls = connected(script)
        controls.clock.observe(0, TICK_US, Echo(2**32 - 30 * MS, early_us=0), 0)
        commands(controls, *range(0, 500, 10))

        assert (controls.clock.next_us % TICK_US != 0) is steers

    def test_steering_changes_no_tick_by_more_than_10_ms_and_then_stops(self):
        times = self.steered([90])
        lengths = [b - a for a, b in pairwise(times)]

        assert (min(lengths), max(lengths)) == (115 * MS, TICK_US)
        assert set(lengths[10:]) == {TICK_US}

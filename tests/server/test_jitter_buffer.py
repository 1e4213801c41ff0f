from random import Random

import pytest

from tileglide_protocol import ticks
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.messages import Report
from tileglide_server.jitter_buffer import MAX_HOLD_US, JitterBuffer
from tileglide_server.world.command_queue import CommandQueue

MS, SECOND = 1_000, 1_000_000
RIGHT = int(InputFlag.RIGHT)


class Uplink:
    """Sends a report a second, by a clock that is `ahead_us` of the server's."""

    def __init__(self, delays_ms, ahead_us=0):
        self.buffer, self.queue = JitterBuffer(), CommandQueue()
        self.sent_us, self.ahead_us = 0, ahead_us
        for delay_ms in delays_ms:
            self.taken_after_ms(delay_ms)

    def taken_after_ms(self, delay_ms, command=None):
        self.sent_us += SECOND
        stamp_us = ticks.wrap(self.sent_us + self.ahead_us)
        self.buffer.put(Report(0, stamp_us, command), self.sent_us + delay_ms * MS)
        while not self.buffer.release(self.queue, 12, self.sent_us + delay_ms * MS):
            delay_ms += 1
        return delay_ms


def even_jitter(count):
    random = Random(0)
    return [random.randint(20, 170) for _ in range(count)]


def test_a_steady_link_is_not_delayed():
    assert Uplink([40] * 20).taken_after_ms(40) == 40


@pytest.mark.parametrize("ahead_us", [0, 2**31 - 90 * MS, 2**32 - 30 * SECOND])
def test_a_quick_report_waits_as_long_as_a_slow_one_takes_whatever_the_clocks(ahead_us):
    assert 170 <= Uplink(even_jitter(60), ahead_us).taken_after_ms(20) <= 180


@pytest.mark.parametrize("outliers", [[200], [900, 775, 650, 525, 400, 275] * 3])
def test_a_spike_or_a_stall_does_not_delay_later_reports(outliers):
    assert Uplink([20, 22] * 10 + outliers).taken_after_ms(20) <= 23


def test_the_tail_of_a_stall_is_not_mistaken_for_jitter():
    assert Uplink([*even_jitter(60), 620, 495, 370, 245]).taken_after_ms(20) <= 180


def test_a_link_that_calms_down_is_no_longer_delayed():
    assert Uplink(even_jitter(60) + [20] * 128).taken_after_ms(20) == 20


def test_no_report_is_held_past_the_limit():
    assert Uplink([800] * 130).taken_after_ms(20) == 20 + MAX_HOLD_US // MS


def test_the_next_command_of_a_walk_is_not_held_while_the_hero_has_none():
    uplink = Uplink(even_jitter(60))
    assert uplink.taken_after_ms(20, Command(1, RIGHT, RIGHT)) >= 170
    uplink.queue.take()

    assert uplink.taken_after_ms(20, Command(2, RIGHT)) == 20


def test_a_flood_of_taps_fills_the_queue_only_so_far():
    queue = CommandQueue()
    for number in range(1, 1000):
        queue.put(Command(number, pressed=RIGHT, released=RIGHT), backlog_ticks=12)

    assert len(queue) == 92

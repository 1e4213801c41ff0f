from threading import Event, Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tileglide_client.input import Button, Click, InputBuffer, Latch, PointerMove, TickInput
from tileglide_client.input import ReleaseAll as Release


def filled(*events, capacity=64):
    buffer = InputBuffer(capacity)
    for event in events:
        buffer.post(event)
    buffer.collect()
    return buffer


def test_a_tick_takes_the_events_up_to_its_own_time_in_order():
    late, early, on_time = Click(30, "c"), Click(10, "a"), Click(20, "b")
    buffer = filled(late, early, on_time)

    assert buffer.take(20) == [early, on_time]
    assert buffer.take(29) == []
    assert buffer.take(30) == [late]


def test_events_of_one_instant_keep_the_order_in_which_they_were_posted():
    tap = [Button(5, "a", True), Button(5, "a", False)]

    assert filled(*tap).take(5) == tap


def test_pointer_motion_merges_within_a_tick_and_never_across_a_click():
    moves = [PointerMove(time, time, 0) for time in range(7)]
    buffer = filled(*moves[:2], Click(2, "tree"), *moves[3:])

    assert buffer.take(4) == [moves[1], Click(2, "tree"), moves[4]]
    assert buffer.take(6) == [moves[6]]


def test_a_slow_handler_does_not_block_a_producer():
    buffer, posted = InputBuffer(), Event()
    producer = Thread(target=lambda: (buffer.post(Click(2, "second")), posted.set()))

    def handler_that_waits_for_the_producer(event):
        producer.start()
        assert posted.wait(timeout=30)
        return [event]

    buffer.post(Click(1, "first"))
    buffer.collect(handler_that_waits_for_the_producer)
    producer.join()
    buffer.collect()

    assert [event.subject for event in buffer.take(2)] == ["first", "second"]


def test_nothing_is_lost_or_doubled_when_threads_post_during_collection():
    buffer, taken = InputBuffer(), []

    def produce(first):
        for number in range(first, 4000, 4):
            buffer.post(Click(number, number))

    threads = [Thread(target=produce, args=(first,)) for first in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        buffer.collect()
        taken += buffer.take(4000)
        thread.join()
    buffer.collect()

    assert sorted(event.subject for event in taken + buffer.take(4000)) == list(range(4000))


def test_a_flood_of_pointer_motion_does_not_crowd_out_a_key():
    flood = [PointerMove(time, time, 0) for time in range(1000)]

    events = filled(*flood, Button(1000, "a", True, 1), capacity=8).take(1000)

    assert events == [flood[-1], Button(1000, "a", True, 1)]


def test_a_drag_between_key_presses_does_not_use_the_room_kept_for_keys():
    keys = [Button(time, "a", time % 4 == 0, 1) for time in range(0, 12, 2)]
    events = sorted([*keys, *(PointerMove(time, 0, 0) for time in range(1, 12, 2))])

    assert [each for each in filled(*events, capacity=8).take(12) if each in keys] == keys


@given(st.lists(st.sampled_from(["a", "b", "c", "move", "click", "collect"]), max_size=60))
def test_overflow_is_bounded_and_never_leaves_a_key_stuck(actions):
    buffer, down = InputBuffer(capacity=4), set()
    for time, action in enumerate(actions):
        if action == "collect":
            buffer.collect()
        elif action in ("move", "click"):
            buffer.post(PointerMove(time, 0, 0) if action == "move" else Click(time, "tree"))
        else:
            down ^= {action}
            buffer.post(Button(time, action, action in down, 1))
    for name in down:
        buffer.post(Button(100, name, False))
    buffer.collect()
    events = buffer.take(100)

    assert len(events) <= 4
    assert Latch().consume(events).held == 0


def test_a_buffer_needs_room_for_a_press_and_its_release():
    with pytest.raises(ValueError, match="at least 2"):
        InputBuffer(1)


@pytest.mark.parametrize("flag", [1 << bit for bit in range(10)])
def test_a_tap_between_two_ticks_is_latched_whatever_its_flag(flag):
    latch = Latch()

    assert latch.consume([Button(1, "a", True, flag), Button(2, "a", False)]) == (
        TickInput(held=0, pressed=flag, released=flag)
    )
    assert latch.consume([]) == TickInput()


def test_letting_go_between_two_ticks_is_latched_too():
    latch = Latch()
    latch.consume([Button(0, "a", True, 1)])

    assert latch.consume([Button(1, "a", False), Button(2, "a", True, 1)]) == TickInput(1, 1, 1)


def test_a_flag_is_down_while_any_of_its_buttons_is():
    latch = Latch()
    latch.consume([Button(0, "right", True, 8), Button(1, "d", True, 8)])

    assert latch.consume([Button(2, "right", False)]) == TickInput(held=8)
    assert latch.consume([Release(3)]) == TickInput(released=8)


def test_a_tick_acts_on_its_last_click_or_drag():
    events = [Click(1, "tree"), PointerMove(2, 0, 0, "path"), PointerMove(3, 0, 0)]

    assert Latch().consume(events).subject == "path"


def test_a_preview_remembers_nothing():
    latch = Latch()

    assert latch.preview([Button(0, "a", True, 1)]) == TickInput(held=1, pressed=1)
    assert latch.consume([]) == TickInput()

import gc
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tileglide_client.prediction import (
    InputDecay,
    OutsideHistoryError,
    RollbackError,
    RollbackSynchronizer,
)

TICK_US = 125_000
ROOT = Path(__file__).parents[3]


class Walker:
    """Its state is a position, and its input a stride."""

    def __init__(self, sync, state=0, patience=1000, **options):
        self.sync, self.state, self.input, self.patience = sync, state, 0, patience
        self.runs = []
        sync.add(self, **options)

    def rollback_tick(self, delta_us, tick, is_fresh):
        self.note((tick, is_fresh))
        self.state += self.input
        if self.sync.get_input_age() > self.patience:
            self.sync.skip_recording(self)

    def note(self, run):
        self.runs.append(run)


def walker(inputs=(), patience=1000, **options):
    sync = RollbackSynchronizer(TICK_US, **options)
    node = Walker(sync, patience=patience)
    for tick, stride in dict(inputs).items():
        sync.submit_input(node, tick, stride)
    return sync, node


def states(sync, node):
    return [sync.state_at(node, tick) for tick in range(sync.oldest_tick, sync.tick + 1)]


def references_within(root):
    seen, pending, count = set(), [root], 0
    while pending:
        count += 1
        item = pending.pop()
        if id(item) not in seen and not callable(item):
            seen.add(id(item))
            pending += gc.get_referents(item)
    return count


class TestWithoutPrediction:
    def test_a_node_waits_for_missing_input_even_when_later_input_is_there(self):
        sync, node = walker({1: 1, 3: 100})
        sync.advance_to(3)
        assert (states(sync, node), node.state) == ([0, 1, None, None], 1)

        sync.submit_input(node, 2, 10)
        sync.advance_to(3)
        assert (states(sync, node), node.state) == ([0, 1, 11, 111], 111)
        assert node.runs == [(1, True), (2, True), (3, True)]

    def test_one_that_waits_holds_up_no_other(self):
        sync, prompt = walker({1: 1, 2: 1})
        late = Walker(sync)
        sync.advance_to(2)
        assert (prompt.state, late.runs) == (2, [])

    def test_a_confirmed_state_ends_the_wait(self):
        sync, node = walker({2: 1})
        sync.advance_to(2)
        sync.confirm_state(node, 1, 50)
        sync.advance_to(2)
        assert node.state == 51

    def test_the_wait_ends_when_the_missing_tick_leaves_the_history(self):
        sync, node = walker({2: 1, 3: 1}, history_ticks=3)
        sync.advance_to(3)
        assert node.state == 0

        sync.submit_input(node, 4, 1)
        sync.advance_to(4)
        assert states(sync, node) == [None, 1, 2, 3]

    def test_a_node_that_needs_no_input_never_waits(self):
        sync = RollbackSynchronizer(TICK_US)
        ball = Walker(sync, needs_input=False)
        sync.advance_to(2)
        assert ball.runs == [(1, True), (2, True)]


class TestWithPrediction:
    def test_a_node_runs_on_its_latest_input_and_never_on_a_later_one(self):
        sync, node = walker({1: 1, 4: 100}, enable_prediction=True)
        sync.advance_to(5)
        assert states(sync, node) == [0, 1, 2, 3, 103, 203]

    def test_late_input_reruns_its_tick_and_those_after_which_are_no_longer_fresh(self):
        sync, node = walker({1: 1}, enable_prediction=True)
        sync.advance_to(3)
        sync.submit_input(node, 3, 100)
        sync.submit_input(node, 2, 10)
        sync.advance_to(4)

        assert states(sync, node) == [0, 1, 11, 111, 211]
        assert node.runs[3:] == [(2, False), (3, False), (4, True)]
        assert sync.resimulated_ticks == 2

    def test_a_tick_is_told_its_time_step_and_how_old_its_input_is(self):
        sync, node = walker({1: 1, 4: 1}, enable_prediction=True)
        seen = []
        node.rollback_tick = lambda delta_us, tick, is_fresh: seen.append(
            (delta_us, tick, sync.has_input(), sync.get_input_tick(), sync.get_input_age())
        )
        sync.advance_to(4)
        assert seen == [
            (TICK_US, 1, True, 1, 0),
            (TICK_US, 2, False, 1, 1),
            (TICK_US, 3, False, 1, 2),
            (TICK_US, 4, True, 4, 0),
        ]

    def test_the_callback_comes_after_every_node_is_restored_and_before_any_runs(self):
        sync, first = walker({1: 1, 2: 10}, enable_prediction=True)
        second = Walker(sync, state=500)
        seen = []
        sync.before_tick = lambda node, tick: seen.append(
            (tick, node.state, node.input, first.state, sync.has_input(), sync.has_input(second))
        )
        sync.advance_to(2)
        assert seen[2:] == [(2, 1, 10, 1, True, False), (2, 500, 0, 1, False, False)]

    def test_weakening_a_guess_leaves_the_recorded_input_whole(self):
        sync, node = walker({1: 8}, enable_prediction=True)
        decay = InputDecay(hold_ticks=0, fade_ticks=4)

        def weaken(node, tick):
            node.input *= decay.strength(sync.get_input_age())

        sync.before_tick = weaken
        sync.advance_to(6)
        assert states(sync, node) == [0, 8, 14, 18, 20, 20, 20]

    def test_a_skipped_tick_stores_nothing_and_runs_again_with_real_input(self):
        sync, node = walker({1: 1}, patience=1, enable_prediction=True)
        sync.advance_to(4)
        assert (states(sync, node), node.state) == ([0, 1, 2, None, None], 2)

        sync.submit_input(node, 3, 10)
        sync.advance_to(4)
        assert states(sync, node) == [0, 1, 2, 12, 22]

    def test_input_and_state_outlive_a_silence_longer_than_the_history(self):
        sync, node = walker({1: 1}, patience=2, enable_prediction=True, history_ticks=4)
        sync.advance_to(50)
        sync.submit_input(node, 49, 10)
        sync.advance_to(50)
        assert states(sync, node) == [None, None, None, 13, 23]


class TestConfirmedStates:
    def test_a_wrong_guess_is_replaced_and_the_ticks_after_it_follow(self):
        sync, node = walker({1: 1, 2: 1, 3: 1})
        sync.advance_to(3)
        assert sync.confirm_state(node, 1, 50)
        sync.advance_to(3)
        assert states(sync, node) == [0, 50, 51, 52]

    def test_a_right_guess_and_repeated_input_rerun_nothing(self):
        sync, node = walker({1: 1, 2: 1})
        sync.advance_to(2)
        assert not sync.confirm_state(node, 1, 1)
        sync.submit_input(node, 1, 1)
        sync.advance_to(2)
        assert node.runs == [(1, True), (2, True)]

    @pytest.mark.parametrize("advanced_first", [0, 2])
    def test_one_for_the_present_or_the_future_shows_when_its_tick_does(self, advanced_first):
        sync, node = walker({1: 1, 2: 1})
        sync.advance_to(advanced_first)
        sync.confirm_state(node, 2, 50)
        sync.advance_to(2)
        assert (states(sync, node), node.state) == ([0, 1, 50], 50)

    def test_a_rollback_from_further_back_does_not_undo_one(self):
        sync, node = walker(enable_prediction=True)
        sync.advance_to(3)
        sync.confirm_state(node, 2, 50)
        sync.submit_input(node, 1, 1)
        sync.advance_to(3)
        assert states(sync, node) == [0, 1, 50, 51]


class TestLimits:
    def test_input_outside_the_history_is_refused_and_changes_nothing(self):
        sync, node = walker(enable_prediction=True, history_ticks=4)
        sync.advance_to(10)
        with pytest.raises(OutsideHistoryError, match="tick 6 is older than the history: ticks 7"):
            sync.submit_input(node, 6, 1)
        with pytest.raises(OutsideHistoryError, match="tick 15 is too far ahead"):
            sync.submit_input(node, 15, 1)
        with pytest.raises(OutsideHistoryError, match="state for tick 5 is older"):
            sync.confirm_state(node, 5, 1)
        with pytest.raises(OutsideHistoryError):
            sync.state_at(node, 5)
        sync.advance_to(10)
        assert (node.state, sync.resimulated_ticks) == (0, 0)

        sync.submit_input(node, 7, 1)
        sync.advance_to(10)
        assert node.state == 4

    @pytest.mark.parametrize("enable_prediction", [False, True])
    def test_memory_stays_flat(self, enable_prediction):
        sync, node = walker(history_ticks=8, tick=1000, enable_prediction=enable_prediction)
        node.note = bool
        sizes = []
        for tick in range(1001, 3001):
            if tick % 5:
                sync.submit_input(node, tick, 0)
            if tick % 20 == 0:
                sync.confirm_state(node, tick - 2, 0)
            sync.advance_to(tick)
            if tick % 1000 == 0:
                sizes.append(references_within(sync))
        assert sizes[1] == sizes[0]

    def test_a_node_has_no_past_before_it_joined_and_no_future_after_it_left(self):
        sync, first = walker(enable_prediction=True)
        sync.advance_to(2)
        second = Walker(sync, state=7)
        with pytest.raises(OutsideHistoryError):
            sync.submit_input(second, 2, 1)
        sync.submit_input(first, 1, 1)
        sync.advance_to(3)
        sync.remove(second)
        sync.advance_to(4)
        assert (first.state, second.state, second.runs) == (4, 7, [(3, True)])

    def test_misuse_is_named(self):
        sync, node = walker({1: 1})
        with pytest.raises(RollbackError, match="no tick is running"):
            sync.has_input()
        with pytest.raises(RollbackError, match="added already"):
            sync.add(node)
        with pytest.raises(RollbackError, match="has not been added"):
            sync.submit_input(object(), 1, 1)
        with pytest.raises(RollbackError, match="already tick 0"):
            sync.advance_to(-1)
        with pytest.raises(ValueError, match="history_ticks"):
            RollbackSynchronizer(TICK_US, history_ticks=0)

    def test_a_tick_that_raises_is_run_again_by_the_next_advance(self):
        sync, node = walker({1: 1})
        sync.before_tick = lambda node, tick: sync.submit_input(node, tick, 2)
        with pytest.raises(RollbackError, match=r"submit_input\(\) cannot be called during a tick"):
            sync.advance_to(1)
        sync.before_tick = None
        sync.advance_to(1)
        assert node.state == 1


class Shover(Walker):
    """Every state depends on every earlier input, in order, and on the other node."""

    def rollback_tick(self, delta_us, tick, is_fresh):
        super().rollback_tick(delta_us, tick, is_fresh)
        self.state = (self.state * 31 + self.rival.state + tick) % 1_000_003
        self.rival.state += self.input


def race(inputs, delays, enable_prediction, confirmations=()):
    sync = RollbackSynchronizer(TICK_US, history_ticks=7, enable_prediction=enable_prediction)
    nodes = [Shover(sync, patience=2), Shover(sync, patience=4)]
    nodes[0].rival, nodes[1].rival = nodes[1], nodes[0]
    sync.before_tick = lambda node, tick: setattr(node, "input", node.input >> sync.get_input_age())
    last_tick = len(inputs) // 2
    for now in range(1, last_tick + 9):
        for index, delay in delays:
            if index // 2 + 1 + delay == now or index // 2 + 1 + delay < now == 1:
                sync.submit_input(nodes[index % 2], index // 2 + 1, inputs[index])
        for due, tick, state in confirmations:
            if due == now:
                sync.confirm_state(nodes[0], tick, state)
        sync.advance_to(min(now, last_tick))
    return sync, nodes


@settings(max_examples=150)
@given(st.data(), st.integers(1, 20), st.booleans())
def test_once_all_input_has_arrived_the_state_is_that_of_a_run_with_no_delay(
    data, ticks, enable_prediction
):
    def one_for_each_input(values):
        return data.draw(st.lists(values, min_size=2 * ticks, max_size=2 * ticks))

    inputs = one_for_each_input(st.integers(0, 99))
    delays = data.draw(st.permutations(list(enumerate(one_for_each_input(st.integers(-3, 7))))))
    overruled = data.draw(st.dictionaries(st.integers(1, ticks), st.integers(0, 7), max_size=3))

    prompt, prompt_nodes = race(
        inputs, [(i, 0) for i, _ in delays], False, [(t, t, -t) for t in overruled]
    )
    late, late_nodes = race(
        inputs, delays, enable_prediction, [(t + wait, t, -t) for t, wait in overruled.items()]
    )

    assert prompt.resimulated_ticks == 0
    for late_node, prompt_node in zip(late_nodes, prompt_nodes, strict=True):
        assert late_node.state == prompt_node.state
        assert states(late, late_node) == states(prompt, prompt_node)
        fresh = sorted(tick for tick, is_fresh in late_node.runs if is_fresh)
        assert fresh == list(range(1, ticks + 1))


def test_decay_holds_then_fades_in_a_straight_line():
    decay = InputDecay(hold_ticks=1, fade_ticks=4)
    assert [decay.strength(age) for age in range(7)] == [1, 1, 0.75, 0.5, 0.25, 0, 0]
    assert [age for age in range(7) if decay.is_spent(age)] == [5, 6]
    with pytest.raises(ValueError, match="fade_ticks"):
        InputDecay(hold_ticks=1, fade_ticks=0)


def test_the_late_car_eases_off_and_is_corrected_as_the_manual_shows(capsys):
    runpy.run_path(str(ROOT / "docs/examples/two_cars.py"), run_name="__main__")
    table = capsys.readouterr().out
    rows = [line.split() for line in table.splitlines()[1:]]

    assert [row[3] for row in rows[4:12]] == ["100%", "75%", "50%", "25%", "0%", "0%", "0%", "100%"]
    assert [int(row[0]) for row in rows if row[1] != row[2]] == [6, 7, 8, 9, 10, 11]
    assert table in (ROOT / "docs/rollback.md").read_text(encoding="utf-8")


def test_the_manual_opens_with_code_that_runs():
    manual = (ROOT / "docs/rollback.md").read_text(encoding="utf-8")
    names = {"__name__": "__main__"}
    exec(manual.split("```python")[1].split("```")[0], names)
    assert names["sync"].resimulated_ticks == 2

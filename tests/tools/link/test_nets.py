from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tileglide_tools.link import NAMED_NETS, Conditions, NetError, load_net
from tileglide_tools.link.settings import describe


@pytest.mark.parametrize(
    ("spec", "fields"),
    [
        ("latency=40", {"latency_us": 40_000}),
        ("Latency = 1.5 S", {"latency_us": 1_500_000}),
        ("jitter=.5ms tail=7", {"jitter_us": 500, "tail_us": 7000}),
        ("stall=300/5s", {"stall_us": 300_000, "stall_period_us": 5_000_000}),
        ("loss=2%,   rate=1.5Mbit,", {"loss": 0.02, "bits_per_second": 1_500_000}),
        ("CLEAN,latency=5", {"latency_us": 5000, "jitter_us": 2000}),
        ("wifi,stall=off,tail=0", {"latency_us": 15_000}),
        ("latency=1,latency=2", {"latency_us": 2000}),
    ],
)
def test_settings_replace_parts_of_the_base_in_both_directions(spec, fields):
    net = load_net(spec)
    assert net.down == net.up == Conditions(**fields)


def test_a_direction_can_have_its_own_settings_or_its_own_base():
    net = load_net("clean,up.latency=80,down=50-150,down.loss=1%")
    assert net.up == Conditions(latency_us=80_000, jitter_us=2000)
    assert net.down == replace(load_net("50-150").down, loss=0.01)


def test_settings_alone_change_the_current_net_and_a_name_replaces_it():
    current = load_net("clean,loss=1%")
    assert load_net("jitter=9", current).up == replace(current.up, jitter_us=9000)
    assert load_net("clean", current) == load_net("clean")


@pytest.mark.parametrize("name", ["home.delays", "my café, evening.txt"])
def test_a_file_is_a_base_like_any_other(tmp_path, name):
    (tmp_path / name).write_text("30\n")
    net = load_net(f"{tmp_path / name},latency=5")
    assert net.name == f"{name},latency=5"
    assert net.up == Conditions(latency_us=5000, recording=(30_000,))


def test_a_file_whose_name_looks_like_a_setting_is_still_a_file(tmp_path):
    (tmp_path / "run,loss=2.delays").write_text("30\n")
    assert load_net(str(tmp_path / "run,loss=2.delays")).down.recording == (30_000,)


@pytest.mark.parametrize("spec", [*NAMED_NETS, "rate=1500bit,loss=0.07%,slot=1s,tail=0.001"])
def test_a_description_reads_back_as_the_same_conditions(spec):
    conditions = load_net(spec).down
    assert load_net(describe(conditions)).down == conditions


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (" ", "the network is empty"),
        ("jitter-15", "no network or file named 'jitter-15'.*jitter-150"),
        ("latancy=4", "unknown setting 'latancy': the settings are latency"),
        ("sideways.latency=4", "unknown setting 'sideways.latency'"),
        ("latency=-5", "bad latency '-5': expected a time"),
        ("latency=nan", "expected a time"),
        ("latency=", "expected a time"),
        ("jitter=61s", "the most is 60 s"),
        ("loss=0.02", "expected a percentage"),
        ("loss=100%", "the most is 90%"),
        ("rate=64", "expected a bandwidth"),
        ("rate=1MBps", "in bits"),
        ("rate=5bit", "the least is 1kbit"),
        ("stall=300", "a length and a period"),
        ("stall=5s/300", "the period must be longer"),
        ("slot=0", "above zero"),
        (".", "it is a folder"),
    ],
)
def test_a_bad_net_is_refused_with_its_cause(spec, message):
    with pytest.raises(NetError, match=message):
        load_net(spec)


PIECES = ["clean", "up", "up.", "latency=", "stall=", "=", ",", " ", "5", "s", "%", "\n", "\0", "~"]


@given(st.lists(st.sampled_from([*PIECES, "\x1b[31m", "é", "x" * 5000])).map("".join))
def test_any_text_gives_a_net_or_one_short_printable_line(spec):
    try:
        assert load_net(spec).name.isprintable()
    except NetError as error:
        assert str(error).isprintable()
        assert len(str(error)) < 600

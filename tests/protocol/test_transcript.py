import json
from copy import deepcopy

import pytest

from tests.support.wire_fixtures import cases, meaning, messages
from tileglide_protocol import ProtocolError
from tileglide_protocol.wire.hex_text import read_hex, write_hex
from tileglide_protocol.wire.transcript import assemble, describe

EMPTY_MAP = meaning("valid/map_empty")
STEP = {"type": "step", "entity_id": 2, "motion_flags": 1, "direction": "east", "duration": 256}
ODD_VALUES = [None, True, -1, 10**400, 1.5, "", "\x1b\ud800", [], [[]], {}]


def places_in(form):
    """Each container with each of its keys."""
    keys = form if isinstance(form, dict) else range(len(form)) if isinstance(form, list) else ()
    for key in keys:
        yield form, key
        yield from places_in(form[key])


def test_defaults_may_be_left_out():
    assert assemble({"type": "login", "name": "Zoë"}) == messages("valid/login_guest")


def test_a_map_cut_as_usual_is_one_value_with_no_sizes():
    form = EMPTY_MAP | {"extras": [{"tag": 200, "content": "ab" * 20_000}]}

    parts = assemble(form)

    assert [len(part) for part in parts] == [16_384, 6 + 20_004 - 16_367]
    assert list(describe(parts)) == [form]


@pytest.mark.parametrize("instead", [[], messages("valid/report_idle")])
def test_a_map_that_lacks_a_part_is_refused(instead):
    first, second, _ = messages("valid/map_in_three_parts")

    with pytest.raises(ProtocolError, match="continuation: part 2 is missing"):
        list(describe([first, second, *instead]))


@pytest.mark.parametrize(
    ("form", "error"),
    [
        ([], "message: it is not a JSON object"),
        ({"type": "helo"}, 'type: "helo" is not one of login, report, say,'),
        ({"type": "login"}, "login.name: missing"),
        ({"type": "login", "name": "a", "nmae": 1}, 'login: unknown field "nmae"'),
        ({"type": "login", "name": "a", "token": "xy"}, 'login.token: "xy" is not a string of hex'),
        ({"type": "report", "seen_tick": True, "stamp_us": 0}, "report.seen_tick: true is not an"),
        ({"type": "report", "seen_tick": -1, "stamp_us": 0}, "report.seen_tick: the number does"),
        (EMPTY_MAP | {"entities": [STEP, STEP | {"direction": 0}]}, "map.entities[1].direction: 0"),
        (EMPTY_MAP | {"entities": [STEP | {"duration": 1}]}, "entities.step.pace: duration 1 is"),
        (EMPTY_MAP | {"extras": [{"tag": 5, "content": ""}]}, "map.extras: tags must ascend"),
        (EMPTY_MAP | {"part_sizes": [1, -1]}, "map.part_sizes: they must share out"),
        (EMPTY_MAP | {"part_sizes": [0] * 257}, "map.continuations: more than 255"),
    ],
)
def test_bad_json_names_its_field(form, error):
    with pytest.raises(ProtocolError) as caught:
        assemble(form)

    assert str(caught.value).startswith(error)


@pytest.mark.parametrize("case", cases("valid"))
def test_an_odd_value_anywhere_gives_a_short_error_or_bytes_that_decode(case):
    form = deepcopy(meaning(case))
    for container, key in list(places_in(form)):
        proper = container[key]
        for container[key] in ODD_VALUES:
            try:
                series = assemble(form)
            except ProtocolError as fault:
                assert str(fault).isprintable() and len(str(fault)) < 300
            else:
                assert len(list(describe(series))) == 1, json.dumps(form)
        container[key] = proper


def test_only_a_blank_line_ends_a_message_in_hex_text():
    text = "\n# first\n01 02 # 03\r\n  # still the first\n0405\r\n \r\n\n# second\nFF"

    assert read_hex(text) == [bytes([1, 2, 4, 5]), b"\xff"]


def test_hex_text_keeps_long_messages_apart():
    series = [bytes(range(64)), b"\1", bytes(33)]

    assert read_hex(write_hex(series)) == series


@pytest.mark.parametrize("line", ["0", "0 1", "0x01", "é1"])
def test_bad_hex_names_its_line(line):
    with pytest.raises(ProtocolError, match="line 2: "):
        read_hex(f"01\n{line}")

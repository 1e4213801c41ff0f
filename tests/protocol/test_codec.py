import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import strategies as any_
from tests.support.wire_fixtures import cases, messages
from tileglide_protocol import ProtocolError, limits
from tileglide_protocol.grid import Cell, Direction, Tile
from tileglide_protocol.look import Traits
from tileglide_protocol.messages import (
    Area,
    Continuation,
    Layer,
    Login,
    MapHeader,
    Patch,
    Snapshot,
    Update,
)
from tileglide_protocol.records import Appear, Change, Step
from tileglide_protocol.text import plain
from tileglide_protocol.wire import (
    decode_client,
    decode_server,
    decode_snapshot,
    encode,
    encode_snapshot,
    refusal_for,
)
from tileglide_protocol.wire.codec import encode_record, frame_map
from tileglide_protocol.wire.parts import BODY_BYTES
from tileglide_protocol.wire.transcript import assemble, describe

HEADER = MapHeader(Update.SAME_MAP, 7, 125_000, Tile(0, 0))


def check_refused_or_exact(series):
    """Bytes are either refused or mean something with no other spelling. Returns if refused."""
    try:
        forms = json.loads(json.dumps(list(describe(series))))
    except ProtocolError as fault:
        assert fault.field and str(fault).isprintable()
        return True
    again = [data for form in forms for data in assemble(form)]
    if again != series:  # Only a trait of a later release, which is skipped, may be left out.
        assert "traits" in json.dumps(forms) and sum(map(len, again)) < sum(map(len, series))
        assert list(describe(again)) == forms
    return False


@given(any_.client_messages)
def test_a_client_message_survives_bytes_and_json(message):
    assert decode_client(encode(message)) == message
    assert not check_refused_or_exact([encode(message)])


@given(any_.answers)
def test_a_welcome_or_refusal_survives_bytes_and_json(message):
    assert decode_server(encode(message)) == message
    assert not check_refused_or_exact([encode(message)])


@given(any_.snapshots)
def test_a_snapshot_survives_bytes_and_json(snapshot):
    [data] = encode_snapshot(snapshot)
    start = decode_server(data)

    assert decode_snapshot(start.header, start.body) == snapshot
    assert not check_refused_or_exact([data])


@pytest.mark.parametrize("case", sorted({*cases("valid")} - {"valid/ask_recovery_code"}))
def test_every_near_miss_of_a_fixture_is_refused_or_encodes_back_exactly(case):
    first, *rest = messages(case)

    refusals = [check_refused_or_exact([data, *rest]) for data in any_.near_misses(first)]

    assert set(refusals) == {True, False}


@settings(max_examples=200)
@given(st.sampled_from(cases("valid")), st.data())
def test_any_mutation_is_refused_or_encodes_back_exactly(case, data):
    *earlier, last = messages(case)

    check_refused_or_exact([*earlier, data.draw(any_.mutations(last))])


def test_a_message_from_the_wrong_end_is_refused():
    with pytest.raises(ProtocolError, match="tag: unknown value 0x01"):
        decode_server(*messages("valid/login"))
    with pytest.raises(ProtocolError, match="tag: unknown value 0x81"):
        decode_client(*messages("valid/welcome"))


def test_a_login_of_another_version_names_both():
    with pytest.raises(ProtocolError, match=r"login.version: .*version 1, .*version 2"):
        decode_client(*messages("malformed/login_version_1"))


@pytest.mark.parametrize(
    ("opening", "advice"),
    [
        ("01 0001 0161 00", "upgrade tileglide"),
        ("05 0001 0161 00 00 0000", "upgrade tileglide"),
        ("01 0003", "ask its host to upgrade"),
    ],
)
def test_a_client_of_another_release_is_told_who_must_upgrade(opening, advice):
    assert advice in decode_server(refusal_for(bytes.fromhex(opening))).reason


@pytest.mark.parametrize("case", ["valid/login", "valid/ask_recovery_code", "valid/report_idle"])
def test_a_message_of_this_version_is_not_taken_for_another_releases(case):
    assert refusal_for(*messages(case)) is None


def test_the_largest_login_is_within_the_limit():
    data = encode(Login("x" * 48, bytes(16), bytes(32), "x" * 2048, "x" * 48, "x" * 24))

    assert len(data) == 2226 <= limits.MAX_CLIENT_MESSAGE_BYTES


def test_a_step_takes_seven_bytes():
    assert len(encode_record(Step(2**32 - 1, 1, Direction.NORTH, 4095))) == 7


@pytest.mark.parametrize(
    ("size", "count"),
    [(0, 1), (BODY_BYTES, 1), (BODY_BYTES + 1, 2), (2 * BODY_BYTES, 2), (256 * BODY_BYTES, 256)],
)
def test_a_body_is_cut_into_the_fewest_parts_that_fit(size, count):
    body = (bytes(range(251)) * (size // 251 + 1))[:size]

    parts = [decode_server(data) for data in frame_map(HEADER, body)]

    assert (len(parts), parts[0].continuations) == (count, count - 1)
    assert b"".join(part.body for part in parts) == body


def test_a_body_too_large_for_its_continuations_is_refused():
    with pytest.raises(ProtocolError, match=r"map\.continuations"):
        frame_map(HEADER, bytes(256 * BODY_BYTES + 1))


def test_an_oversized_message_is_neither_written_nor_read():
    largest = encode(Continuation(7, 1, bytes(limits.MAX_SERVER_MESSAGE_BYTES - 6)))

    with pytest.raises(ProtocolError, match="message: 16385 bytes"):
        decode_server(largest + b"\0")
    with pytest.raises(ProtocolError, match="message: 16385 bytes"):
        encode(Continuation(7, 1, bytes(limits.MAX_SERVER_MESSAGE_BYTES - 5)))


@pytest.mark.parametrize(
    ("snapshot", "field"),
    [
        (Snapshot(HEADER._replace(tick_duration_us=0)), "map.header.tick_duration_us"),
        (Snapshot(HEADER._replace(player=Tile(40_000, 0))), "map.header.player.x"),
        (Snapshot(HEADER, sight=(Area(0, 0, 0, 1, 1, b""),)), "sight.bits"),
        (Snapshot(HEADER, entities=(Step(1, 1, Direction.EAST, 4096),)), "entities.step.pace"),
        (Snapshot(HEADER, entities=(Appear(1, 1, 1, Tile(0, 0), glide_end=0),)), "entities.appear"),
        (
            Snapshot(HEADER, entities=(Change(1, 1, Traits(name="é" * 25)),)),
            "entities.change.traits.name",
        ),
        (Snapshot(HEADER, notice="\ud800"), "notice"),
    ],
)
def test_what_would_not_be_read_is_not_written(snapshot, field):
    with pytest.raises(ProtocolError) as caught:
        encode_snapshot(snapshot)

    assert caught.value.field == field


def test_a_patch_gives_each_of_its_tiles_a_cell():
    area = Area(-1, 4, 5, 3, 3, bytes([0b101_000_00, 0b1_0000000]))
    layers = Layer(0, bytes.fromhex("0001 0001 0000")), Layer(3, bytes.fromhex("0000 0102 0000"))
    patch = Patch(area, bytes([1, 6, 9]), bytes([0, 0, 8]), bytes([255, 128, 0]), layers)

    assert dict(patch.cells()) == {
        Tile(4, 5, -1): Cell(1, 0, 255, ((0, 1),)),
        Tile(6, 5, -1): Cell(6, 0, 128, ((0, 1), (3, 258))),
        Tile(6, 7, -1): Cell(9, 8, 0, ()),
    }


def test_plain_text_has_no_controls_and_no_half_letters():
    assert plain("a\x1b[2J\u202e\ud800b", 48) == "a?[2J??b"
    assert plain("ééé", 5) == "éé"

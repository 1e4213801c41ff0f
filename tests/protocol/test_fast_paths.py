"""Each shortcut equals its construct layout, on good values and on bad bytes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import strategies as any_
from tests.support.wire_fixtures import cases, meaning, messages
from tileglide_protocol import ProtocolError
from tileglide_protocol.json_form import from_json
from tileglide_protocol.messages import MapStart
from tileglide_protocol.records import Record
from tileglide_protocol.wire import codec, fast
from tileglide_protocol.wire.fast_records import read_records
from tileglide_protocol.wire.grid_layout import AREA
from tileglide_protocol.wire.message_layout import (
    CLIENT_MESSAGE,
    MAP_TAG,
    RAW_SECTION,
    RAW_SECTIONS,
    SECTION_TAGS,
    SECTIONS,
    SERVER_MESSAGE,
    RawSection,
)
from tileglide_protocol.wire.record_layout import RECORD, TRAITS
from tileglide_protocol.wire.reference import build, parse

map_starts = st.builds(MapStart, any_.u8, any_.headers, st.binary(max_size=8))
raw_sections = st.builds(RawSection, any_.u8, st.binary(max_size=8))
ONE_OF_EACH = from_json(meaning("valid/map_records")["entities"], tuple[Record, ...], "")


def outcome(read, data):
    """As text, since named tuples of different kinds, or an int and an enum, can be equal."""
    try:
        return repr(read(data))
    except ProtocolError as fault:
        return str(fault)


def section_reader(name):
    def read(content):
        return codec.decode_sections(fast.write_section(SECTION_TAGS[name], content))[0][name]

    return read


def read_sections(body):
    sections = fast.read_sections(body)
    return parse(RAW_SECTIONS, body) if sections is None else sections


READERS = {
    "report": (codec.decode_client, CLIENT_MESSAGE, any_.reports),
    "map": (codec.decode_server, SERVER_MESSAGE, map_starts),
    "sections": (read_sections, RAW_SECTIONS, any_.tuples_of(raw_sections, 3)),
    "entities": (section_reader("entities"), SECTIONS["entities"], any_.tuples_of(any_.records, 4)),
    "manifest": (section_reader("manifest"), SECTIONS["manifest"], any_.manifests),
}
WRITERS = {
    "report": (fast.write_report, CLIENT_MESSAGE, any_.reports),
    "traits": (fast.write_traits, TRAITS, any_.traits),
    "step": (lambda step: fast.write_step(*step), RECORD, any_.steps),
    "appear": (fast.write_appear, RECORD, any_.appears()),
    "clear": (lambda clear: fast.write_clear(*clear), RECORD, any_.clears),
    "area": (fast.write_area, AREA, any_.areas()),
    "stride": (fast.write_stride, SECTIONS["stride"], any_.strides),
    "echo": (fast.write_echo, SECTIONS["echo"], any_.echoes),
    "section": (lambda section: fast.write_section(*section), RAW_SECTION, raw_sections),
    "map_start": (lambda start: fast.write_map_start(*start), SERVER_MESSAGE, map_starts),
}


def check_agreement(reader, data):
    read, layout, _ = READERS[reader]
    assert outcome(read, data) == outcome(lambda same: parse(layout, same), data), data.hex(" ")


def test_no_writer_goes_untested():
    assert {f"write_{name}" for name in WRITERS} == {n for n in vars(fast) if "write_" in n}


@pytest.mark.parametrize("writer", WRITERS)
@given(st.data())
def test_a_writer_gives_the_layouts_bytes(writer, data):
    write, layout, values = WRITERS[writer]
    value = data.draw(values)

    assert write(value) == build(layout, value)


@pytest.mark.parametrize("reader", READERS)
@given(st.data())
def test_a_reader_gives_the_layouts_value_or_its_error(reader, data):
    _, layout, values = READERS[reader]
    good = build(layout, data.draw(values))

    check_agreement(reader, good)
    check_agreement(reader, data.draw(any_.mutations(good)))


@pytest.mark.parametrize("record", ONE_OF_EACH, ids=lambda record: type(record).__name__)
def test_readers_agree_on_the_bytes_round_each_edge_of_a_record(record):
    data = build(RECORD, record)
    edges = (
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        8,
        9,
        15,
        16,
        31,
        32,
        63,
        64,
        100,
        101,
        127,
        128,
        247,
        248,
        255,
    )

    for at in range(len(data)):
        check_agreement("entities", data[:at])
        for byte in edges:
            check_agreement("entities", data[:at] + bytes([byte]) + data[at + 1 :])


@pytest.mark.parametrize(
    ("reader", "case", "span"),
    [
        ("report", "report_idle", slice(None)),
        ("report", "report_keys", slice(None)),
        ("map", "map_extremes", slice(None)),
        ("manifest", "map_manifest", slice(21, -17)),
    ],
)
def test_readers_agree_on_every_near_miss(reader, case, span):
    good = messages(f"valid/{case}")[0][span]
    parse(READERS[reader][1], good)

    for data in any_.near_misses(good):
        check_agreement(reader, data)


def test_readers_agree_on_the_malformed_fixtures_which_lie_just_past_each_bound():
    for data in (messages(case)[0] for case in cases("malformed")):
        if data[0] != MAP_TAG:
            continue
        check_agreement("map", data)
        contents = dict(fast.read_sections(data[fast.MAP_START_BYTES :]) or ())
        for name in ("entities", "manifest"):
            check_agreement(name, contents.get(SECTION_TAGS[name], b""))


@given(any_.tuples_of(any_.records, 4), map_starts, any_.reports)
def test_what_is_sent_on_every_tick_needs_no_layout(records, start, report):
    keys_only = report._replace(command=report.command and report.command._replace(click=None))

    assert read_records(build(SECTIONS["entities"], records)) == (records, b"")
    assert fast.read_map_start(codec.encode(start)) == start
    assert fast.read_report(codec.encode(keys_only)) == keys_only

"""Derived code equals construct on the same layout: on good values, bad values and bad bytes."""

from functools import partial

import construct
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import strategies as any_
from tests.support.wire_fixtures import meaning
from tileglide_protocol import ProtocolError
from tileglide_protocol.json_form import from_json
from tileglide_protocol.messages import MapStart
from tileglide_protocol.records import Record
from tileglide_protocol.wire import codec, reference, trusted
from tileglide_protocol.wire.derive import reader_of, writer_of
from tileglide_protocol.wire.message_layout import (
    CLIENT_MESSAGE,
    RAW_SECTIONS,
    SECTIONS,
    SERVER_MESSAGE,
    RawSection,
)
from tileglide_protocol.wire.record_layout import RECORD, TRAITS

_map_starts = st.builds(MapStart, any_.u8, any_.headers, st.binary(max_size=8))
_raw_sections = st.builds(RawSection, any_.u8, st.binary(max_size=8))
DERIVED = {
    "client": (CLIENT_MESSAGE, any_.client_messages),
    "server": (SERVER_MESSAGE, any_.answers | _map_starts),
    "sections": (RAW_SECTIONS, any_.tuples_of(_raw_sections, 3)),
    "entities": (SECTIONS["entities"], any_.tuples_of(any_.records, 4)),
    "manifest": (SECTIONS["manifest"], any_.manifests),
    "stride": (SECTIONS["stride"], any_.strides),
    **{name: (SECTIONS[name], values) for name, values in any_.game_sections.items()},
}
ONE_OF_EACH = from_json(meaning("valid/map_records")["entities"], tuple[Record, ...], "")


def outcome(run, *arguments):
    """As text, since named tuples of different kinds, or an int and an enum, can be equal."""
    try:
        return repr(run(*arguments))
    except ProtocolError as fault:
        return str(fault)


def check_readers_agree(layout, data):
    assert outcome(codec.read, layout, data) == outcome(reference.parse, layout, data), data.hex()


@pytest.mark.parametrize("name", DERIVED)
@settings(max_examples=25)
@given(st.data())
def test_it_gives_constructs_bytes_value_and_error_without_running_construct(name, data):
    layout, values = DERIVED[name]
    value = data.draw(values)
    good = reference.build(layout, value)

    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(construct.Construct, "parse_stream")
        patch.delattr(construct.Construct, "build_stream")
        assert writer_of(layout)(value) == good
        assert reader_of(layout)(good, 0) == (value, len(good))
    check_readers_agree(layout, good)
    check_readers_agree(layout, data.draw(any_.mutations(good)))


@pytest.mark.parametrize("record", ONE_OF_EACH, ids=lambda record: type(record).__name__)
def test_readers_agree_on_every_near_miss_of_a_record(record):
    for data in any_.near_misses(reference.build(RECORD, record)):
        check_readers_agree(SECTIONS["entities"], data)


@pytest.mark.parametrize("record", ONE_OF_EACH, ids=lambda record: type(record).__name__)
def test_writers_agree_on_numbers_that_may_not_fit(record):
    derived, interpreted = partial(codec.write, RECORD), partial(reference.build, RECORD)
    for field in (name for name, value in record._asdict().items() if type(value) is int):
        for number in (-1, 0, 255, 256, 4096, 2**16, 2**32):
            odd = record._replace(**{field: number})
            assert outcome(derived, odd) == outcome(interpreted, odd)


TRUSTED = {
    "map_start": (_map_starts, codec.encode),
    "traits": (any_.traits, partial(codec.write, TRAITS)),
    "tiles": (st.binary(max_size=8), partial(codec.frame_section, "tiles")),
    "sight": (any_.tuples_of(any_.areas(), 2), partial(codec.encode_section, "sight")),
    "entities": (st.binary(max_size=8), partial(codec.frame_section, "entities")),
    "stride": (any_.strides, partial(codec.encode_section, "stride")),
    "echo": (any_.echoes, partial(codec.encode_section, "echo")),
}


@pytest.mark.parametrize("name", [name for name in vars(trusted) if name.startswith("write_")])
@settings(max_examples=25)
@given(st.data())
def test_a_trusting_writer_gives_the_codecs_bytes(name, data):
    values, encode = TRUSTED[name.removeprefix("write_")]
    value = data.draw(values)

    assert getattr(trusted, name)(value) == encode(value)

"""Messages to bytes and back. Bad bytes raise `ProtocolError` and nothing else."""

from functools import lru_cache
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import (
    ClientMessage,
    Continuation,
    Hello,
    MapHeader,
    Report,
    ServerMessage,
    Snapshot,
)
from tileglide_protocol.records import Record
from tileglide_protocol.wire import fast, reference
from tileglide_protocol.wire.message_layout import (
    CLIENT_MESSAGE,
    FIRST_OPTIONAL_SECTION,
    RAW_SECTIONS,
    SECTION_TAGS,
    SECTIONS,
    SERVER_MESSAGE,
)
from tileglide_protocol.wire.record_layout import RECORD

_SECTION_NAMES = {tag: name for name, tag in SECTION_TAGS.items()}
# The same for every part: a continuation's own header is the shorter one.
_BODY_BYTES = limits.MAX_SERVER_MESSAGE_BYTES - fast.MAP_START_BYTES


def encode(message: ClientMessage | ServerMessage) -> bytes:
    """The bytes of one WebSocket message."""
    from_client = isinstance(message, Hello | Report)
    return reference.build(CLIENT_MESSAGE if from_client else SERVER_MESSAGE, message)


def decode_client(data: bytes) -> ClientMessage:
    """Reads a message that a client sent."""
    _admit(data, limits.MAX_CLIENT_MESSAGE_BYTES)
    message: ClientMessage = fast.read_report(data) or reference.parse(CLIENT_MESSAGE, data)
    return message


def decode_server(data: bytes) -> ServerMessage:
    """Reads a message that a server sent. A MAP's sections stay bytes until all have come."""
    _admit(data, limits.MAX_SERVER_MESSAGE_BYTES)
    message: ServerMessage = fast.read_map_start(data) or reference.parse(SERVER_MESSAGE, data)
    return message


def encode_record(record: Record) -> bytes:
    """The bytes of one entity record."""
    return reference.build(RECORD, record)


def encode_section(name: str, value: Any) -> bytes:
    """The bytes of the section that fills the `Snapshot` attribute of that name."""
    return fast.write_section(SECTION_TAGS[name], reference.build(SECTIONS[name], value))


def encode_snapshot(snapshot: Snapshot) -> list[bytes]:
    """A MAP and its continuations."""
    sections = ((name, getattr(snapshot, name)) for name in SECTIONS)
    body = b"".join(encode_section(*each) for each in sections if each[1] not in (None, ()))
    return frame_map(snapshot.header, body)


def frame_map(header: MapHeader, body: bytes) -> list[bytes]:
    """A MAP and its continuations, from sections that are already bytes."""
    if len(body) <= _BODY_BYTES:
        return [fast.write_map_start(0, header, body)]
    first, *rest = (body[at : at + _BODY_BYTES] for at in range(0, len(body), _BODY_BYTES))
    if len(rest) > limits.MAX_CONTINUATIONS:
        raise ProtocolError("map.continuations", f"more than {limits.MAX_CONTINUATIONS} needed")
    tick = header.simulation_tick
    parts = (encode(Continuation(tick, part, chunk)) for part, chunk in enumerate(rest, 1))
    return [fast.write_map_start(len(rest), header, first), *parts]


def decode_snapshot(header: MapHeader, body: bytes) -> Snapshot:
    """Reads the sections of a MAP, once the bodies of all its parts are joined."""
    raw_sections = fast.read_sections(body) or reference.parse(RAW_SECTIONS, body)
    sections = {}
    previous_tag = -1
    for tag, content in raw_sections:
        if tag <= previous_tag:
            raise ProtocolError("sections.tag", "tags are not in ascending order")
        previous_tag = tag
        if tag in _SECTION_NAMES:
            sections[_SECTION_NAMES[tag]] = _decode_section(_SECTION_NAMES[tag], content)
        elif tag < FIRST_OPTIONAL_SECTION:
            raise ProtocolError("sections.tag", f"unknown value {tag:#04x}")
    return Snapshot(header, **sections)


def _decode_section(name: str, content: bytes) -> Any:
    if name == "manifest":
        return _decode_manifest(content)
    records = fast.read_records(content) if name == "entities" else None
    return records or reference.parse(SECTIONS[name], content)


# A manifest takes tens of milliseconds to read, and comes again on each return to its region.
@lru_cache(4)
def _decode_manifest(content: bytes) -> Manifest:
    manifest: Manifest = reference.parse(SECTIONS["manifest"], content)
    return manifest


def _admit(data: bytes, most: int) -> None:
    if len(data) > most:
        raise ProtocolError("message", f"{len(data)} bytes, over the limit of {most}")

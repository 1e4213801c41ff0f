"""Messages to bytes and back. Bad bytes raise `ProtocolError` and nothing else."""

from functools import lru_cache
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import (
    ClientMessage,
    Hello,
    MapHeader,
    Report,
    ServerMessage,
    Snapshot,
)
from tileglide_protocol.records import Record
from tileglide_protocol.wire import fast, parts, reference
from tileglide_protocol.wire.fast_records import read_records
from tileglide_protocol.wire.message_layout import (
    CLIENT_MESSAGE,
    FIRST_OPTIONAL_SECTION,
    RAW_SECTIONS,
    SECTION_TAGS,
    SECTIONS,
    SERVER_MESSAGE,
    RawSection,
)
from tileglide_protocol.wire.record_layout import RECORD

_SECTION_NAMES = {tag: name for name, tag in SECTION_TAGS.items()}


def encode(message: ClientMessage | ServerMessage) -> bytes:
    """The bytes of one WebSocket message."""
    if isinstance(message, Hello | Report):
        return reference.build(CLIENT_MESSAGE, message)
    data = reference.build(SERVER_MESSAGE, message)
    _admit(data, limits.MAX_SERVER_MESSAGE_BYTES)
    return data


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
    return _encode_parts(snapshot.header, body)


def frame_map(header: fast.HeaderFields, body: bytes) -> list[bytes]:
    """A MAP and its continuations, from a trusted header and sections that are already bytes."""
    if len(body) <= parts.BODY_BYTES:
        return [fast.write_map_start(0, header, body)]
    return _encode_parts(MapHeader(*header), body)


def decode_snapshot(header: MapHeader, body: bytes) -> Snapshot:
    """Reads the sections of a MAP, once the bodies of all its parts are joined."""
    return Snapshot(header, **decode_sections(body)[0])


def decode_sections(body: bytes) -> tuple[dict[str, Any], list[RawSection]]:
    """The sections by name, and the optional ones that this version does not know."""
    sections, extras = {}, []
    previous_tag = -1
    raw_sections = fast.read_sections(body)
    for section in reference.parse(RAW_SECTIONS, body) if raw_sections is None else raw_sections:
        tag, content = section
        if tag <= previous_tag:
            raise ProtocolError("sections.tag", "tags are not in ascending order")
        previous_tag = tag
        if tag in _SECTION_NAMES:
            sections[_SECTION_NAMES[tag]] = _decode_section(_SECTION_NAMES[tag], content)
        elif tag >= FIRST_OPTIONAL_SECTION:
            extras.append(section)
        else:
            raise ProtocolError("sections.tag", f"unknown value {tag:#04x}")
    return sections, extras


def _encode_parts(header: MapHeader, body: bytes) -> list[bytes]:
    return [encode(part) for part in parts.split(header, body, parts.usual_sizes(len(body)))]


def _decode_section(name: str, content: bytes) -> Any:
    if name == "manifest":
        return _decode_manifest(content)
    if name == "entities":
        return _decode_records(content)
    return reference.parse(SECTIONS[name], content)


def _decode_records(content: bytes) -> tuple[Record, ...]:
    records, rest = read_records(content)
    if rest and len(records) == limits.MAX_RECORDS:
        raise ProtocolError("entities", f"more than {limits.MAX_RECORDS} items")
    # The layout starts at the faulty record, so naming it costs no more than reading one.
    return records + reference.parse(SECTIONS["entities"], rest) if rest else records


# A manifest is slow to read, and comes again on each return to its region.
@lru_cache(4)
def _decode_manifest(content: bytes) -> Manifest:
    manifest: Manifest = reference.parse(SECTIONS["manifest"], content, shortcuts=True)
    return manifest


def _admit(data: bytes, most: int) -> None:
    if len(data) > most:
        raise ProtocolError("message", f"{len(data)} bytes, over the limit of {most}")

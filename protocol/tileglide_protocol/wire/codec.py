"""Messages to bytes and back. Bad bytes raise `ProtocolError` and nothing else."""

from functools import lru_cache
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import (
    ClientMessage,
    MapHeader,
    Refusal,
    ServerMessage,
    Snapshot,
)
from tileglide_protocol.panels import Close, Panel
from tileglide_protocol.records import Record
from tileglide_protocol.wire import parts, reference
from tileglide_protocol.wire.derive import reader_of, writer_of
from tileglide_protocol.wire.fields import FAULTS, Layout
from tileglide_protocol.wire.game_layout import PANEL_CHANGE
from tileglide_protocol.wire.message_layout import (
    CLIENT_MESSAGE,
    FIRST_OPTIONAL_SECTION,
    RAW_SECTION,
    RAW_SECTIONS,
    SECTION_TAGS,
    SECTIONS,
    SERVER_MESSAGE,
    RawSection,
)
from tileglide_protocol.wire.record_layout import RECORD

# The tags that a first message has had in any version.
_OPENING_TAGS = (0x01, 0x05)
_SECTION_NAMES = {tag: name for name, tag in SECTION_TAGS.items()}


def read(layout: Layout, data: bytes) -> Any:
    """The value that some bytes hold. Derived code reads them, and construct names any fault."""
    try:
        return reader_of(layout)(data, 0)[0]
    except FAULTS:
        return reference.parse(layout, data, reader_of=reader_of)


def write(layout: Layout, value: Any) -> bytes:
    """The bytes of a value. One that `read` would refuse is refused here too."""
    try:
        return writer_of(layout)(value)
    except FAULTS:
        return reference.build(layout, value)


def encode(message: ClientMessage | ServerMessage) -> bytes:
    """The bytes of one WebSocket message."""
    if isinstance(message, ClientMessage):
        return write(CLIENT_MESSAGE, message)
    data = write(SERVER_MESSAGE, message)
    _admit(data, limits.MAX_SERVER_MESSAGE_BYTES)
    return data


def decode_client(data: bytes) -> ClientMessage:
    """Reads a message that a client sent."""
    _admit(data, limits.MAX_CLIENT_MESSAGE_BYTES)
    message: ClientMessage = read(CLIENT_MESSAGE, data)
    return message


def refusal_for(first_message: bytes) -> bytes | None:
    """The answer to a client that opens in another version of the protocol, or else None.

    In every version, the two bytes after the first message's tag are the version.
    """
    version = int.from_bytes(first_message[1:3])
    if len(first_message) < 3 or first_message[0] not in _OPENING_TAGS or version == limits.VERSION:
        return None
    if version < limits.VERSION:
        return encode(Refusal("to play here, upgrade tileglide, or reload the page in a browser"))
    return encode(Refusal("this server runs an older tileglide: ask its host to upgrade"))


def decode_server(data: bytes) -> ServerMessage:
    """Reads a message that a server sent. A MAP's sections stay bytes until all have come."""
    _admit(data, limits.MAX_SERVER_MESSAGE_BYTES)
    message: ServerMessage = read(SERVER_MESSAGE, data)
    return message


def encode_record(record: Record) -> bytes:
    """The bytes of one entity record."""
    return write(RECORD, record)


def encode_section(name: str, value: Any) -> bytes:
    """The bytes of the section that fills the `Snapshot` attribute of that name."""
    return frame_section(name, write(SECTIONS[name], value))


def encode_panel(change: Panel | Close) -> bytes:
    """The bytes of one item of the `panels` section."""
    return write(PANEL_CHANGE, change)


def frame_section(name: str, content: bytes) -> bytes:
    """The same, from content that is already bytes."""
    return write(RAW_SECTION, RawSection(SECTION_TAGS[name], content))


def encode_snapshot(snapshot: Snapshot) -> list[bytes]:
    """A MAP and its continuations."""
    sections = ((name, getattr(snapshot, name)) for name in SECTIONS)
    body = b"".join(encode_section(*each) for each in sections if each[1] not in (None, ()))
    return frame_map(snapshot.header, body)


def frame_map(header: MapHeader, body: bytes) -> list[bytes]:
    """A MAP and its continuations, from sections that are already bytes."""
    cut = parts.split(header, body, parts.usual_sizes(len(body)))
    return [encode(part) for part in cut]


def decode_snapshot(header: MapHeader, body: bytes) -> Snapshot:
    """Reads the sections of a MAP, once the bodies of all its parts are joined."""
    return Snapshot(header, **decode_sections(body)[0])


def decode_sections(body: bytes) -> tuple[dict[str, Any], list[RawSection]]:
    """The sections by name, and the optional ones that this version does not know."""
    sections, extras = {}, []
    previous_tag = -1
    for section in read(RAW_SECTIONS, body):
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


def _decode_section(name: str, content: bytes) -> Any:
    return _decode_manifest(content) if name == "manifest" else read(SECTIONS[name], content)


# A manifest is slow to read, and comes again on each return to its region.
@lru_cache(4)
def _decode_manifest(content: bytes) -> Manifest:
    manifest: Manifest = read(SECTIONS["manifest"], content)
    return manifest


def _admit(data: bytes, most: int) -> None:
    if len(data) > most:
        raise ProtocolError("message", f"{len(data)} bytes, over the limit of {most}")

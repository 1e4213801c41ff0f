"""A series of messages, from either end, as JSON values and back to the very same bytes.

A MAP is one value, however many parts it has. So that nothing is lost, it keeps what a `Snapshot`
drops: a section with no items, unknown optional sections (`extras`) and unusual cuts between parts
(`part_sizes`). Each message is checked alone: only a replica can find a contradiction.
"""

from collections.abc import Iterable, Iterator
from typing import Any, get_args, get_type_hints

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.json_form import from_json, one_of, to_json, type_name
from tileglide_protocol.messages import (
    ClientMessage,
    Continuation,
    MapHeader,
    MapStart,
    SessionMessage,
    Snapshot,
)
from tileglide_protocol.wire import codec, parts, reference
from tileglide_protocol.wire.message_layout import (
    FIRST_OPTIONAL_SECTION,
    RAW_SECTION,
    SECTIONS,
    RawSection,
)

_UNSPLIT = ClientMessage | SessionMessage
_KINDS = {type_name(kind): kind for kind in get_args(_UNSPLIT)} | {"map": Snapshot}
_SECTION_HINTS = get_type_hints(Snapshot)
_EXTRAS, _PART_SIZES = tuple[RawSection, ...], tuple[int, ...]
_FROM_SERVER = 0x80  # a bit of the tag


def describe(messages: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The JSON form of each message, with continuations joined to their MAP."""
    joiner = parts.Joiner()
    for data in messages:
        from_server = data and data[0] & _FROM_SERVER
        message = codec.decode_server(data) if from_server else codec.decode_client(data)
        if isinstance(message, MapStart | Continuation):
            if whole := joiner.add(message):
                yield _describe_map(*whole)
        elif joiner.awaited:
            break
        else:
            yield to_json(message, _UNSPLIT)
    if joiner.awaited:
        raise ProtocolError("continuation", f"part {joiner.awaited} is missing")


def assemble(form: Any) -> list[bytes]:
    """The messages that one JSON value stands for: several only for a MAP in parts."""
    if not isinstance(form, dict):
        raise ProtocolError("message", "it is not a JSON object")
    fields = form.copy()
    kind = one_of(_KINDS, fields.pop("type", None), "type")
    if kind is Snapshot:
        return _assemble_map(fields)
    return [codec.encode(from_json(fields, kind, form["type"]))]


def _describe_map(header: MapHeader, bodies: list[bytes]) -> dict[str, Any]:
    sections, extras = codec.decode_sections(b"".join(bodies))
    form = {"type": "map", "header": to_json(header, MapHeader)}
    form |= {name: to_json(value, _SECTION_HINTS[name]) for name, value in sections.items()}
    if extras:
        form["extras"] = to_json(extras, _EXTRAS)
    sizes = [len(body) for body in bodies]
    if sizes != parts.usual_sizes(sum(sizes)):
        form["part_sizes"] = sizes
    return form


def _assemble_map(fields: dict[str, Any]) -> list[bytes]:
    extras = from_json(fields.pop("extras", []), _EXTRAS, "map.extras")
    sizes = from_json(fields.pop("part_sizes", []), _PART_SIZES, "map.part_sizes")
    snapshot = from_json(fields, Snapshot, "map")
    given = (name for name in SECTIONS if fields.get(name) is not None)
    body = b"".join(codec.encode_section(name, getattr(snapshot, name)) for name in given)

    tags = [extra.tag for extra in extras]
    if tags != sorted({tag for tag in tags if FIRST_OPTIONAL_SECTION <= tag <= 0xFF}):
        raise ProtocolError("map.extras", f"tags must ascend, from {FIRST_OPTIONAL_SECTION} to 255")
    body += b"".join(reference.build("extras" / RAW_SECTION, extra) for extra in extras)

    if sizes and (min(sizes) < 0 or sum(sizes) != len(body)):
        raise ProtocolError("map.part_sizes", f"they must share out the body's {len(body)} bytes")
    cut = parts.split(snapshot.header, body, sizes or parts.usual_sizes(len(body)))
    return [codec.encode(part) for part in cut]

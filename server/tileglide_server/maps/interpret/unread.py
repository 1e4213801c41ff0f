"""Lists what looks like collision but is in no known notation, so that it is not lost unseen."""

from collections.abc import Iterator

from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.collision import needs_a_boat
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.sides import is_side_property
from tileglide_server.maps.read.properties import Properties, as_flag, key_of

_REASON = "this looks like collision, but is not understood, so it blocks nothing"


def note_unread_collision(context: MapContext) -> None:
    """Looks at the properties and classes of all that the map uses."""
    for subject in _suspects(context):
        context.findings.ignore(subject, _REASON)
    sidecar = context.document.path.with_suffix(known.SIDECAR_SUFFIX)
    if sidecar.is_file():
        context.findings.ignore(
            quoted(sidecar.name), "it may hold collision or warps, and is not read"
        )


def _suspects(context: MapContext) -> Iterator[str]:
    yield from _properties(context, context.document.properties, "the map", is_read=False)
    for tile in context.tiles:
        details, owner = tile.details, f"tiles in {quoted(tile.tileset.name)}"
        if marked_blocking(details.properties, context.options) is None and not details.shapes:
            yield from _properties(context, details.properties, owner)
            if _is_hinted(details.kind) and key_of(details.kind) not in known.BLOCKING_KINDS:
                yield f"the class {quoted(details.kind)} of {owner}"
    for role in context.roles:
        layer = role.layer
        if not (role.blocks_because or role.confines_because or role.is_mask):
            yield from _properties(context, layer.properties, layer.label, is_read=False)
            is_free = marked_blocking(layer.properties, context.options) is False
            if _is_hinted(layer.names[-1]) and not (role.drawn and layer.tiles) and not is_free:
                yield layer.label
    for thing in context.objects:
        if marked_blocking(thing.properties, context.options) is None:
            yield from _properties(context, thing.stated, "objects")
            kinds = known.BLOCKING_KINDS + known.EDGE_KINDS
            if _is_hinted(thing.kind) and key_of(thing.kind) not in kinds:
                yield f"the class {quoted(thing.kind)} of objects"


def _properties(
    context: MapContext, properties: Properties, owner: str, *, is_read: bool = True
) -> Iterator[str]:
    for name, value in properties.items():
        if as_flag(value) is False and key_of(name) not in known.PASSABLE_NAMES and value != "0":
            continue
        if is_side_property(key_of(name), value) and owner != "the map":
            continue
        if is_read and needs_a_boat(Properties([(name, value)])):
            continue
        if not is_read and marked_blocking(Properties([(name, value)]), context.options) is False:
            continue
        members = " ".join(value) if isinstance(value, dict) else ""
        if _is_hinted(f"{name} {members}"):
            yield f"the property {quoted(name)} of {owner}"


def _is_hinted(name: str) -> bool:
    return any(hint in key_of(name) for hint in known.COLLISION_HINTS)

"""Writers for what a server sends on every tick, from values that its own world has made.

They are derived from the same layouts as `codec`, but skip the range checks. Each takes a bare
tuple in place of a named one.
"""

from functools import cache

import construct as c

from tileglide_protocol.wire.derive import Writer, leading_numbers, trusting_writer_of
from tileglide_protocol.wire.fields import Layout
from tileglide_protocol.wire.look_layout import TRAITS
from tileglide_protocol.wire.message_layout import (
    MAP_START,
    MAP_TAG,
    SECTION_TAGS,
    SECTIONS,
    framed,
)
from tileglide_protocol.wire.record_layout import RECORD


@cache
def record_start(kind: type) -> tuple[bytes, list[tuple[str, str]]]:
    """A record's tag, and its numbers up to any traits, for a writer that fills whole columns."""
    tag, layout = RECORD.by_kind[kind]
    return tag, list(leading_numbers(layout))


def _section(name: str, content: Layout | None = None) -> Writer:
    return trusting_writer_of(framed(content or SECTIONS[name]), bytes([SECTION_TAGS[name]]))


write_map_start = trusting_writer_of(MAP_START, bytes([MAP_TAG]))
write_traits = trusting_writer_of(TRAITS)

# Each of these writes a whole section.
write_tiles = _section("tiles", c.GreedyBytes)  # from patches that are already bytes
write_sight = _section("sight")
write_entities = _section("entities", c.GreedyBytes)  # from records that are already bytes
write_stride = _section("stride")
write_echo = _section("echo")

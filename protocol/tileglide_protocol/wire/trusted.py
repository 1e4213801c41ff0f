"""Writers for what a server sends on every tick, from values that its own world has made.

They are derived from the same layouts as `codec`, but skip the range checks. Each takes a bare
tuple in place of a named one.
"""

import construct as c

from tileglide_protocol.messages import MapStart
from tileglide_protocol.records import Appear, Clear, Step
from tileglide_protocol.wire.derive import Writer, trusting_writer_of
from tileglide_protocol.wire.fields import Layout, Tagged
from tileglide_protocol.wire.message_layout import SECTION_TAGS, SECTIONS, SERVER_MESSAGES, framed
from tileglide_protocol.wire.record_layout import RECORD


def _one_kind(tagged: Tagged, kind: type) -> Writer:
    tag, layout = tagged.by_kind[kind]
    return trusting_writer_of(layout, tag)


def _section(name: str, content: Layout | None = None) -> Writer:
    return trusting_writer_of(framed(content or SECTIONS[name]), bytes([SECTION_TAGS[name]]))


write_map_start = _one_kind(SERVER_MESSAGES, MapStart)
write_appear = _one_kind(RECORD, Appear)
write_step = _one_kind(RECORD, Step)
write_clear = _one_kind(RECORD, Clear)

# Each of these writes a whole section.
write_tiles = _section("tiles")
write_sight = _section("sight")
write_entities = _section("entities", c.GreedyBytes)  # from records that are already bytes
write_stride = _section("stride")
write_echo = _section("echo")

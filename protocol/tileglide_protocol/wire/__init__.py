"""Messages as bytes.

- The `*_layout` modules declare every field once, in construct, from the strict parts in `fields`.
- `derive` turns a layout into plain Python, which does the usual reading and writing. `reference`
  runs construct itself, which names the field at fault.
- `codec` is the way in. `trusted` has the server's writers for every tick.
- `parts` splits and joins a MAP. `transcript` and `hex_text` write messages for people to read.
"""

from tileglide_protocol.wire.codec import (
    decode_client,
    decode_server,
    decode_snapshot,
    encode,
    encode_snapshot,
    refusal_for,
)

__all__ = [
    "decode_client",
    "decode_server",
    "decode_snapshot",
    "encode",
    "encode_snapshot",
    "refusal_for",
]

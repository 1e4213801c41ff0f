"""Messages as bytes.

The `*_layout` modules define the format in construct, from the strict parts in `fields`.
`reference` runs them, the `fast*` modules are tested shortcuts, `parts` splits and joins a MAP, and
`codec` is the way in. `transcript` and `hex_text` write the same messages for people to read.
"""

from tileglide_protocol.wire.codec import (
    decode_client,
    decode_server,
    decode_snapshot,
    encode,
    encode_snapshot,
)

__all__ = ["decode_client", "decode_server", "decode_snapshot", "encode", "encode_snapshot"]

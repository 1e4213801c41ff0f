"""Messages as bytes.

The `*_layout` modules define the format in construct, from the strict parts in `fields`.
`reference` runs them, `fast` has tested shortcuts, and `codec` is the way in.
"""

from tileglide_protocol.wire.codec import (
    decode_client,
    decode_server,
    decode_snapshot,
    encode,
    encode_snapshot,
)

__all__ = ["decode_client", "decode_server", "decode_snapshot", "encode", "encode_snapshot"]

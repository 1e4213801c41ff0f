"""Holds the parts of a MAP until all have come."""

from tileglide_protocol.messages import Continuation, MapStart, Snapshot
from tileglide_protocol.wire import decode_snapshot
from tileglide_protocol.wire.parts import Joiner


class Staging:
    """Nothing of a MAP is read, let alone shown, before its last part is here."""

    def __init__(self) -> None:
        self._joiner = Joiner()

    def add(self, part: MapStart | Continuation) -> Snapshot | None:
        """The whole MAP, if this part completes it. An error discards what was staged."""
        if (whole := self._joiner.add(part)) is None:
            return None
        header, bodies = whole
        return decode_snapshot(header, b"".join(bodies))

"""Holds the parts of a MAP until all have come."""

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.messages import Continuation, MapStart, Snapshot
from tileglide_protocol.wire import decode_snapshot


class Staging:
    """Joins continuations. Its memory is bounded by the count that the MAP announced."""

    def __init__(self) -> None:
        self._start: MapStart | None = None
        self._bodies: list[bytes] = []

    def add(self, part: MapStart | Continuation) -> Snapshot | None:
        """The whole MAP, if this part completes it. An error discards what was staged."""
        start, self._start = self._start, None
        if isinstance(part, MapStart):
            if start is not None:
                raise ProtocolError("map", f"it began before continuation {len(self._bodies)}")
            start, self._bodies = part, []
        elif start is None:
            raise ProtocolError("continuation", "no MAP is waiting for one")
        elif part.simulation_tick != start.header.simulation_tick:
            raise ProtocolError("continuation.simulation_tick", "it differs from its MAP's")
        elif part.part != len(self._bodies):
            raise ProtocolError("continuation.part", f"{part.part}, not {len(self._bodies)}")

        self._bodies.append(part.body)
        if len(self._bodies) > start.continuations:
            return decode_snapshot(start.header, b"".join(self._bodies))
        self._start = start
        return None

"""Cuts a MAP that is too large for one message into parts, and joins them again."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from tileglide_protocol import limits
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.messages import Continuation, MapHeader, MapStart
from tileglide_protocol.wire.message_layout import MAP_HEADER

MAP_START_BYTES = 2 + MAP_HEADER.sizeof()  # with the tag and the count of continuations
# The same for every part: a continuation's own header is the shorter one.
BODY_BYTES = limits.MAX_SERVER_MESSAGE_BYTES - MAP_START_BYTES


def usual_sizes(body_bytes: int) -> list[int]:
    """How many bytes of a body each part holds, when all but the last are full."""
    return [min(BODY_BYTES, body_bytes - at) for at in range(0, body_bytes or 1, BODY_BYTES)]


def split(header: MapHeader, body: bytes, sizes: Sequence[int]) -> list[MapStart | Continuation]:
    """A MAP's parts, with bodies of the given sizes."""
    first, *rest = (body[start:end] for start, end in pairwise(accumulate(sizes, initial=0)))
    if len(rest) > limits.MAX_CONTINUATIONS:
        raise ProtocolError("map.continuations", f"more than {limits.MAX_CONTINUATIONS} needed")
    tick = header.simulation_tick
    continuations = (Continuation(tick, part, chunk) for part, chunk in enumerate(rest, 1))
    return [MapStart(len(rest), header, first), *continuations]


class Joiner:
    """Collects a MAP's parts. Its memory is bounded by the count that the MAP announced."""

    def __init__(self) -> None:
        self._start: MapStart | None = None
        self._bodies: list[bytes] = []

    @property
    def awaited(self) -> int | None:
        """The number of the continuation that must come next, if any must."""
        return None if self._start is None else len(self._bodies)

    def add(self, part: MapStart | Continuation) -> tuple[MapHeader, list[bytes]] | None:
        """The header and all bodies, if this part is the last. An error discards what was held."""
        start, bodies = self._start, self._bodies
        self._start, self._bodies = None, []
        if isinstance(part, MapStart):
            if start is not None:
                raise ProtocolError("map", f"it began before continuation {len(bodies)}")
            start = part
        elif start is None:
            raise ProtocolError("continuation", "no MAP is waiting for one")
        elif part.simulation_tick != start.header.simulation_tick:
            raise ProtocolError("continuation.simulation_tick", "it differs from its MAP's")
        elif part.part != len(bodies):
            raise ProtocolError("continuation.part", f"{part.part}, not {len(bodies)}")

        bodies.append(part.body)
        if len(bodies) > start.continuations:
            return start.header, bodies
        self._start, self._bodies = start, bodies
        return None

"""The entities that need no special care on a tick, as the rows of a table.

An entity is *quiet* if it has one part and no news, and is at rest or on one level step. Nearly all
are. A viewer keeps one in sight, loses it or gains it, and numpy writes those three records for
thousands at a time. They are tested equal to what `records` writes.
"""

import struct
from collections.abc import Mapping
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.look import Look
from tileglide_protocol.records import Appear, Clear, ClearReason, Step
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire.look_layout import TRAITS_KEPT
from tileglide_protocol.wire.record_layout import pace_of
from tileglide_protocol.wire.trusted import record_start, write_traits
from tileglide_server.interest.arrays import Integers, Mask
from tileglide_server.interest.records import traits_of
from tileglide_server.world import NOWHERE, Body

NOT_QUIET = -1
Records = NDArray[np.object_]  # of bytes

_COLUMNS = (
    *("entity_id", "generation", "motion_flags", "x", "y", "depth", "height"),
    *("direction", "duration", "glide_end", "steps", "address", "origin"),
)
_ROW = struct.Struct(f"{len(_COLUMNS)}q")
_UNDER_WAY = pace_of(0, 0, under_way=True)
_LOOK = attrgetter("look")


class QuietEntities:
    """Those of one region on one tick."""

    def __init__(self, entities: Mapping[int, Body], tick: int) -> None:
        self.others: list[Body] = []
        """The rest, but for the invisible."""
        self._bodies: list[Body] = []
        table = np.frombuffer(self._read(entities, tick * SUBTICKS), np.int64)
        self._columns = dict(zip(_COLUMNS, table.reshape(-1, len(_COLUMNS)).T, strict=True))
        self.ids: Integers = self._columns["entity_id"]
        self.addresses: Integers = self._columns["address"]
        self.origins: Integers = self._columns["origin"]
        """The address that each glides from, or `NOWHERE`."""
        self.has_stepped: Mask = self._columns["steps"] != 0
        self._paces = pace_of(self._columns["direction"], self._columns["duration"], False)
        self._rows = np.full(self.ids.max(initial=0) + 2, NOT_QUIET)
        self._rows[self.ids] = np.arange(len(self.ids))

    def rows_of(self, ids: Integers) -> Integers:
        """For each ID, a row or `NOT_QUIET`."""
        return self._rows.take(ids, mode="clip")

    def steps(self, rows: Integers) -> NDArray[np.void]:
        """The record of each row for a viewer that keeps it in sight. It must have stepped."""
        return self._write(Step, rows, pace=self._paces | _UNDER_WAY)

    def clears(self, rows: Integers) -> Records:
        """The record of each row for a viewer that loses sight of it."""
        return _whole(self._write(Clear, rows, reason=ClearReason.OUT_OF_SIGHT)).astype(object)

    def appears(self, rows: Integers, origin_seen: Mask) -> Records:
        """The record of each row for a viewer that gains sight of it."""
        appears = self._write(Appear, rows, pace=self._paces)
        appears["pace"] |= origin_seen * np.uint16(_UNDER_WAY)
        traits, wanted = np.empty(len(self.ids), object), np.bincount(rows).nonzero()[0]
        looks = map(_LOOK, map(self._bodies.__getitem__, wanted.tolist()))
        traits[wanted] = np.fromiter(map(_traits_bytes, looks), object)
        records: Records = _whole(appears).astype(object) + traits[rows]
        return records

    def _write(self, kind: type, rows: Integers, **given: Any) -> NDArray[np.void]:
        """Some rows' records, up to any traits. A field that is not given is a column."""
        tag, fields = record_start(kind)
        records = np.empty(len(self.ids), [("tag", f"S{len(tag)}"), *fields])
        records["tag"] = tag
        for name, _ in fields:
            records[name] = given[name] if name in given else self._columns[name]
        return _whole(records).take(rows).view(records.dtype)

    def _read(self, entities: Mapping[int, Body], now: int) -> bytes:
        table, pack, before = [], _ROW.pack, now - SUBTICKS
        for entity_id, body in entities.items():
            if body.invisible:
                continue
            leg, steps = body.leg, body.steps_this_tick
            if body.news is not None or steps > 1 or body.size > 1:
                self.others.append(body)
                continue
            if leg is None or leg.glide_end <= before:
                duration, glide_end, origin = 0, -SUBTICKS, NOWHERE
            elif leg.is_level and leg.direction is body.facing:
                duration, glide_end, origin = leg.duration, leg.glide_end - now, leg.origin.address
            else:
                self.others.append(body)
                continue
            here = body.footing
            x, y, depth = here.tile
            row = pack(
                entity_id, body.generation, body.motion_flags, x, y, depth, here.height,
                body.facing, duration, glide_end, steps, here.address, origin,
            )  # fmt: skip
            table.append(row)
            self._bodies.append(body)
        return b"".join(table)


def _whole(records: NDArray[np.void]) -> NDArray[np.void]:
    """Records as mere bytes, which numpy copies whole and not field by field."""
    return records.view(f"V{records.itemsize}")


@lru_cache(TRAITS_KEPT)
def _traits_bytes(look: Look) -> bytes:
    return write_traits(traits_of(look))

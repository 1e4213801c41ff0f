"""One pass over a region's entities, which turns the plain ones into the rows of a table.

An entity is *plain* on a tick if it has one part and no news, and is at rest or on one level step.
Nearly all are. A viewer keeps one in sight, loses it or gains it, and numpy can write those three
records for thousands at a time. They are tested equal to what `records.tell` gives.
"""

import struct
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire.fast_records import APPEAR
from tileglide_protocol.wire.record_layout import APPEAR_TAG, CLEAR_TAG, DIRECTION_SHIFT, UNDER_WAY
from tileglide_server.interest.records import plain_traits
from tileglide_server.interest.runs import Indices
from tileglide_server.world.body import Body
from tileglide_server.world.ground import NOWHERE

NOT_PLAIN = -1

_TAG, _ID, _FLAGS, _PACE = ("tag", "u1"), ("id", ">u4"), ("flags", "u1"), ("pace", ">u2")
_STEP = np.dtype([_PACE, _ID, _FLAGS])
_CLEAR = np.dtype([_TAG, _ID, ("reason", "u1")])
_APPEAR = np.dtype([_TAG, _ID, ("generation", "V2"), _FLAGS, ("place", "V6"), _PACE, ("end", "V2")])
_COLUMNS = np.dtype([("appear", _APPEAR), ("steps", "u1"), ("address", ">i4"), ("origin", ">i4")])
_ROW = struct.Struct(f"{APPEAR.format}Bii")


class Census:
    """A region's entities on one tick. Its arrays have a row for each plain one."""

    def __init__(self, entities: Mapping[int, Body], tick: int) -> None:
        self.entities = entities
        self.tick = tick
        self.others: list[Body] = []
        """Those that are visible, but not plain."""
        self._plain: list[Body] = []
        table = np.frombuffer(self._count(), _COLUMNS)
        self._appears = table["appear"]
        self.ids: Indices = self._appears["id"].astype(np.int64)
        self.addresses: Indices = table["address"].astype(np.int64)
        self.stepped: NDArray[np.bool_] = table["steps"] != 0
        # Each has one item too many, which is what a clipped ID or `NOT_PLAIN` finds.
        self._origins = np.append(table["origin"], NOWHERE)
        self._rows = np.full(max(entities, default=0) + 2, NOT_PLAIN)
        self._rows[self.ids] = np.arange(len(table))

    def rows_of(self, ids: Indices) -> Indices:
        """For each ID, a row or `NOT_PLAIN`."""
        return self._rows.take(ids, mode="clip")

    def origins_of(self, ids: Indices) -> Indices:
        """For each ID, the address that it glides from, if it is plain and does."""
        return self._origins[self.rows_of(ids)]

    def steps(self, rows: Indices) -> bytes:
        """The step of each row, joined. They must all have stepped."""
        steps = np.empty(len(self.ids), _STEP)
        steps[:] = self._appears[["pace", "id", "flags"]]
        steps["pace"] |= UNDER_WAY
        return _opaque(steps).take(rows).tobytes()

    def clears(self, rows: Indices) -> NDArray[np.object_]:
        """The record of each row for a viewer that loses sight of it."""
        clears = np.empty(len(rows), _CLEAR)
        clears["tag"], clears["id"] = CLEAR_TAG, self.ids[rows]
        clears["reason"] = ClearReason.OUT_OF_SIGHT
        return _opaque(clears).astype(object)

    def appears(self, rows: Indices, origin_seen: NDArray[np.bool_]) -> NDArray[np.object_]:
        """The record of each row for a viewer that gains sight of it."""
        appears = _opaque(self._appears).take(rows)
        appears.view(_APPEAR)["pace"] |= origin_seen * np.uint16(UNDER_WAY)
        traits, wanted = np.empty(len(self.ids), object), np.bincount(rows).nonzero()[0]
        newcomers = map(self._plain.__getitem__, wanted.tolist())
        traits[wanted] = np.fromiter(map(plain_traits, newcomers), object)
        records: NDArray[np.object_] = appears.astype(object) + traits[rows]
        return records

    def _count(self) -> bytes:
        table, pack = [], _ROW.pack
        now = self.tick * SUBTICKS
        before = now - SUBTICKS
        for who, each in self.entities.items():
            if each.invisible:
                continue
            leg, steps = each.leg, each.steps_this_tick
            if each.news is not None or steps > 1 or each.size > 1:
                self.others.append(each)
                continue
            if leg is None or leg.glide_end <= before:
                duration, end, origin = 0, -SUBTICKS, NOWHERE
            elif leg.is_level and leg.direction is each.facing:
                duration, end, origin = leg.duration, leg.glide_end - now, leg.origin.address
            else:
                self.others.append(each)
                continue
            here, pace = each.footing, each.facing << DIRECTION_SHIFT | duration
            x, y, depth = here.tile
            self._plain.append(each)
            row = pack(
                APPEAR_TAG, who, each.generation, each.motion_flags, x, y, depth, here.height,
                pace, end, steps, here.address, origin,
            )  # fmt: skip
            table.append(row)
        return b"".join(table)


def _opaque(records: NDArray[np.void]) -> NDArray[np.void]:
    """Records as mere bytes, which numpy copies whole and not field by field."""
    return records.view(f"V{records.itemsize}")

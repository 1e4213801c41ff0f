"""The entities that need no special care on a tick, as the rows of a table.

An entity is *quiet* if it has one part and no news, and is at rest or on one level step. Nearly all
are. A viewer keeps one in sight, loses it or gains it, and numpy writes those three records for
thousands at a time. They are tested equal to what `records` writes.
"""

import struct
from collections.abc import Mapping
from operator import add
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
from tileglide_server.world import NOWHERE, Body, Region

NOT_QUIET = -1

_COLUMNS = (
    *("entity_id", "generation", "motion_flags", "address", "height"),
    *("direction", "duration", "glide_end", "steps", "origin"),
)
_ROW = struct.Struct(f"{len(_COLUMNS)}q")
_UNDER_WAY = pace_of(0, 0, under_way=True)


class TraitBytes:
    """The bytes of the looks that have appeared lately. It goes by identity, to save hashing."""

    def __init__(self) -> None:
        self._by_id: dict[int, bytes] = {}
        self._looks: list[Look] = []  # so that no other object gets one of those IDs

    def of(self, looks: list[Look]) -> list[bytes]:
        """The traits that each look's appearance carries."""
        try:
            return list(map(self._by_id.__getitem__, map(id, looks)))
        except KeyError:
            if len(self._looks) > max(TRAITS_KEPT // 8, 4 * len(looks)):
                self._by_id, self._looks = {}, []
        for look in looks:
            if id(look) not in self._by_id:
                self._by_id[id(look)] = write_traits(traits_of(look))
                self._looks.append(look)
        return self.of(looks)


class QuietEntities:
    """Those of one region on one tick."""

    def __init__(self, region: Region) -> None:
        self.others: list[Body] = []
        """The rest, but for the invisible."""
        self._looks: list[Look] = []
        self._ground = region.ground
        table = np.frombuffer(self._read(region.entities, region.calendar.tick), np.int64)
        self._columns = dict(zip(_COLUMNS, table.reshape(-1, len(_COLUMNS)).T, strict=True))
        self.ids: Integers = self._columns["entity_id"]
        self.addresses: Integers = self._columns["address"]
        self.origins: Integers = self._columns["origin"]
        """The address that each glides from, or `NOWHERE`."""
        self.has_stepped: Mask = np.append(self._columns["steps"] != 0, False)
        """It has one more item, for the row `NOT_QUIET`."""
        self._paces = pace_of(self._columns["direction"], self._columns["duration"], False)
        self._rows = np.full(self.ids.max(initial=0) + 2, NOT_QUIET)
        self._rows[self.ids] = np.arange(len(self.ids))

    def rows_of(self, ids: Integers) -> Integers:
        """For each ID, a row or `NOT_QUIET`."""
        return self._rows.take(ids, mode="clip")

    def steps(self, rows: Integers) -> NDArray[np.void]:
        """The record of each row for a viewer that keeps it in sight. It must have stepped."""
        return self._write(Step, rows, pace=self._paces | _UNDER_WAY)

    def clears(self, rows: Integers) -> NDArray[np.void]:
        """The record of each row for a viewer that loses sight of it."""
        return self._write(Clear, rows, reason=ClearReason.OUT_OF_SIGHT)

    def appears(self, rows: Integers, origin_seen: Mask, traits: TraitBytes) -> list[bytes]:
        """The record of each row for a viewer that gains sight of it."""
        ground = self._ground
        y, in_row = np.divmod(self.addresses, ground.down)
        x, level = np.divmod(in_row, ground.across)
        x, y = x + (ground.bounds.x - ground.margin), y + (ground.bounds.y - ground.margin)

        # An entity has two such records, and many viewers share each.
        cases = 2 * rows + origin_seen
        wanted = np.bincount(cases).nonzero()[0]
        starts = self._write(
            Appear, wanted // 2, x=x, y=y, depth=level + ground.depths.start, pace=self._paces
        )
        starts["pace"] |= (wanted % 2 * _UNDER_WAY).astype(np.uint16)
        ends = traits.of(list(map(self._looks.__getitem__, (wanted // 2).tolist())))
        records = np.empty(wanted[-1] + 1, object)
        records[wanted] = np.fromiter(map(add, _whole(starts).tolist(), ends), object, len(ends))
        in_order: list[bytes] = records.take(cases).tolist()
        return in_order

    def _write(self, kind: type, rows: Integers, **given: Any) -> NDArray[np.void]:
        """Some rows' records, up to any traits. A field that is not given is a column."""
        tag, fields = record_start(kind)
        records = np.empty(len(self.ids), [("tag", f"S{len(tag)}"), *fields])
        records["tag"] = tag
        for name, _ in fields:
            records[name] = given[name] if name in given else self._columns[name]
        return _whole(records).take(rows).view(records.dtype)

    def _read(self, entities: Mapping[int, Body], tick: int) -> bytes:
        table, looks, pack = [], self._looks, _ROW.pack
        now, before = tick * SUBTICKS, (tick - 1) * SUBTICKS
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
            row = pack(
                entity_id, body.generation, body.motion_flags, here.address, here.height,
                body.facing, duration, glide_end, steps, origin,
            )  # fmt: skip
            table.append(row)
            looks.append(body.look)
        return b"".join(table)


def _whole(records: NDArray[np.void]) -> NDArray[np.void]:
    """Records as mere bytes, which numpy copies whole and not field by field."""
    return records.view(f"V{records.itemsize}")

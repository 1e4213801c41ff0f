"""Measures a panel: where each of its rows and cells goes, for a width. It draws nothing.

Consecutive rows with the same number of cells form a table, and share their columns' widths.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pygame import Rect

from tileglide_client.input.panels import stops_of, takes_digits
from tileglide_client.view.interface.style import LARGE, PAD, SMALL, TEXT, TITLE, Style
from tileglide_client.view.text.lettering import width_of, wrapped
from tileglide_protocol.panels import (
    Bar,
    Field,
    Icon,
    Invite,
    Panel,
    PanelCell,
    PanelPlace,
    Row,
    Text,
    TextStyle,
)

ICON_SIDE, _KEY_COLUMN = 32, 26
MIDDLE_PLACES = (PanelPlace.CENTRE, PanelPlace.DRAWER, PanelPlace.BOTTOM)
_GAP = 8
_LEAST_BAR, _BAR_HEIGHT, _LEAST_FIELD, _FIELD_HEIGHT = 100, 20, 180, 28
# Room above and below a row that can be picked, so that it is easy to hit.
_ROW_PAD = 4
_MOST_LINES = 256
# A value of more lines than this goes under its label, across the whole panel.
_MOST_LINES_BESIDE_LABEL = 2
# For each place: a panel's least and greatest width, and the size of its plain and its large text.
_MEASURES = {
    PanelPlace.CORNER: (232, 232, TEXT - 1, LARGE + 2),
    PanelPlace.TOP: (80, 520, TEXT + 2, TITLE),
    PanelPlace.SIDE: (192, 260, TEXT - 1, LARGE + 2),
    PanelPlace.BANNER: (0, 900, TITLE + 4, 3 * TITLE),
    PanelPlace.CENTRE: (320, 460, TEXT + 2, TITLE + 4),
    PanelPlace.BOTTOM: (620, 620, TEXT + 2, TITLE),
    PanelPlace.DRAWER: (320, 460, TEXT + 2, TITLE + 4),
}


class PlacedCell(NamedTuple):
    """A cell, and its area within its row."""

    cell: PanelCell
    area: Rect
    lines: Sequence[str]  # its text, or an invite's link, wrapped
    align: str  # "midleft", "center" or "midright"


class PlacedRow(NamedTuple):
    """A row, and its place among all of the panel's rows."""

    top: int
    height: int
    cells: list[PlacedCell]


class Table(NamedTuple):
    """All of a panel's rows. Its width includes the panel's margins."""

    width: int
    height: int
    rows: list[PlacedRow]
    is_numbered: bool  # whether its rows show their digit keys


def text_size(place: PanelPlace, cell: Text) -> int:
    """The size of a cell's letters, as for the usual window."""
    return _MEASURES[place][3 if cell.style is TextStyle.LARGE else 2]


def invite_link(page_url: str, code: str) -> str:
    """The link that joins an instance, or nothing for a client with no address."""
    return page_url and f"{page_url}#room={code}"


def measure(style: Style, panel: Panel, widest: int, page_url: str) -> Table:
    """Lays a panel's rows out, in no more than `widest` pixels."""
    table = _measure(style, panel, style.px(_MEASURES[panel.place][1]), page_url)
    return table if table.width <= widest else _measure(style, panel, widest, page_url)


@lru_cache(maxsize=64)
def _measure(style: Style, panel: Panel, widest: int, page_url: str) -> Table:
    ruler, stops = _Ruler(style, panel.place, page_url), {*stops_of(panel)}
    is_numbered = takes_digits(panel) and panel.place in MIDDLE_PLACES
    pad, gap, indent = style.px(PAD + 2), style.px(_GAP), style.px(_KEY_COLUMN) * is_numbered
    groups = [
        ([row for _, row in run], is_stop)
        for (_, is_stop), run in groupby(
            enumerate(panel.rows), key=lambda each: (len(each[1].cells), each[0] in stops)
        )
    ]
    columns = [[*zip(*(row.cells for row in rows), strict=True)] for rows, _ in groups]
    natural = [[max(_width(ruler, cell) for cell in column) for column in each] for each in columns]
    needed = [
        sum(widths) + gap * (len(widths) - 1) + indent * is_stop
        for widths, (_, is_stop) in zip(natural, groups, strict=True)
    ]
    title = math.ceil(width_of(panel.title, style.px(title_size(panel.place)))) + 2 * pad
    least = style.px(_MEASURES[panel.place][0])
    width = min(max(least, max([title, *needed]) + 2 * pad), widest)

    placed, top = [], 0
    for (rows, is_stop), cells, widths in zip(groups, columns, natural, strict=True):
        left = pad + indent * is_stop
        room = width - pad - left - gap * (len(widths) - 1)
        shares = _share_out(cells, widths, room, grows_last=panel.place is PanelPlace.CORNER)
        for row in rows:
            placed.append(_row(ruler, row, left, tuple(shares), is_stop=is_stop)._replace(top=top))
            top += placed[-1].height
        top += gap // 2
    return Table(width, top, placed, is_numbered)


def title_size(place: PanelPlace) -> int:
    """The size of a panel's title, as for the usual window."""
    return 2 * TITLE if place is PanelPlace.BANNER else _MEASURES[place][2] + 2


def _share_out(
    columns: list[tuple[PanelCell, ...]], widths: list[int], room: int, *, grows_last: bool
) -> list[int]:
    """Gives spare room to one column, or takes what is lacking from the widest ones."""
    if widths and sum(widths) <= room:

        def claim(at: int) -> tuple[bool, bool, int]:
            kinds = {*map(type, columns[at])}
            return bool(kinds & {Bar, Field}), kinds != {Icon}, at if grows_last else widths[at]

        grown = max(range(len(widths)), key=claim)
        return [each + (room - sum(widths)) * (at == grown) for at, each in enumerate(widths)]
    shares = widths.copy()
    for done, at in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        shares[at] = max(min(widths[at], room // (len(widths) - done)), 1)
        room -= shares[at]
    return shares


class _Ruler(NamedTuple):
    style: Style
    place: PanelPlace
    page_url: str

    def width(self, cell: PanelCell) -> int:
        """What a cell takes if nothing wraps."""
        px = self.style.px
        match cell:
            case Text():
                size = px(text_size(self.place, cell))
                # Wrapping adds words up one by one, which comes to a little more than a line does.
                widths = (width_of(line, size) + line.count(" ") for line in cell.text.split("\n"))
                return math.ceil(max(widths)) + 2
            case Invite(code):
                link = width_of(invite_link(self.page_url, code), px(SMALL))
                return math.ceil(max(link, width_of(code, px(TITLE)))) + 2
            case Icon():
                return px(ICON_SIDE)
        return px(_LEAST_BAR if isinstance(cell, Bar) else _LEAST_FIELD)

    def row(self, row: Row, left: int, widths: tuple[int, ...], *, is_stop: bool) -> PlacedRow:
        gap, pad = self.style.px(_GAP), self.style.px(_ROW_PAD if is_stop else 1)
        cells, x = [], left
        for at, (cell, width) in enumerate(zip(row.cells, widths, strict=True)):
            cells.append(self._cell(cell, x, width, self._alignment(row, at, is_stop=is_stop)))
            x += width + gap
        if [*map(type, row.cells)] == [Text, Text] and len(cells[0].lines) == 1:
            label, value = cells
            if len(value.lines) > _MOST_LINES_BESIDE_LABEL:
                value = self._cell(value.cell, left, x - gap - left, "midleft")
                label.area.top = pad
                value.area.top = label.area.bottom
                return PlacedRow(0, value.area.bottom + pad, [label, value])
        height = max((each.area.h for each in cells), default=gap) + 2 * pad
        for each in cells:
            is_label = len(each.lines) == 1 and not is_stop and Icon not in map(type, row.cells)
            each.area.top = (
                pad if is_label and self.place is PanelPlace.CORNER else (height - each.area.h) // 2
            )
        return PlacedRow(0, height, cells)

    def _alignment(self, row: Row, at: int, *, is_stop: bool) -> str:
        cell = row.cells[at]
        if len(row.cells) == 1 and not is_stop:
            is_large = isinstance(cell, Text) and cell.style is TextStyle.LARGE
            is_centred = is_large or self.place in (PanelPlace.TOP, PanelPlace.BANNER)
            return "center" if is_centred else "midleft"
        # A price or a score ends its row.
        is_figure = at == len(row.cells) - 1 and Text in map(type, row.cells[:at])
        return "midright" if is_figure and self.place is not PanelPlace.CORNER else "midleft"

    def _cell(self, cell: PanelCell, left: int, width: int, align: str) -> PlacedCell:
        px, lines = self.style.px, []
        match cell:
            case Text():
                size = px(text_size(self.place, cell))
                lines = wrapped(cell.text, size, width, _MOST_LINES)
                height, align = (
                    size * len(lines),
                    align if align == "center" or len(lines) == 1 else "midleft",
                )
            case Invite(code):
                link = invite_link(self.page_url, code)
                lines = wrapped(link, px(SMALL), width, _MOST_LINES) if link else []
                height, align = px(TITLE) + px(SMALL) * len(lines), "center"
            case Icon():
                height = px(ICON_SIDE)
            case _:
                height = px(_BAR_HEIGHT if isinstance(cell, Bar) else _FIELD_HEIGHT)
        return PlacedCell(cell, Rect(left, 0, width, height), lines, align)


# When one number in a long panel changes, the other rows need no measuring.
_width = lru_cache(maxsize=4096, typed=True)(_Ruler.width)
_row = lru_cache(maxsize=2048)(_Ruler.row)

"""Sprite sheets as people draw them, and their repacking into the one layout that clients know."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from tileglide_protocol import limits
from tileglide_protocol.manifest import Clip, ClipKind, Rect
from tileglide_server.rules import checks

# As on screen, in the order of the wire's rows.
_FACINGS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
_MOST_FRAMES = 32
_LARGEST_CELL_PX, _WIDEST_PX = 512, 8192


class Frames(NamedTuple):
    """Where one clip is in a sheet."""

    columns: Sequence[int]
    """Of its frames, in the order that they play. A column may come twice."""
    row: int = 0
    """Of its first facing. The others are in the rows below."""
    turns: bool = True
    """False if it has that one row, whichever way the figure faces."""


_FIRST_CELL = Frames((0,))


@dataclass(frozen=True)
class SheetLayout:
    """How a sheet is laid out: frames run across, and facings down."""

    columns: int = 1
    rows: int = 1
    """The cells of one character. Their size follows from the image's."""
    facings: Sequence[str] = ("down",)
    """The way that each row faces on screen: 1, 4 or 8 of `down`, `down-left`, `left` and so on."""
    idle: Frames = _FIRST_CELL
    walk: Frames | None = None
    strike: Frames | None = None
    throw: Frames | None = None
    cast: Frames | None = None
    fallen: Frames | None = None
    cell: tuple[int, int] | None = None
    """The cells' width and height, for a sheet that may go on past `columns` and `rows`."""
    characters: tuple[int, int] = (1, 1)
    """How many characters lie across and down in a sheet that is wider than it is tall."""

    def __post_init__(self) -> None:
        for name in ("columns", "rows"):
            checks.whole(f"a layout's {name}", getattr(self, name), 1, limits.MAX_SPRITE_PX)
        wanted = {1: {*self.facings} & {*_FACINGS}, 4: {*_FACINGS[::2]}, 8: {*_FACINGS}}
        if not self.facings or wanted.get(len(self.facings)) != {*self.facings}:
            known = ", ".join(_FACINGS)
            raise ValueError(f"facings are {self.facings!r}, not one, four or all of: {known}")
        for kind, frames in self.clips().items():
            what = f"the {kind.name.lower()} clip's"
            if not isinstance(frames, Frames):
                raise TypeError(f"{what} place is {frames!r}, not Frames(columns, row)")
            checks.whole(f"{what} number of frames", len(frames.columns), 1, _MOST_FRAMES)
            last_row = self.rows - (len(self.facings) if frames.turns else 1)
            checks.whole(f"{what} first row", frames.row, 0, last_row)
            for column in frames.columns:
                checks.whole(f"{what} column", column, 0, self.columns - 1)

    def clips(self) -> dict[ClipKind, Frames]:
        """Those that it has."""
        clips = {kind: getattr(self, kind.name.lower()) for kind in ClipKind}
        return {kind: frames for kind, frames in clips.items() if frames is not None}


STILL = SheetLayout()
RPG_MAKER = SheetLayout(
    3, 4, ("down", "left", "right", "up"), Frames([1]), Frames([0, 1, 2, 1]), characters=(4, 2)
)
_LPC_FACINGS = ("up", "left", "down", "right")
LPC_WALK = SheetLayout(9, 4, _LPC_FACINGS, Frames([0]), Frames(range(1, 9)))
LPC = SheetLayout(
    13,
    21,
    _LPC_FACINGS,
    idle=Frames([0], 8),
    walk=Frames(range(1, 9), 8),
    strike=Frames(range(6), 12),
    throw=Frames([3, 6, 8, 9, 11], 16),
    cast=Frames([1, 3, 4, 5, 6], 0),
    fallen=Frames(range(6), 20, turns=False),
    cell=(64, 64),
)


class Repacked(NamedTuple):
    """One character's clips, side by side in a new image."""

    png: bytes
    clips: tuple[Clip, ...]
    outline: tuple[int, int, int, int]  # of its first frame: left, top, right, bottom


def repack(sheet: Image.Image, layout: SheetLayout, character: int, scale: int) -> Repacked:
    """Raises ValueError if the sheet does not fit the layout."""
    left, top, width, height = _first_cell(sheet, layout, character)
    size = width * scale, height * scale
    checks.whole("a cell's longer side, in pixels,", max(size), 1, _LARGEST_CELL_PX)
    sheet, sources = sheet.convert("RGBA"), layout.clips()
    rows = _rows_by_facing(layout.facings)
    columns = sum(len(frames.columns) for frames in sources.values())
    checks.whole(
        "the number of pixels that its frames take, side by side,", columns * size[0], 1, 8192
    )
    atlas = Image.new("RGBA", (columns * size[0], len(rows) * size[1]))
    clips, x = [], 0
    for kind, frames in sources.items():
        turned = rows if frames.turns else (0,)
        clips.append(Clip(kind, Rect(x, 0, *size), len(frames.columns), len(turned)))
        for column in frames.columns:
            for facing, row in enumerate(turned):
                corner = left + column * width, top + (frames.row + row) * height
                cell = sheet.crop((*corner, corner[0] + width, corner[1] + height))
                atlas.paste(cell.resize(size, Image.Resampling.NEAREST), (x, facing * size[1]))
            x += size[0]
    facing_down = size[1] * _FACINGS.index("down") if clips[0].facings > 1 else 0
    outline = atlas.crop((0, facing_down, size[0], facing_down + size[1])).getbbox()
    if outline is None:
        raise ValueError("its first idle frame is empty: is that the right layout and character?")
    atlas.save(png := io.BytesIO(), "PNG")
    return Repacked(png.getvalue(), tuple(clips), outline)


def _first_cell(sheet: Image.Image, layout: SheetLayout, character: int) -> Rect:
    across, down = layout.characters if character or sheet.width > sheet.height else (1, 1)
    checks.whole("the character", character, 0, across * down - 1)
    columns, rows = across * layout.columns, down * layout.rows
    width, height = layout.cell or (sheet.width // columns, sheet.height // rows)
    needed = columns * width, rows * height
    fits = needed[0] <= sheet.width and needed[1] <= sheet.height
    if not (fits if layout.cell else needed == sheet.size):
        cells = f"{columns} × {rows} cells" + (f" of {width} × {height}" if layout.cell else "")
        raise ValueError(f"{sheet.width} × {sheet.height} pixels do not divide into {cells}")
    row, column = divmod(character, across)
    return Rect(column * layout.columns * width, row * layout.rows * height, width, height)


def _rows_by_facing(facings: Sequence[str]) -> tuple[int, ...]:
    """The sheet's row for each of the wire's. Of four facings, a diagonal shows the side."""
    if len(facings) == 1:
        return (0,)
    return tuple(facings.index(f if f in facings else f.split("-")[1]) for f in _FACINGS)

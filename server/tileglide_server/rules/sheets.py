"""Cuts a figure's frames out of a sheet that is laid out as a grid, and packs them for clients."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from tileglide_protocol import limits
from tileglide_protocol.manifest import Clip, ClipKind, Rect
from tileglide_server.rules import checks

# As on screen, in the order of the wire's rows.
FACINGS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
MOST_FRAMES = 32
LARGEST_CELL_PX, _WIDEST_PX = 512, 8192


class Frames(NamedTuple):
    """Where one clip is in a sheet."""

    columns: Sequence[int]
    """The columns of its frames, in the order that they play. A column may come twice."""
    row: int = 0
    """The row of its first facing. The other facings are in the rows below."""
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
    """How many characters lie across and down in a sheet that holds more than one."""
    maker: str = ""
    """The program whose own rules apply too. Only the ready-made layouts set it."""

    def __post_init__(self) -> None:
        for name in ("columns", "rows"):
            checks.whole(f"a layout's {name}", getattr(self, name), 1, limits.MAX_SPRITE_PX)
        wanted = {1: {*self.facings} & {*FACINGS}, 4: {*FACINGS[::2]}, 8: {*FACINGS}}
        if not self.facings or wanted.get(len(self.facings)) != {*self.facings}:
            known = ", ".join(FACINGS)
            raise ValueError(f"facings are {self.facings!r}, not one, four or all of: {known}")
        for kind, frames in self.clips().items():
            what = f"the {kind.name.lower()} clip's"
            if not isinstance(frames, Frames):
                raise TypeError(f"{what} place is {frames!r}, not Frames(columns, row)")
            checks.whole(f"{what} number of frames", len(frames.columns), 1, MOST_FRAMES)
            last_row = self.rows - (len(self.facings) if frames.turns else 1)
            checks.whole(f"{what} first row", frames.row, 0, last_row)
            for column in frames.columns:
                checks.whole(f"{what} column", column, 0, self.columns - 1)

    def clips(self) -> dict[ClipKind, Frames]:
        """The clips that the layout has."""
        clips = {kind: getattr(self, kind.name.lower()) for kind in ClipKind}
        return {kind: frames for kind, frames in clips.items() if frames is not None}


STILL = SheetLayout()
RPG_MAKER = SheetLayout(
    3,
    4,
    ("down", "left", "right", "up"),
    idle=Frames([1]),
    walk=Frames([0, 1, 2, 1]),
    characters=(4, 2),
    maker="RPG Maker",
)
RPG_MAKER_2000 = replace(RPG_MAKER, facings=("up", "right", "down", "left"), maker="RPG Maker 2000")
RPG_MAKER_XP = SheetLayout(4, 4, RPG_MAKER.facings, Frames([0]), Frames(range(4)))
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
    maker="LPC",
)

_RPG_MAKER_2000_SIZES = ((288, 256), (72, 128))  # of eight characters, and of one
# The heights at which the LPC generator's usual rows have ended, newest first.
_LPC_HEIGHTS = (54 * 64, 46 * 64, 21 * 64)
# Below them it adds four rows of larger cells for each move of a long weapon. By the cells' side
# and number, these are the clips that a block replaces, and the columns that each takes.
_LPC_OVERSIZE: dict[tuple[int, int], dict[ClipKind, Sequence[int]]] = {
    (192, 6): {ClipKind.STRIKE: range(6)},
    (192, 8): {ClipKind.STRIKE: range(8)},
    (128, 6): {ClipKind.STRIKE: range(6)},
    (128, 9): {ClipKind.IDLE: [0], ClipKind.WALK: range(1, 9)},
    (128, 13): {},  # a backhand, for which there is no clip
}

Cels = dict[ClipKind, list[list[Image.Image]]]
"""For each clip, a row of frames for each of `FACINGS`, or one row for all. Idle comes first."""


class Repacked(NamedTuple):
    """One character's clips, side by side in a new image."""

    png: bytes
    clips: tuple[Clip, ...]
    outline: tuple[int, int, int, int]  # of its first frame: left, top, right, bottom
    margin: tuple[int, int]  # around an idle cell, to make room for larger cells


def open_sheet(file: Path) -> Image.Image:
    """An image's pixels, read only once its size is known to be within the limit."""
    with Image.open(file) as sheet:
        checks.whole("its number of pixels", sheet.width * sheet.height, 1, limits.MAX_IMAGE_PIXELS)
        return sheet.copy()


def cut_sheet(sheet: Image.Image, file_name: str, layout: SheetLayout, character: int) -> Cels:
    """One character's frames. Raises ValueError if the sheet does not fit the layout."""
    marks = re.sub(r"[^!$].*", "", file_name)  # RPG Maker's: "!" for an object, "$" for only one
    is_opaque = not sheet.has_transparency_data
    if layout.maker == RPG_MAKER.maker and sheet.size in _RPG_MAKER_2000_SIZES:
        if sheet.mode == "P" and is_opaque:
            layout = RPG_MAKER_2000
        elif sheet.size == (288, 256) and "$" not in marks:
            raise ValueError(
                "288 × 256 pixels is RPG Maker 2000's size, whose rows face up, right, down and "
                "left: use RPG_MAKER_2000, or a SheetLayout with the facings that it has"
            )
    if layout.maker == RPG_MAKER_2000.maker and is_opaque:
        sheet = sheet.copy()
        sheet.info["transparency"] = 0 if sheet.mode == "P" else sheet.getpixel((0, 0))
    sheet = sheet.convert("RGBA")
    is_lone = "$" in marks or not (character or _holds_many(sheet, layout, "!" in marks))
    if (
        layout.maker == RPG_MAKER.maker
        and is_lone
        and _cuts_art(sheet, 3)
        and _is_four_across(sheet)
    ):
        raise ValueError("its frames are four across, and not three: use RPG_MAKER_XP")
    first = _first_cell(sheet, layout, (1, 1) if is_lone else layout.characters, character)
    if "!" in marks and layout.maker == RPG_MAKER.maker:
        # The rows of a chest or a door are the stages of its opening.
        stages = [_cell(sheet, first, 1, row) for row in range(layout.rows)]
        return {ClipKind.IDLE: [stages[:1]], ClipKind.FALLEN: [stages]}
    cels = {kind: _clip(sheet, first, layout, frames) for kind, frames in layout.clips().items()}
    return cels | _oversize_clips(sheet) if layout.maker == LPC.maker else cels


def repack(cels: Cels, scale: int) -> Repacked:
    """Puts frames into the one layout that clients know. Larger cells share their middle."""
    idle = cels[ClipKind.IDLE][0][0]
    margin_x = margin_y = 0
    for cel in (cel for rows in cels.values() for row in rows for cel in row):
        if cel.size != idle.size and (art := cel.getbbox()):
            x, y = (cel.width - idle.width) // 2, (cel.height - idle.height) // 2
            margin_x = max(margin_x, x - art[0], art[2] - x - idle.width)
            margin_y = max(margin_y, y - art[1], art[3] - y - idle.height)
    width, height = idle.width + 2 * margin_x, idle.height + 2 * margin_y
    size = width * scale, height * scale
    checks.whole("a cell's longer side, in pixels,", max(size), 1, LARGEST_CELL_PX)
    atlas_width = size[0] * sum(len(rows[0]) for rows in cels.values())
    checks.whole("the width of all its frames, in pixels,", atlas_width, 1, _WIDEST_PX)
    atlas = Image.new("RGBA", (atlas_width, size[1] * max(map(len, cels.values()))))
    clips, left = [], 0
    for kind, rows in cels.items():
        clips.append(Clip(kind, Rect(left, 0, *size), len(rows[0]), len(rows)))
        for facing, row in enumerate(rows):
            for frame, cel in enumerate(row):
                x, y = (cel.width - width) // 2, (cel.height - height) // 2
                cel = cel.crop((x, y, x + width, y + height)).resize(size, Image.Resampling.NEAREST)
                atlas.paste(cel, (left + frame * size[0], facing * size[1]))
        left += len(rows[0]) * size[0]
    facing_down = size[1] * FACINGS.index("down") if clips[0].facings > 1 else 0
    outline = atlas.crop((0, facing_down, size[0], facing_down + size[1])).getbbox()
    if outline is None:
        raise ValueError("its first idle frame is empty: is that the right layout and character?")
    atlas.save(png := io.BytesIO(), "PNG")
    return Repacked(png.getvalue(), tuple(clips), outline, (margin_x, margin_y))


def _holds_many(sheet: Image.Image, layout: SheetLayout, is_object: bool) -> bool:
    """RPG Maker takes every sheet without a "$" for eight, but artists often leave the "$" out."""
    across, down = layout.characters
    columns, rows = across * layout.columns, down * layout.rows
    if sheet.width > sheet.height or across * down == 1:
        return True
    if layout.cell or sheet.width % columns or sheet.height % rows:
        return False
    return is_object or not _cuts_art(sheet, columns)


def _is_four_across(sheet: Image.Image) -> bool:
    """Whether a sheet parts into four columns, with clear pixels beside each cut."""
    alpha = np.asarray(sheet.getchannel("A"))
    cuts = np.arange(1, 4) * sheet.width // 4
    return sheet.width % 4 == 0 and not (alpha[:, cuts - 1] & alpha[:, cuts]).any()


def _cuts_art(sheet: Image.Image, columns: int) -> bool:
    """Whether cutting a sheet into so many columns would run through its figures."""
    cuts = np.arange(1, columns) * sheet.width // columns
    pixels = np.asarray(sheet)
    before, left, right = (pixels[:, (cuts + dx).clip(0)].astype(int) for dx in (-2, -1, 0))
    crossed = (left[..., 3] > 0) & (right[..., 3] > 0)
    if 4 * crossed.any(axis=1).sum() < pixels[..., 3].any(axis=1).sum():
        return False
    # Frames that fill their cells touch as well, but there the colour jumps at the cut.
    across, beside = (np.abs(other - left).sum(axis=2) * crossed for other in (right, before))
    is_smooth = crossed.any(axis=0) & (across.sum(axis=0) <= 3 * beside.sum(axis=0))
    is_middle = np.abs(cuts / sheet.width - 0.5) < 0.01
    return bool(is_smooth[is_middle if crossed[:, is_middle].any() else ~is_middle].any())


def _first_cell(
    sheet: Image.Image, layout: SheetLayout, characters: tuple[int, int], character: int
) -> Rect:
    across, down = characters
    checks.whole("the character", character, 0, across * down - 1)
    columns, rows = across * layout.columns, down * layout.rows
    width, height = layout.cell or (sheet.width // columns, sheet.height // rows)
    needed = columns * width, rows * height
    fits = needed[0] <= sheet.width and needed[1] <= sheet.height
    if not (fits if layout.cell else needed == sheet.size):
        cells = f"{columns} × {rows} cells" + (f" of {width} × {height}" if layout.cell else "")
        raise ValueError(f"{sheet.width} × {sheet.height} pixels do not divide into {cells}")
    checks.whole("a cell's longer side, in pixels,", max(width, height), 1, LARGEST_CELL_PX)
    row, column = divmod(character, across)
    return Rect(column * layout.columns * width, row * layout.rows * height, width, height)


def _cell(sheet: Image.Image, first: Rect, column: int, row: int) -> Image.Image:
    x, y = first.x + column * first.width, first.y + row * first.height
    return sheet.crop((x, y, x + first.width, y + first.height))


def _clip(
    sheet: Image.Image, first: Rect, layout: SheetLayout, frames: Frames
) -> list[list[Image.Image]]:
    """A clip's frames. Of four facings, a diagonal shows the side."""
    facings, rows = layout.facings, [0]
    if frames.turns and len(facings) > 1:
        rows = [facings.index(f if f in facings else f.split("-")[1]) for f in FACINGS]
    return [[_cell(sheet, first, x, frames.row + row) for x in frames.columns] for row in rows]


def _oversize_clips(sheet: Image.Image) -> Cels:
    """The clips that an LPC sheet has in larger cells, since its usual rows lack the weapon."""
    body = np.asarray(_cell(sheet, Rect(0, 0, 64, 64), 0, 10).getchannel("A")) > 0

    def block_at(top: int) -> Rect | None:
        """The first cell of a block, which has the body in its middle and nothing in its corner."""
        for side in (192, 128):
            first, inset = Rect(0, top, side, side), (side - 64) // 2
            drawn = np.asarray(_cell(sheet, first, 0, 2).getchannel("A")) > 0
            middle = drawn[inset:-inset, inset:-inset]
            is_there = 2 * (middle & body).sum() > body.sum() and not drawn[:24, :40].any()
            if is_there and top + 4 * side <= sheet.height:
                return first
        return None

    tops = [top for top in _LPC_HEIGHTS if (sheet.height - top) % 256 == 0 and block_at(top)]
    top = end = tops[0] if tops else _LPC_HEIGHTS[-1]
    cels: Cels = {}
    while tops and (first := block_at(top)):
        art = sheet.crop((0, top, sheet.width, top + 4 * first.height)).getbbox() or (0, 0, 0, 0)
        if (clips := _LPC_OVERSIZE.get((first.width, -(-art[2] // first.width)))) is None:
            break
        cels = {kind: _clip(sheet, first, LPC, Frames(at)) for kind, at in clips.items()} | cels
        top += 4 * first.height
    unread = sheet.crop((0 if tops else 13 * 64, top, max(sheet.width, 13 * 64), sheet.height))
    if unread.getbbox():
        raise ValueError(
            f"it has oversize frames below pixel row {top} that are not understood, so a weapon "
            f"would be missing: export it with another weapon, or crop it to {end} pixels high"
        )
    return cels

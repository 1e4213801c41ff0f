"""What an entity looks like."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

from PIL import Image

from tileglide_protocol import limits, manifest
from tileglide_protocol.manifest import CLEAR, ClipKind, Colour
from tileglide_server.content import bundled_figures
from tileglide_server.rules import checks
from tileglide_server.rules.aseprite import cut_export
from tileglide_server.rules.sheets import STILL, Cels, SheetLayout, cut_sheet, open_sheet, repack

# A game may ask for the same sheet in a hook, on every call.
_SHEETS_KEPT = 1024
_sheets: dict[str, "Figure"] = {}
# A cycle of the walk clip is two paces, a tile each.
_TILES_A_CYCLE = 2


@dataclass(frozen=True)
class Figure:
    """The art of an entity. Make one with `sheet` or `stock`."""

    art: manifest.FigureArt
    sha256: bytes
    image: bytes = field(compare=False, repr=False)
    file: Path | None = field(compare=False)

    def __repr__(self) -> str:
        return f"<Figure {self.name}>"

    @property
    def name(self) -> str:
        """What bots and traces call it."""
        return self.art.name

    @staticmethod
    def sheet(
        path: str | Path,
        layout: SheetLayout = STILL,
        character: int = 0,
        *,
        name: str = "",
        foot: tuple[int, int] | None = None,
        scale: int = 1,
        glow: Sequence[int] | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> "Figure":
        """A figure from an image, or from the JSON that Aseprite exports beside its sheet.

        The path is relative to the file that names it.

        `foot` is the pixel of a cell that stands on the middle of a tile. `glow` is a halo's red,
        green, blue and alpha. `tags` renames Aseprite's tags, as in {"Chop": "strike"}.
        """
        if not isinstance(layout, SheetLayout):
            raise TypeError(f"the layout is {layout!r}, not a SheetLayout, such as RPG_MAKER")
        file = checks.file_beside(sys._getframe(1), path)
        name = name or (f"{file.stem}_{character}" if character else file.stem)
        settings = layout, character, name, foot, scale, glow, tags
        request = repr((file, file.stat().st_mtime_ns, settings))
        if request not in _sheets:
            if len(_sheets) >= _SHEETS_KEPT:
                _sheets.clear()
            try:
                cels = _cels_in(file, layout, character, tags or {})
                _sheets[request] = _figure_of(cels, file, name, foot, scale, glow)
            except (OSError, ValueError, Image.DecompressionBombError) as error:
                raise ValueError(f"{file.name}: {error}") from None
        return _sheets[request]

    @staticmethod
    def stock(name: str) -> "Figure":
        """One of the bundled figures. Wherever a figure is asked for, its name will do."""
        if name not in stock_figures():
            raise ValueError(f"no figure is named {name!r}: there are {', '.join(stock_figures())}")
        return stock_figures()[name]


def as_figure(figure: object) -> Figure:
    """A figure, or the bundled one with a name."""
    if isinstance(figure, Figure):
        return figure
    if not isinstance(figure, str):
        raise TypeError(f"the figure is {figure!r}, not a Figure or the name of a stock one")
    if "." in figure:
        raise ValueError(f"{figure!r} is no stock figure: for a file, use Figure.sheet({figure!r})")
    return Figure.stock(figure)


@cache
def stock_figures() -> dict[str, Figure]:
    """The bundled figures by name. They share one image."""
    atlas = bundled_figures()
    digest = sha256(atlas.image).digest()
    return {art.name: Figure(art, digest, atlas.image, None) for art in atlas.figures}


def _cels_in(file: Path, layout: SheetLayout, character: int, tags: Mapping[str, str]) -> Cels:
    if file.suffix.lower() in (".ase", ".aseprite"):
        raise ValueError("use Export Sprite Sheet in Aseprite, with JSON data, and name that JSON")
    if file.suffix.lower() != ".json":
        if tags:
            raise ValueError("tags are for the JSON that Aseprite exports, not for an image")
        return cut_sheet(open_sheet(file), file.name, layout, character)
    if layout is not STILL or character:
        raise ValueError("Aseprite's JSON says where its frames are: give no layout or character")
    return cut_export(file, tags)


def _figure_of(
    cels: Cels,
    file: Path,
    name: str,
    foot: tuple[int, int] | None,
    scale: int,
    glow: Sequence[int] | None,
) -> Figure:
    checks.whole("the scale", scale, 1, limits.MAX_FIGURE_SCALE)
    png, clips, (_, top, _, bottom), margin = repack(cels, scale)
    _, _, width, height = clips[0].first
    walk = next((clip.frames for clip in clips if clip.kind is ClipKind.WALK), 0)
    if foot is not None:
        x, y = (checks.whole("the foot's place", each, -512, 512) for each in foot)
        x, y = (x + margin[0]) * scale, (y + margin[1]) * scale
    elif walk or any(clip.facings > 1 or clip.kind is ClipKind.FALLEN for clip in clips):
        x, y = width // 2, bottom - scale  # a character stands on its lowest pixel
    else:
        x, y = width // 2, height - min(width, height) // 2  # a thing lies where a tile would
    halo = Colour(*(checks.whole("a part of the glow", each, 0, 255) for each in glow or CLEAR))
    name = checks.prose("the name", name, limits.MAX_NAME_BYTES)
    per_tile = max(walk // _TILES_A_CYCLE, 1)
    art = manifest.FigureArt(name, 0, x, y, max(y - top, 0), per_tile, halo, clips)
    return Figure(art, sha256(png).digest(), png, file)

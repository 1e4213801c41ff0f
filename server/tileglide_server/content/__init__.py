"""The bundled maps and figures. docs/art.md describes the files."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tileglide_protocol.manifest import CLEAR, Clip, ClipKind, Colour, FigureArt, Rect

__all__ = ["DEFAULT_MAP", "FigureAtlas", "bundled_figures", "bundled_maps"]

DEFAULT_MAP = "village"
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class FigureAtlas:
    """The stock figures, and the one image that they share."""

    image: bytes
    figures: tuple[FigureArt, ...]


def bundled_maps() -> dict[str, Path]:
    """Each bundled map's file, by name."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.tmj"))}


@cache
def bundled_figures() -> FigureAtlas:
    """Reads the figures' index and atlas."""
    index = json.loads((_FOLDER / "figures.json").read_bytes())
    return FigureAtlas(
        (_FOLDER / index["image"]).read_bytes(), tuple(map(_figure, index["figures"]))
    )


def _figure(entry: dict[str, Any]) -> FigureArt:
    foot_x, foot_y = entry["foot"]
    clips = tuple(
        Clip(ClipKind[name.upper()], Rect(*clip["first"]), clip["frames"], clip["facings"])
        for name, clip in entry["clips"].items()
    )
    glow = Colour(*entry.get("glow", CLEAR))
    sizes = entry["stature_px"], entry["frames_per_tile"]
    return FigureArt(entry["name"], 0, foot_x, foot_y, *sizes, glow, clips)

"""The bundled maps and figures. docs/art.md describes the files."""

import json
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from tileglide_protocol.manifest import CLEAR, Clip, ClipKind, Colour, Figure, Image, Manifest, Rect

__all__ = ["DEFAULT_MAP", "Figures", "bundled_figures", "bundled_maps"]

DEFAULT_MAP = "village"
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Figures:
    """The art of every kind of entity. It is the same on every map."""

    image: bytes
    figures: tuple[Figure, ...]

    @property
    def sha256(self) -> bytes:
        """The image's name on the wire."""
        return sha256(self.image).digest()

    def added_to(self, manifest: Manifest) -> Manifest:
        """A map's manifest, with these figures and their image."""
        figures = tuple(replace(figure, image=len(manifest.images)) for figure in self.figures)
        return replace(manifest, images=(*manifest.images, Image(self.sha256)), figures=figures)


def bundled_maps() -> dict[str, Path]:
    """Each bundled map's file, by name."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.tmj"))}


@cache
def bundled_figures() -> Figures:
    """Reads the figures' index and atlas."""
    index = json.loads((_FOLDER / "figures.json").read_bytes())
    return Figures((_FOLDER / index["image"]).read_bytes(), tuple(map(_figure, index["figures"])))


def _figure(entry: dict[str, Any]) -> Figure:
    foot_x, foot_y = entry["foot"]
    clips = tuple(
        Clip(ClipKind[name.upper()], Rect(*clip["first"]), clip["frames"], clip["facings"])
        for name, clip in entry["clips"].items()
    )
    glow = Colour(*entry.get("glow", CLEAR))
    sizes = entry["stature_px"], entry["frames_per_tile"]
    return Figure(entry["name"], 0, foot_x, foot_y, *sizes, glow, clips)

"""The traits of a look that change its figure's pixels: the layers over it, and its tint.

Each combination is an *outfit*, with a number that stands in for a figure's. Its cels are baked
once and cached like any other, since tinting each sprite on each frame is ten times as slow.
"""

from collections.abc import Callable
from operator import attrgetter

from pygame import SRCALPHA, Rect, Surface

from tileglide_client.view.art import Art, Cel
from tileglide_client.view.shades import multiply
from tileglide_protocol.look import DEFAULT_LOOK, Look
from tileglide_protocol.manifest import WHITE, ClipKind, Manifest

# A game that changes a tint on every tick would otherwise fill the table for ever.
_MOST_OUTFITS = 8192
_TRAITS = "figure", "layers", "tint"
outfit_of = attrgetter(*_TRAITS)


class Outfits(dict[tuple[object, ...], int]):
    """Numbers, by the `outfit_of` a look. A bare figure keeps its own number."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        self._figures = manifest.figures
        self._looks: dict[int, Look] = {}
        self._next_number = len(manifest.figures)

    def __missing__(self, outfit: tuple[object, ...]) -> int:
        look = DEFAULT_LOOK._replace(**dict(zip(_TRAITS, outfit, strict=True)))  # type: ignore[arg-type]
        if look == Look(look.figure):
            self[outfit] = look.figure
        else:
            self[outfit], self._looks[self._next_number] = self._next_number, look
            self._next_number += 1
        return self[outfit]

    def trim(self) -> None:
        """Forgets them all if there are too many. Call it when no number is in use."""
        if len(self) > _MOST_OUTFITS:
            self.clear()
            self._looks.clear()

    def bake(self, cel: Cel, cutout: Callable[[Cel], Art]) -> Art:
        """One cel of an outfit. Cutouts have alpha, not the colour key that a tint would break."""
        look = self._looks[cel.figure]
        parts = [cutout(self._cel_of(figure, cel)) for figure in (look.figure, *look.layers)]
        areas = [Rect((each.dx, each.dy), each.surface.size) for each in parts]
        box = areas[0].unionall(areas)
        surface = Surface(box.size, SRCALPHA)
        surface.fblits([(each.surface, (each.dx - box.x, each.dy - box.y)) for each in parts])
        if look.tint != WHITE:
            multiply(surface, look.tint)
        return Art(surface, box.x, box.y)

    def _cel_of(self, figure: int, cel: Cel) -> Cel:
        clips = {clip.kind: clip for clip in self._figures[figure].clips}
        if clip := clips.get(cel.clip):
            return cel._replace(figure=figure, frame=cel.frame % clip.frames)
        kind = ClipKind.FALLEN if cel.clip is ClipKind.FALLEN else ClipKind.IDLE
        return Cel(figure, kind, cel.facing, 0)

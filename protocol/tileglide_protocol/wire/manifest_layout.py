"""The bytes of a manifest."""

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.grid import Projection
from tileglide_protocol.manifest import (
    AnimationFrame,
    Clip,
    ClipKind,
    Colour,
    FigureArt,
    Flip,
    Image,
    Manifest,
    Rect,
    Sprite,
    Stance,
)
from tileglide_protocol.wire.fields import (
    I16,
    U8,
    U16,
    Listed,
    Numerous,
    Shaped,
    bits,
    checked,
    choice,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import BOUNDS

SHA256 = c.Bytes(32)
COLOUR = Shaped(Colour, red=U8, green=U8, blue=U8, alpha=U8)
_SIDE = within(U16, 1, limits.MAX_SPRITE_PX)
_SOURCE = Shaped(Rect, x=U16, y=U16, width=_SIDE, height=_SIDE)
_TILE_SIDE = within(U16, 1, limits.MAX_TILE_PX)

_SPRITE = Shaped(
    Sprite,
    image=U16,
    source=_SOURCE,
    target=Shaped(Rect, x=I16, y=I16, width=_SIDE, height=_SIDE),
    stance=choice(Stance),
    flip=bits(Flip),
    tint=COLOUR,
    frames=Listed(U8, Shaped(AnimationFrame, sprite=U16, duration_ms=within(U16, 1, 0xFFFF))),
)

_CLIP = Shaped(
    Clip,
    kind=choice(ClipKind),
    first=_SOURCE,
    frames=within(U8, 1, limits.MAX_ANIMATION_FRAMES),
    facings=checked(U8, lambda count: None if count in (1, 8) else f"{count} is not 1 or 8"),
)

_FIGURE = Shaped(
    FigureArt,
    name=text(limits.MAX_NAME_BYTES),
    image=U16,
    foot_x=I16,
    foot_y=I16,
    stature_px=within(U16, 0, limits.MAX_SPRITE_PX),
    frames_per_tile=within(U8, 1, 0xFF),
    glow=COLOUR,
    clips=Listed(within(U8, 1, len(ClipKind)), _CLIP),
)


def _dangling(manifest: Manifest) -> str | None:
    users: tuple[Sprite | FigureArt, ...] = manifest.sprites + manifest.figures
    if any(user.image >= len(manifest.images) for user in users):
        return "a sprite or a figure names an image that is not listed"
    frames = (frame for sprite in manifest.sprites for frame in sprite.frames)
    if any(not 1 <= frame.sprite <= len(manifest.sprites) for frame in frames):
        return "an animation names a sprite that is not listed"
    if any(ClipKind.IDLE not in (clip.kind for clip in each.clips) for each in manifest.figures):
        return "a figure has no idle clip"
    return None


MANIFEST = checked(
    Shaped(
        Manifest,
        projection=choice(Projection),
        tile_width=_TILE_SIDE,
        tile_height=_TILE_SIDE,
        storey_px=within(U16, 0, limits.MAX_SPRITE_PX),
        figure_scale=within(U8, 1, limits.MAX_FIGURE_SCALE),
        background=COLOUR,
        bounds=BOUNDS,
        images=Listed(
            within(U16, 0, limits.MAX_IMAGES), Shaped(Image, sha256=SHA256, colour_key=COLOUR)
        ),
        sprites=Listed(within(U16, 0, limits.MAX_SPRITES), Numerous(_SPRITE)),
        figures=Listed(within(U16, 0, limits.MAX_FIGURES), Numerous(_FIGURE)),
    ),
    _dangling,
)

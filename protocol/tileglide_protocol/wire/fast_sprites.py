"""A shortcut for reading a manifest's sprites, under the same terms as `fast`.

A manifest may list tens of thousands, which would freeze a client in construct for many seconds.
"""

import struct
from itertools import starmap
from typing import IO

from tileglide_protocol import limits
from tileglide_protocol.manifest import AnimationFrame, Colour, Flip, Rect, Sprite, Stance

_SPRITE = struct.Struct(">H4H2h2HBB4BB")
_FRAME = struct.Struct(">HH")
_STANCES, _ALL_FLIPS = tuple(Stance), sum(map(int, Flip))


def read_sprite(stream: IO[bytes]) -> Sprite | None:
    """The next sprite, or None if it is wrong."""
    fixed = stream.read(_SPRITE.size)
    if len(fixed) < _SPRITE.size:
        return None
    image, *edges, stance, flip, red, green, blue, alpha, frame_count = _SPRITE.unpack(fixed)
    source, target = Rect(*edges[:4]), Rect(*edges[4:])
    sides = source[2:] + target[2:]
    animation = stream.read(frame_count * _FRAME.size)
    if (
        len(animation) < frame_count * _FRAME.size
        or not 1 <= min(sides) <= max(sides) <= limits.MAX_SPRITE_PX
        or stance >= len(_STANCES)
        or flip & ~_ALL_FLIPS
    ):
        return None
    frames = tuple(starmap(AnimationFrame, _FRAME.iter_unpack(animation)))
    if not all(frame.duration_ms for frame in frames):
        return None
    tint = Colour(red, green, blue, alpha)
    return Sprite(image, source, target, _STANCES[stance], flip, tint, frames)

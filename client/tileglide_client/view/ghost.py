"""Lets the hero show faintly through scenery that hides most of it.

Only the hero's own shape shows. A wider hole would erase small buildings, and lay bare whatever a
map's author left under a roof.
"""

from pygame import Mask, Rect

from tileglide_client.view.picture import Picture

# In a figure's pixels: the part of the hero that matters.
_BODY = (10, 24)
_LARGEST_ZOOM = 8
# It starts to show when the first share of the hero is hidden, and is plainest from the second.
_TOLERATED, _LOST = 0.5, 0.75
# In a shade's levels. Enough of the scenery stays to tell that the hero is behind it.
_OPACITY = 10


def ghost_opacity(hero_at: int, picture: Picture) -> int:
    """It depends on the hero's position alone, so it comes and goes as smoothly as that moves."""
    zoom = min(picture.lens.figure_zoom, _LARGEST_ZOOM)
    body = Rect((0, 0), [max(round(side * zoom), 1) for side in _BODY])
    body.midbottom = picture.crowd.xs.item(hero_at), picture.crowd.ys.item(hero_at)
    hidden = Mask(body.size)
    for _, mask, (left, top) in picture.covering(body, picture.crowd.key_at(hero_at)):
        hidden.draw(mask, (left - body.x, top - body.y))
    share = hidden.count() / (body.width * body.height)
    return round(_OPACITY * min(max((share - _TOLERATED) / (_LOST - _TOLERATED), 0), 1))

"""Lets the hero, and whatever can hurt it or be used by it, show through scenery that hides it.

Only the figure's own shape shows. A wider hole would erase small buildings, and lay bare whatever a
map's author left under a roof.
"""

from pygame import BLEND_RGB_ADD, Mask, Rect, Surface

from tileglide_client.view.art import Art, Subject, art_bytes
from tileglide_client.view.cache import Cache
from tileglide_client.view.picture import Picture
from tileglide_client.view.shades import shade
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.theme import Tone
from tileglide_protocol.look import Tag

# In a figure's pixels: the part of a body that matters, unless the figure is shorter.
_BODY = (10, 24)
_LARGEST_ZOOM = 8
# A figure starts to show when the first share of it is hidden, and is plainest from the second.
_TOLERATED, _LOST = 0.5, 0.75
# In a shade's levels. Enough of the scenery stays to tell that the figure is behind it.
_OPACITY = 10
# A silhouette has only a trace of its features. In its own colours it would seem to be in front.
_LIGHT = 72
_HERO_TONE = (120, 175, 225)
_TONES = {int(Tag.FOE): (225, 70, 60), int(Tag.USABLE): (215, 175, 50), int(Tag.HERO): _HERO_TONE}
_TAGS = sum(_TONES)
# Of other figures, the nearest so many within as many tiles as a click can reach.
_MOST, _REACH = 12, 12
_CACHE_BYTES = 8 * 2**20


class Silhouettes:
    """For one region at one zoom."""

    def __init__(self, sprites: Sprites) -> None:
        self._sprites = sprites
        self._arts = Cache(self._make_art, art_bytes, _CACHE_BYTES)
        self._opacities: dict[object, int] = {}  # of the last frame
        self._chosen: set[int] = set()
        self._chosen_on: int | None = None

    def draw(self, surface: Surface, picture: Picture) -> None:
        """Draws those that are due, and notes them in the picture so that they can be clicked."""
        crowd, frame = picture.crowd, picture.frame
        hero_at, edition = (
            crowd.find(frame.hero.identity.entity_id),
            picture.landscape.standing.edition,
        )
        due, before, self._opacities = [], self._opacities, {}
        for at in self._others(picture):
            # Measuring costs more than drawing, so it is done again only each half of a tile.
            actor = crowd.actors[at]
            key = (
                round(2 * actor.x),
                round(2 * actor.y),
                round(4 * actor.z),
                actor.look.figure,
                edition,
            )
            opacity = self._opacities[key] = before[key] if key in before else _opacity(at, picture)
            if opacity and actor.look.tags & _TAGS:
                due.append(
                    (at, next(t for tag, t in _TONES.items() if actor.look.tags & tag), opacity)
                )
                picture.shown_through.add(at)
        if hero_at is not None and (opacity := _opacity(hero_at, picture)):
            due.append((hero_at, _HERO_TONE, opacity))
        for at, tone, opacity in due:
            placed = crowd.placed(at)
            surface.blit(self._arts[placed.subject, tone, opacity].surface, placed.body[1])

    def _others(self, picture: Picture) -> list[int]:
        """The places in the crowd of those who may show through. They are chosen once a tick."""
        frame, crowd = picture.frame, picture.crowd
        if self._chosen_on != int(frame.time.tick) or not picture.smoothly:
            hero, self._chosen_on = frame.hero, int(frame.time.tick)
            tagged = (crowd.actors[at] for at in (crowd.tags & _TAGS).nonzero()[0].tolist())
            nearest = sorted(
                (max(abs(each.x - hero.x), abs(each.y - hero.y)), each.identity.entity_id)
                for each in tagged
                if each.identity != hero.identity
            )
            self._chosen = {entity_id for tiles, entity_id in nearest[:_MOST] if tiles <= _REACH}
        ids = crowd.ids.tolist() if self._chosen else ()
        return [at for at, entity_id in enumerate(ids) if entity_id in self._chosen]

    def _make_art(self, key: tuple[Subject, Tone, int]) -> Art:
        subject, tone, opacity = key
        art = self._sprites.tints[subject, shade(_LIGHT, opacity=opacity)]
        surface = art.surface.copy()
        surface.fill(tone, special_flags=BLEND_RGB_ADD)
        return art._replace(surface=surface)


def _opacity(at: int, picture: Picture) -> int:
    """How plainly an actor shows through. It depends on position alone, so it changes smoothly."""
    crowd, zoom = picture.crowd, min(picture.lens.figure_zoom, _LARGEST_ZOOM)
    stature = picture.frame.manifest.figures[crowd.actors[at].look.figure].stature_px
    body = Rect((0, 0), [max(round(side * zoom), 1) for side in (_BODY[0], min(_BODY[1], stature))])
    body.midbottom = crowd.xs.item(at), crowd.ys.item(at)
    hidden = Mask(body.size)
    for _, mask, (left, top) in picture.covering(body, crowd.key_at(at)):
        hidden.draw(mask, (left - body.x, top - body.y))
    share = hidden.count() / (body.width * body.height)
    return round(_OPACITY * min(max((share - _TOLERATED) / (_LOST - _TOLERATED), 0), 1))

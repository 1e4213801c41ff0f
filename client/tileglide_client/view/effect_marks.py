"""Draws effects over the world: sparks, auras, damage, speech and a return from a fall."""

import math

import pygame
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Effect, EffectKind
from tileglide_client.view import theme
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.cutaway import nearest_tile
from tileglide_client.view.figures import AURA_RADIUS
from tileglide_client.view.lens import Pixel
from tileglide_client.view.picture import Picture
from tileglide_client.view.shades import multiply
from tileglide_client.view.text.lettering import Lettering, wrapped
from tileglide_client.view.theme import Tone

_SPARKS = 7
_MOTES, _AURA_TURN_US = 3, 1_000_000
_FADE_STAGES = 6
_CACHE_BYTES = 4 * 2**20
_BUBBLE_LINES = 8
# A crowd's older words give way, since each bubble has to find a free place.
_MOST_BUBBLES = 12


class EffectMarks:
    """Words never overprint: the newest take their own place, and older ones move up."""

    def __init__(self, lettering: Lettering) -> None:
        self._lettering = lettering
        self._numbers = Cache(self._make_number, surface_bytes, _CACHE_BYTES)
        self._bubbles = Cache(self._make_bubble, surface_bytes, _CACHE_BYTES)

    def draw(self, surface: Surface, picture: Picture, label_heights: dict[int, int]) -> None:
        """Draws each of a frame's effects. Words start above their entity's label, by its ID."""
        unit, hero = picture.lens.mark_px, picture.frame.hero.identity
        cutaway = picture.landscape.cutaway
        taken: list[Rect] = []
        speeches = []
        for effect in reversed(picture.frame.effects):
            actor = effect.actor
            if cutaway.columns and cutaway.hides(*nearest_tile(actor)):
                continue
            x, y = picture.camera.foot_of(actor)
            figure = picture.frame.manifest.figures[actor.look.figure]
            stature = round(figure.stature_px * picture.lens.figure_zoom)
            top = y - stature - label_heights.get(actor.identity.entity_id, 0) - unit
            match effect.kind:
                case EffectKind.KILL | EffectKind.IMPACT:
                    tone = figure.glow[:3] if figure.glow.alpha else theme.PAPER
                    _sparks(surface, (x, round(y - stature * 0.6)), effect, tone, unit)
                case EffectKind.WIND_UP:
                    radius = AURA_RADIUS * actor.look.size * picture.lens.figure_zoom
                    turn = picture.frame.now_us / _AURA_TURN_US
                    _motes(surface, (x, y), radius, stature, turn, actor.look.aura[:3], unit)
                case EffectKind.RETURN:
                    _rising_rings(surface, (x, y), stature, effect.progress, unit)
                case EffectKind.DAMAGE:
                    tone = theme.RED if actor.identity == hero else theme.GOLD
                    self._damage(surface, (x, top), effect, tone, unit, taken)
                case EffectKind.SPEECH if surface.get_rect().collidepoint(x, y):
                    speeches.append((self._bubbles[effect.text, unit], x, top))
        # Bubbles last for seconds, so it is the oldest that stay where they are being read.
        taken = []
        for bubble, x, top in reversed(speeches[:_MOST_BUBBLES]):
            area = bubble.get_rect(midbottom=(x, top)).clamp(surface.get_rect())
            surface.blit(bubble, _clear_of(area, taken))

    def _damage(
        self,
        surface: Surface,
        head: Pixel,
        effect: Effect,
        tone: Tone,
        unit: int,
        taken: list[Rect],
    ) -> None:
        opacity = min(math.ceil(4 * (1 - effect.progress) * _FADE_STAGES), _FADE_STAGES)
        text = self._numbers[effect.damage, tone, unit, opacity]
        rise = round(unit * 12 * (1 - (1 - effect.progress) ** 3))
        surface.blit(text, _clear_of(text.get_rect(midbottom=(head[0], head[1] - rise)), taken))

    def _make_number(self, key: tuple[int, Tone, int, int]) -> Surface:
        damage, tone, unit, opacity = key
        text = self._lettering.outlined(f"-{damage}", 14 + 7 * unit, tone).copy()
        multiply(text, (255, 255, 255, 255 * opacity // _FADE_STAGES))
        return text

    def _make_bubble(self, key: tuple[str, int]) -> Surface:
        text, unit = key
        size, pad, tail = 13 + 3 * unit, 2 + 3 * unit, 1 + 2 * unit
        parts = wrapped(text, size, 12 * size, _BUBBLE_LINES)
        lines = [self._lettering.line(part, size, theme.INK) for part in parts]
        box = Rect(0, 0, max(line.width for line in lines) + 2 * pad, len(lines) * size + pad)
        bubble = Surface((box.width, box.height + tail), pygame.SRCALPHA)
        pygame.draw.rect(bubble, theme.PAPER, box, border_radius=pad)
        pygame.draw.rect(bubble, theme.INK, box, 1, border_radius=pad)
        x, y = box.centerx, box.bottom - 1
        point = (x - tail, y), (x, y + tail), (x + tail, y)
        pygame.draw.polygon(bubble, theme.PAPER, point)
        pygame.draw.lines(bubble, theme.INK, False, point)
        for row, line in enumerate(lines):
            bubble.blit(line, line.get_rect(center=(x, (pad + size) // 2 + row * size + 1)))
        return bubble


def _clear_of(area: Rect, taken: list[Rect]) -> Rect:
    """Moves an area up until it is free, and takes it."""
    while (at := area.collidelist(taken)) >= 0:
        area.bottom = taken[at].top
    taken.append(area)
    return area


def _sparks(surface: Surface, centre: Pixel, effect: Effect, tone: Tone, unit: int) -> None:
    reach = unit * (3 + (18 if effect.kind is EffectKind.KILL else 9) * math.sqrt(effect.progress))
    side = math.ceil(unit * 2.5 * (1 - effect.progress))
    for spark in range(_SPARKS):
        angle = math.tau * spark / _SPARKS + effect.actor.identity.entity_id
        x, y = centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle) * 0.7
        pygame.draw.rect(surface, tone, (x - side / 2, y - side / 2, side, side))


def _motes(
    surface: Surface, foot: Pixel, radius: float, stature: int, turn: float, tone: Tone, unit: int
) -> None:
    """An aura's sparks, which circle a body and rise as they go."""
    for mote in range(_MOTES):
        share = (turn + mote / _MOTES) % 1
        angle, side = math.tau * (share + mote / _MOTES * 2), 2 * unit
        x = foot[0] + round(0.75 * radius * math.cos(angle))
        y = foot[1] + round(0.375 * radius * math.sin(angle) - share * stature)
        spark = Rect(x - unit, y - unit, side, side)
        pygame.draw.rect(surface, theme.INK, spark.inflate(2, 2))
        pygame.draw.rect(surface, tone, spark)


def _rising_rings(surface: Surface, foot: Pixel, stature: int, progress: float, unit: int) -> None:
    for delay in (0, 0.2, 0.4):
        if 0 <= (share := (progress - delay) / 0.6) < 1:
            width = round(unit * (30 - 14 * share))
            ring = Rect(foot[0], foot[1] - round(share * stature * 1.2), 0, 0)
            pygame.draw.ellipse(surface, theme.GOLD, ring.inflate(width, width // 2), unit)

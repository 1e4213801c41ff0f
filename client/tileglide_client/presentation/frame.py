"""One frame's worth of things to draw. The painter and the trace both read this and no more."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from tileglide_client.motion import RenderTime, SnapReason, Transform
from tileglide_client.presentation.scenery import Scenery
from tileglide_protocol.game_info import ChatLine, GameInfo, PlayerList
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import Look
from tileglide_protocol.manifest import WHITE, ClipKind, Colour, Manifest
from tileglide_protocol.messages import HeroState, Place
from tileglide_protocol.panels import Panel


class Identity(NamedTuple):
    """Names one entity. The server uses an ID again, each time with a new generation."""

    entity_id: int
    generation: int


class Actor(NamedTuple):
    """An entity as it is drawn. If it covers several tiles, its position is that of its head."""

    identity: Identity
    x: float
    y: float
    z: float  # depth plus height, in storeys
    origin: Transform  # the two tiles that it is between; the same tile if it has never moved
    destination: Transform
    tile: Tile  # the newest committed, which may be ahead of both
    look: Look
    motion_flags: int
    facing: Direction
    clip: ClipKind  # one that its figure has, or FALLEN
    frame: int
    light: int


class EffectKind(StrEnum):
    """What an effect shows."""

    DAMAGE = "damage"
    KILL = "kill"
    IMPACT = "impact"
    WIND_UP = "wind_up"  # for as long as the entity has an aura
    RETURN = "return"  # it has got up after a fall
    SPEECH = "speech"


class Effect(NamedTuple):
    """An effect, at the drawn position of its entity or where that was last drawn."""

    kind: EffectKind
    actor: Actor
    progress: float  # from 0 when it happens to 1 when it is over
    damage: int = 0
    text: str = ""


class HeardSound(NamedTuple):
    """A sound that starts on this frame."""

    file: bytes  # its SHA-256
    volume: float  # from 0 to 1
    pan: float  # from -1 at the left to 1 at the right


class Music(NamedTuple):
    """A piece that is to be playing in a loop."""

    file: bytes  # its SHA-256
    volume: float  # from 0 to 1


class ShownView(NamedTuple):
    """The camera, the light and the music on one frame, with every fade worked out."""

    x: float  # with y and z, the point at the centre of the screen, in tiles
    y: float
    z: float
    framing: float = 0  # from 0 for the player's own zoom to 1 for the zoom that fits the size
    width: float = 0  # in tiles
    height: float = 0
    light: Colour = WHITE
    music: tuple[Music, ...] = ()  # two or more during a cross-fade


class HudState(NamedTuple):
    """What the interface shows beside the game's panels."""

    game: GameInfo = GameInfo()
    chat: tuple[ChatLine, ...] = ()  # oldest first
    fresh_lines: int = 0  # how many of the last lines of chat are recent
    players: PlayerList = PlayerList(0)


NO_HUD = HudState()


class Snap(NamedTuple):
    """A snap on this frame. One that moves the whole scene carries the hero's ID."""

    entity_id: int
    reason: SnapReason


@dataclass(frozen=True, slots=True)
class Frame:
    """The world at one render time."""

    now_us: int
    time: RenderTime
    tick: int  # the newest committed, unwrapped
    manifest: Manifest
    place: Place
    scenery: Scenery  # shared with later frames, which change it
    animated_sprites: Mapping[int, int]  # for each animated sprite in sight, the one to draw now
    hero: Actor
    actors: tuple[Actor, ...]  # the hero included, unless it only watches
    effects: tuple[Effect, ...]
    snaps: tuple[Snap, ...]
    hero_state: HeroState
    notice: str
    view: ShownView
    panels: tuple[Panel, ...] = ()  # oldest first; the same tuple for as long as none changes
    hud: HudState = NO_HUD
    destination: Tile | None = None  # where the player has clicked, until the hero is there
    sounds: tuple[HeardSound, ...] = ()
    changed: bool = True  # False if it looks just like the frame before

    def appearance(self) -> object:
        """A value that is equal for frames that look the same. Its scenery counts by revision."""
        scenery = self.scenery, self.scenery.revision, self.animated_sprites, self.place
        interface = self.hero_state, self.notice, self.panels, self.hud, self.destination
        view = self.view._replace(music=())
        return self.hero, self.actors, self.effects, scenery, view, interface

    def without_interpolation(self) -> "Frame":
        """This frame with every entity put on its tile, for comparison."""
        view = self.view
        for actor in (self.hero, *self.actors):
            if (actor.x, actor.y, actor.z) == (view.x, view.y, view.z):  # the camera follows it
                followed = _on_its_tile(actor)
                view = view._replace(x=followed.x, y=followed.y, z=followed.z)
                break
        return replace(
            self,
            view=view,
            hero=_on_its_tile(self.hero),
            actors=tuple(map(_on_its_tile, self.actors)),
            effects=tuple(each._replace(actor=_on_its_tile(each.actor)) for each in self.effects),
        )


def _on_its_tile(actor: Actor) -> Actor:
    at = actor.destination
    return actor._replace(x=float(at.x), y=float(at.y), z=at.depth + at.height, origin=at)

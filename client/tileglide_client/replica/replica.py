"""Validates a MAP against what is known, then commits all of it or none."""

from collections import deque
from typing import NamedTuple

from tileglide_client.replica.entities import Entity, after
from tileglide_client.replica.sight import NO_SIGHT, VisibleTiles
from tileglide_protocol import limits, ticks
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.game_info import ChatLine, GameInfo, PlayerList, SoundCue
from tileglide_protocol.grid import Cell, Tile
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import Area, HeroState, MapHeader, Place, Snapshot, Update
from tileglide_protocol.panels import Close, Icon, Panel
from tileglide_protocol.records import Appear, Clear, Record
from tileglide_protocol.standard_panels import Dialogue, dialogue_of
from tileglide_protocol.stride import Stride
from tileglide_protocol.view import View

_NO_HERO_STATE = HeroState()
_USUAL_VIEW = View()
CHAT_LINES_KEPT = 100


class Commit(NamedTuple):
    """What one MAP changed."""

    snapshot: Snapshot
    tick: int  # unwrapped
    cells: dict[Tile, Cell]
    sight: frozenset[Tile] | None  # None if it is as before
    records: list[tuple[Record, Entity]]  # each with its entity's state after it


class Replica:
    """The world as the server has disclosed it. Only `commit` changes it; the rest is to read."""

    def __init__(self) -> None:
        self.tick = 0
        """The newest tick committed, unwrapped."""
        self.header: MapHeader | None = None
        self.manifest: Manifest | None = None
        self.place: Place | None = None
        self.cells: dict[Tile, Cell] = {}
        """Every tile disclosed since the last new map, as it was last seen."""
        self.entities: dict[int, Entity] = {}
        self.hero: Entity | None = None
        self.hero_state = _NO_HERO_STATE
        self.stride: Stride | None = None
        self.game = GameInfo()
        self.panels: dict[str, Panel] = {}
        """The open panels by name, oldest first. A commit that changes any makes a new dict."""
        self.view = _USUAL_VIEW
        self.chat: deque[ChatLine] = deque(maxlen=CHAT_LINES_KEPT)
        """The newest lines, oldest first."""
        self.players = PlayerList(0)
        self._sprite_count = 0  # in all of `cells`
        self._sight = NO_SIGHT

    @property
    def sight(self) -> frozenset[Tile]:
        """The tiles that the hero sees now."""
        return self._sight.tiles

    @property
    def dialogue(self) -> Dialogue | None:
        """The dialogue that is open, if one is."""
        return dialogue_of(self.panels)

    def figure_of(self, entity: Entity) -> str:
        """The name of an entity's figure."""
        assert self.manifest is not None, "entities come with a manifest"
        return self.manifest.figures[entity.look.figure].name

    def commit(self, snapshot: Snapshot) -> Commit:
        """Applies a MAP. Raises ProtocolError, with nothing changed, if it is contradictory."""
        tick = self._unwrap(snapshot.header.simulation_tick)
        manifest = self._manifest_for(snapshot)
        fresh = snapshot.header.update is Update.NEW_MAP
        known_cells = {} if fresh else self.cells
        cells = _stage_cells(snapshot, manifest, known_cells)
        sprite_count = _count_sprites(cells, known_cells, 0 if fresh else self._sprite_count)
        sight = _stage_sight(snapshot.sight, manifest, NO_SIGHT if fresh else self._sight)
        entities = {} if fresh else self.entities.copy()
        records = _stage_records(snapshot.entities, entities, tick, manifest)
        hero = _find_hero(snapshot, entities, None if fresh else self.hero)
        panels = _stage_panels(snapshot, manifest, {} if fresh else self.panels)
        game, view = (
            snapshot.game or self.game,
            snapshot.view or (_USUAL_VIEW if fresh else self.view),
        )
        _check_sounds(snapshot, game, view)

        # Nothing below can fail.
        known_cells.update(cells)
        if fresh:
            self.stride, self.hero_state = None, _NO_HERO_STATE
        self._sprite_count = sprite_count
        self.tick, self.header, self.manifest = tick, snapshot.header, manifest
        self.cells, self.entities, self.hero = known_cells, entities, hero
        self._sight = sight
        self.place = snapshot.place or self.place
        self.hero_state = snapshot.hero or self.hero_state
        self.stride = snapshot.stride or self.stride
        self.game, self.panels, self.view = game, panels, view
        self.chat += snapshot.chat
        self.players = snapshot.players or self.players
        return Commit(snapshot, tick, cells, sight.tiles if snapshot.sight else None, records)

    def _unwrap(self, tick: int) -> int:
        if self.header is None:
            return tick
        newest = self.header.simulation_tick
        ahead = ticks.difference(tick, newest)
        if not 0 <= ahead <= limits.MAX_TICK_GAP:
            fault = "older than" if ahead < 0 else f"over {limits.MAX_TICK_GAP} ticks after"
            raise ProtocolError("map.header.simulation_tick", f"{tick} is {fault} {newest}")
        return self.tick + ahead

    def _manifest_for(self, snapshot: Snapshot) -> Manifest:
        update = snapshot.header.update
        manifest = snapshot.manifest or self.manifest
        if self.manifest is None and update is not Update.NEW_MAP:
            raise ProtocolError("map.header.update", "the first MAP must be a new map")
        if manifest is None or (snapshot.manifest is None) == (update is Update.NEW_MAP):
            raise ProtocolError("manifest", "it comes with a new map, and only then")
        if (snapshot.place is None) != (update is Update.SAME_MAP):
            raise ProtocolError("place", "it comes with a new or connected map, and only then")
        return manifest


def _stage_panels(
    snapshot: Snapshot, manifest: Manifest, known: dict[str, Panel]
) -> dict[str, Panel]:
    if not snapshot.panels:
        return known
    panels = known.copy()
    for change in snapshot.panels:
        if isinstance(change, Close):
            panels.pop(change.name, None)
            continue
        icons = (cell for row in change.rows for cell in row.cells if isinstance(cell, Icon))
        if any(icon.figure >= len(manifest.figures) for icon in icons):
            raise ProtocolError("panels.panel.rows.cells.icon.figure", "it is not in the manifest")
        panels[change.name] = change
    if len(panels) > limits.MAX_PANELS:
        raise ProtocolError("panels", f"more than {limits.MAX_PANELS} are open")
    return panels


def _check_sounds(snapshot: Snapshot, game: GameInfo, view: View) -> None:
    sounds = len(game.sounds)
    if any(isinstance(cue, SoundCue) and cue.sound >= sounds for cue in snapshot.cues):
        raise ProtocolError("cues.sound_cue.sound", "a sound is not in the game's list")
    if view.music is not None and view.music >= sounds:
        raise ProtocolError("view.music", "it is not in the game's list of sounds")


def _stage_cells(
    snapshot: Snapshot, manifest: Manifest, known: dict[Tile, Cell]
) -> dict[Tile, Cell]:
    cells: dict[Tile, Cell] = {}
    alike: dict[Cell, Cell] = {}  # most tiles look like others, and can share their memory
    for patch in snapshot.tiles:
        _check_inside(patch.area, manifest, "tiles.area")
        for tile, cell in patch.cells():
            cells[tile] = alike.setdefault(cell, cell)
    for tile, mask in snapshot.edges:
        if tile not in cells:
            raise ProtocolError("edges.tile", "it is in none of this MAP's patches")
        cell = cells[tile]._replace(edges=mask)
        cells[tile] = alike.setdefault(cell, cell)
    if any(sprite > len(manifest.sprites) for cell in alike for _, sprite in cell.sprites):
        raise ProtocolError("tiles.layers.sprites", "a sprite is not in the manifest")
    if len(known) + sum(tile not in known for tile in cells) > limits.MAX_CACHED_TILES:
        raise ProtocolError("tiles", f"more than {limits.MAX_CACHED_TILES} are disclosed")
    return cells


def _count_sprites(cells: dict[Tile, Cell], known: dict[Tile, Cell], count: int) -> int:
    """How many sprites the cache will hold, given how many it holds now."""
    for tile, cell in cells.items():
        count += len(cell.sprites) - (len(known[tile].sprites) if tile in known else 0)
    if count > limits.MAX_CACHED_SPRITES:
        reason = f"the disclosed tiles have more than {limits.MAX_CACHED_SPRITES}"
        raise ProtocolError("tiles.layers.sprites", reason)
    return count


def _stage_sight(areas: tuple[Area, ...], manifest: Manifest, before: VisibleTiles) -> VisibleTiles:
    for area in areas:
        _check_inside(area, manifest, "sight")
    return before.replaced_by(areas, manifest.bounds) if areas else before


def _check_inside(area: Area, manifest: Manifest, field: str) -> None:
    far_corner = area.x + area.width - 1, area.y + area.height - 1
    if not (manifest.bounds.holds(area.x, area.y) and manifest.bounds.holds(*far_corner)):
        raise ProtocolError(field, "it reaches outside the region")


def _stage_records(
    records: tuple[Record, ...], entities: dict[int, Entity], tick: int, manifest: Manifest
) -> list[tuple[Record, Entity]]:
    applied = []
    for record in records:
        entity = after(record, entities.get(record.entity_id), tick, manifest)
        if isinstance(record, Clear):
            del entities[record.entity_id]
        else:
            entities[record.entity_id] = entity
        applied.append((record, entity))
        if len(entities) > limits.MAX_ENTITIES:
            raise ProtocolError("entities", f"more than {limits.MAX_ENTITIES} are disclosed")
    return applied


def _find_hero(snapshot: Snapshot, entities: dict[int, Entity], before: Entity | None) -> Entity:
    """The one camera anchor. Only the last one, or one that has just appeared, can be it."""
    candidates = {record.entity_id for record in snapshot.entities if isinstance(record, Appear)}
    if before is not None:
        candidates.add(before.entity_id)
    anchors = [entities[id_] for id_ in candidates if id_ in entities and entities[id_].is_hero]
    if len(anchors) != 1:
        raise ProtocolError("entities", f"{len(anchors)} camera anchors are disclosed, not 1")
    if anchors[0].tile != snapshot.header.player:
        raise ProtocolError("map.header.player", "it is not where the camera anchor is")
    return anchors[0]

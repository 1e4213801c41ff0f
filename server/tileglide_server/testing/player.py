"""A player at a `Playtest`: what the player can do, and what the player was shown."""

import copy
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_paths import path_to_click
from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.game_info import Speech, flags_by_name
from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.look import Look
from tileglide_protocol.standard_panels import (
    HUD,
    VITALS,
    Dialogue,
    inventory_of,
    texts_of,
    values_of,
)
from tileglide_protocol.steps import may_step
from tileglide_protocol.text import plain
from tileglide_protocol.view import Follow, Frame, LookAt
from tileglide_server.rules import Entity, Hero, Location
from tileglide_server.rules.handles import player_of
from tileglide_server.rules.looks import body_of
from tileglide_server.rules.tiles import region_of
from tileglide_server.testing.clients import Client, DrawingClient
from tileglide_server.testing.run import Run
from tileglide_server.testing.shown import (
    Drawn,
    ShownPanel,
    ShownView,
    line_of,
    shown_panel,
    shown_value,
)


class TestPlayer:
    """Its verbs run the ticks that they take, for everybody."""

    __test__ = False  # pytest would collect it, for its name

    def __init__(self, run: Run, client: Client) -> None:
        self.notices: list[str] = []
        """All so far, as are the three below."""
        self.chat: list[str] = []
        """A player's line reads `name: text`."""
        self.speech: list[str] = []
        self.sounds: list[str] = []
        """By their files' names, without the ending."""
        self._run, self._client, self._runtime = run, client, run.server.runtime
        self._hero: Hero | None = None
        client.on_commit = self._note

    # What the player was shown

    @property
    def hero(self) -> Hero:
        """The game's own handle, to arrange a situation or to look behind the screen."""
        if self._hero is None:
            assert self._client.session.player is not None, "a test gets only a player who is in"
            self._hero = self._runtime.handles.hero(self._client.session.player.hero)
        return self._hero

    @property
    def tile(self) -> Tile:
        """Where its hero is, on the server."""
        return self.hero.tile

    @property
    def farewell(self) -> str | None:
        """The reason that the server gave for ending the connection, as with a kick, or None."""
        farewell = self._run.farewells.get(self._client)
        return farewell and farewell.reason

    @property
    def hud(self) -> dict[str, Any]:
        """A whole number, a text or a `Bar` for each label."""
        return self._values(HUD)

    @property
    def vitals(self) -> dict[str, Any]:
        """The same for health and arrows."""
        return self._values(VITALS)

    @property
    def inventory(self) -> dict[str, int]:
        """The counts on the open page of its bag."""
        return inventory_of(self.replica.panels)

    @property
    def dialogue(self) -> Dialogue | None:
        """The one that is open, with its `speaker`, `text` and `choices`."""
        return self.replica.dialogue

    @property
    def panels(self) -> dict[str, ShownPanel]:
        """Every open panel, by its name."""
        manifest = self.replica.manifest
        assert manifest is not None, "a test gets only a player who has a map"
        return {name: shown_panel(it, manifest) for name, it in self.replica.panels.items()}

    @property
    def view(self) -> ShownView:
        """Its camera, light and music."""
        view = self.replica.view
        red, green, blue, _ = view.light
        light = round(red / 255, 2) if red == green == blue else (red, green, blue)
        music = None if view.music is None else self._sound_name(view.music)
        return ShownView(self._camera(), light, music, view.fade_ms / 1000)

    @property
    def prompt(self) -> str:
        """What Space would do now, such as "Talk". It is empty for the game's own action."""
        return self.replica.hero_state.prompt

    @property
    def replica(self) -> Replica:
        """All that its client knows, as a bot has it."""
        return self._client.connection.replica

    def sees(self, entity: Entity) -> bool:
        """Whether it has been told of an entity, and not told that it has left sight."""
        body = body_of(entity)
        known = self.replica.entities.get(body.entity_id)
        return known is not None and known.generation == body.generation

    def look_of(self, entity: Entity) -> Look:
        """What it was told of an entity that it sees: its `name`, `tint`, `health` and so on."""
        if not self.sees(entity):
            raise AssertionError(f"{self.hero!r} does not see {entity!r}")
        return self.replica.entities[body_of(entity).entity_id].look

    def figures_of(self, entity: Entity) -> list[str]:
        """The names of the figure and the layers that it sees an entity in, from the bottom."""
        look, manifest = self.look_of(entity), self.replica.manifest
        assert manifest is not None, "entities come with a manifest"
        return [manifest.figures[each].name for each in (look.figure, *look.layers)]

    def drawn(self, entity: Entity) -> Drawn | None:
        """Where an entity is on the frame that this player sees now, or None if it is not on it."""
        if not isinstance(self._client, DrawingClient):
            raise AssertionError('only a player with a net draws: use join(name, net="clean")')
        body, frame = body_of(entity), self._client.frame
        for actor in frame.actors if frame else ():
            if actor.identity == (body.entity_id, body.generation):
                return Drawn(actor.x, actor.y, actor.z)
        return None

    # What the player does

    def hold(self, *names: str) -> None:
        """Keeps just these keys down from now on: directions, `run`, or actions. No tick runs."""
        flags = flags_by_name(self.replica.game)
        wanted = {name for each in names for name in each.replace("+", " ").split()}
        if unknown := sorted(wanted - flags.keys()):
            raise ValueError(f"there is no key {unknown[0]!r}: there are {', '.join(flags)}")
        self._client.hold(sum({flags[name] for name in wanted}), self._run.now_us)

    def press(self, *names: str, ticks: int = 1) -> None:
        """Holds keys for some ticks, lets go, and waits for the hero to stand."""
        self.hold(*names)
        self._run.step(ticks)
        self.hold()
        self._wait_for_rest()

    def walk_to(self, where: int | Location | Entity, y: int = 0, depth: int | None = None) -> None:
        """Clicks its way to (x, y), a location or an entity. It fails if there is no way.

        It stops early if a warp or the game takes the hero elsewhere.
        """
        player = player_of(self.hero)
        there = self.hero.location.at(where, y, depth) if isinstance(where, int) else where
        there = there.location if isinstance(there, Entity) else there
        if region_of(there) is not player.region:
            raise ValueError(f"{there!r} is in another region than {self.hero!r}")
        while self.tile != there.tile:
            start, landings = self.tile, player.landings
            # A roof is seen before its stairs are, so only an unbroken stretch counts.
            seen = list(takewhile(self.replica.cells.__contains__, self._way_to(there.tile)))
            self.click(there.at(*seen[-1]) if seen else there)
            if player.landings != landings or self.hero.gone:
                return
            if self.tile == start:
                raise AssertionError(f"{self.hero!r} cannot get to {tuple(there.tile)}")

    def click(self, what: Entity | Location, *, wait: bool = True) -> None:
        """Clicks once, and waits for any walk that follows, such as up to somebody to talk."""
        subject: WalkTo | Target = WalkTo(what.tile)
        if isinstance(what, Entity):
            body, tile = body_of(what), what.tile
            if isinstance(self._client, DrawingClient) and (drawn := self.drawn(what)):
                tile = tile._replace(x=round(drawn.x), y=round(drawn.y))
            subject = Target(body.entity_id, body.generation, tile)
        self._client.click(subject, self._run.now_us)
        if wait:
            self._wait_for_rest()

    def say(self, text: str) -> None:
        """Types a line of chat. It may come sooner than a real player's is allowed to."""
        self._runtime.say(player_of(self.hero), plain(text, limits.MAX_TEXT_BYTES))
        self._wait_for_answer()

    def choose(self, choice: str | None = "") -> None:
        """Answers the dialogue, by a choice's text. With none it goes on, and None dismisses."""
        if (dialogue := self.dialogue) is None:
            raise AssertionError("no dialogue is open")
        if choice in dialogue.choices:
            self._pick(dialogue.keys[dialogue.choices.index(choice)])
        elif choice is not None and (choice or dialogue.choices):
            raise AssertionError(f"{choice!r} is not among the choices: {dialogue.choices}")
        elif dialogue.dismiss_key == wire.NO_KEY:
            raise AssertionError("this dialogue cannot be dismissed")
        else:
            self._pick(dialogue.dismiss_key)

    def pick(self, text: str, panel: str | None = None) -> None:
        """Picks the row that has a text in a cell, or else the only one whose line contains it."""
        panels = self._panels(panel)
        # A drawer, such as the bag, is folded away. So it counts only if nothing else has the text.
        rows = _choices([each for each in panels if each.place is not wire.PanelPlace.DRAWER])
        if not any(text in line_of(row) for row in rows):
            rows = _choices(panels)
        exact = [row for row in rows if text in (line_of(row), *texts_of(row))]
        row = _the_one(exact or [row for row in rows if text in line_of(row)], rows, repr(text))
        self._pick(row.key, next((field.text for field in _fields(row)), ""))

    def enter(self, text: str, field: str = "", panel: str | None = None) -> None:
        """Types into a field and sends it. `field` is part of its hint, or of its row's line."""
        rows = [row for row in _choices(self._panels(panel)) if _fields(row)]
        named = [row for row in rows if field in _label_of(row)]
        row = _the_one(named, rows, f"the field {field!r}" if field else "a field")
        self._pick(row.key, text[: _fields(row)[0].max_length])

    def dismiss(self, panel: str | None = None) -> None:
        """Puts a panel away: by default, the newest that can be."""
        keys = [it.dismiss_key for it in self._panels(panel) if it.dismiss_key != wire.NO_KEY]
        if not keys:
            raise AssertionError(
                f"{panel!r} cannot be dismissed" if panel else "no open panel can be dismissed"
            )
        self._pick(keys[-1])

    def recovery_code(self) -> str:
        """Asks for a code that continues this hero on another device."""
        connection = self._client.connection
        connection.ask_recovery_code()
        self._run.step_until(lambda: connection.recovery_code is not None)
        return connection.recovery_code or ""

    def leave(self) -> dict[str, Any]:
        """Quits. Returns what its hero has saved, which `join` can be given."""
        hero = self.hero
        self._run.remove(self._client)
        self._run.step()
        return copy.deepcopy(dict(hero.saved))

    def _values(self, panel: str) -> dict[str, Any]:
        values = values_of(self.replica.panels, panel)
        return {label: shown_value(value) for label, value in values.items()}

    def _camera(self) -> Entity | Tile | Bounds | None:
        match self.replica.view.camera:
            case Follow(entity_id) if body := player_of(self.hero).region.entities.get(entity_id):
                return self._runtime.handles.entity(body)
            case LookAt(tile):
                return tile
            case Frame(bounds):
                return bounds
        return None

    def _panels(self, name: str | None) -> list[wire.Panel]:
        panels = self.replica.panels
        if name is not None and name not in panels:
            raise AssertionError(f"the panel {name!r} is not open: there are {list(panels)}")
        return list(panels.values()) if name is None else [panels[name]]

    def _pick(self, key: int, text: str = "") -> None:
        self._client.connection.pick(key, text)
        self._wait_for_answer()

    def _wait_for_answer(self) -> None:
        """Runs until the server has had the input, and the player has seen what came of it."""
        run, has_arrived = self._run, self._client.input_arrival()
        run.step()
        run.step_until(lambda: self._has_gone or has_arrived(run.last_tick_us))
        self._wait_until_shown()

    def _wait_for_rest(self) -> None:
        player, server = player_of(self.hero), self._run.server
        self._wait_for_answer()
        self._run.step_until(
            lambda: (
                self._has_gone
                or (player.is_at_rest and may_step(player.hero.glide_end, server.tick))
            )
        )
        self._wait_until_shown()

    def _wait_until_shown(self) -> None:
        tick = self._run.server.tick - 1
        self._run.step_until(lambda: self._has_gone or self._client.has_shown(tick))

    @property
    def _has_gone(self) -> bool:
        return not self._run.has(self._client)

    def _way_to(self, goal: Tile) -> list[Tile]:
        ground = player_of(self.hero).region.ground

        def exits(tile: Tile) -> Iterator[Tile]:
            return (there.tile for there in ground.exits(tile) if there)

        return list(path_to_click(exits, ground.is_warp, self.tile, goal, budget=100_000).tiles)

    def _note(self, commit: Commit) -> None:
        snapshot = commit.snapshot
        self.notices += [] if snapshot.notice is None else [snapshot.notice]
        self.chat += [f"{who}: {text}" if who else text for who, text in snapshot.chat]
        for cue in snapshot.cues:
            if isinstance(cue, Speech):
                self.speech.append(cue.text)
            else:
                self.sounds.append(self._sound_name(cue.sound))

    def _sound_name(self, number: int) -> str:
        return self._runtime.catalogue.sounds[number].name


def _choices(panels: list[wire.Panel]) -> list[wire.Row]:
    rows = (row for panel in panels for row in panel.rows)
    return [row for row in rows if row.key != wire.NO_KEY or not row.is_enabled]


def _fields(row: wire.Row) -> list[wire.Field]:
    return [cell for cell in row.cells if isinstance(cell, wire.Field)]


def _label_of(row: wire.Row) -> str:
    return " ".join([*texts_of(row), *(field.hint for field in _fields(row))])


def _the_one(found: list[wire.Row], among: list[wire.Row], what: str) -> wire.Row:
    if not found:
        raise AssertionError(f"no row has {what}: there are {list(map(_label_of, among))}")
    if len(found) > 1:
        raise AssertionError(f"several rows have {what}: {list(map(_label_of, found))}")
    if not found[0].is_enabled:
        raise AssertionError(f"the row {_label_of(found[0])!r} is disabled")
    return found[0]

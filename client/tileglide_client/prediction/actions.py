"""Starts the clip of a predicted hero's own action at once. What the action does is not guessed.

A game says which clip each action plays, how it repeats and how long it cools down. The server
counts those in command numbers, so the client can tell which of its commands will fire.
"""

import math
from typing import NamedTuple

from tileglide_client.replica import Replica
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.game_info import ActionInfo
from tileglide_protocol.grid import DIRECTIONS, Direction, Tile
from tileglide_protocol.manifest import ClipKind


class PredictedAct(NamedTuple):
    """A clip that the server is expected to play when it obeys a command."""

    command: int
    clip: ClipKind
    facing: Direction | None  # None for the way that the hero is drawn facing


class ActionPredictor:
    """For one connection."""

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._pressed_on: dict[int, int] = {}  # by bit, the command of its last press or repeat
        self._fired_on: dict[int, int] = {}  # and the last that was not lost to a cooldown
        self._last_guessed = 0

    def guess(self, commands: list[Command], coming: Command, tile: Tile) -> list[PredictedAct]:
        """The clips that a frame starts, for a hero on a tile.

        They are those of its commands, and of the next tick's command so far. A press is latched,
        so its clip can start before its tick.
        """
        acts = []
        for command in (*commands, coming):
            clip = self._fire(command, is_final=command is not coming)
            if clip is not ClipKind.IDLE and command.number > self._last_guessed:
                self._last_guessed = command.number
                acts.append(PredictedAct(command.number, clip, self._facing(command, tile)))
        return acts

    def _fire(self, command: Command, *, is_final: bool) -> ClipKind:
        """The clip that a command plays, or idle for none."""
        clip = ClipKind.IDLE
        for action in () if command.is_idle else self._replica.game.actions:
            edges = command.released if action.on_release else command.pressed
            if not (edges >> action.bit & 1 or (is_final and self._repeats(action, command))):
                continue
            is_ready = self._is_ready(action, command)
            if is_ready and action.clip is not ClipKind.IDLE:
                clip = action.clip
            if is_final:
                self._pressed_on[action.bit] = command.number
            if is_final and is_ready:
                self._fired_on[action.bit] = command.number
        return clip

    def _repeats(self, action: ActionInfo, command: Command) -> bool:
        since = command.number - self._pressed_on.get(action.bit, -math.inf)
        is_held = bool(command.held >> action.bit & 1) and not action.on_release
        return is_held and 0 < action.repeat_ticks <= since

    def _is_ready(self, action: ActionInfo, command: Command) -> bool:
        stride, state, flag = self._replica.stride, self._replica.hero_state, 1 << action.bit
        if stride is None or stride.is_frozen or state.unavailable & flag:
            return False
        if flag == InputFlag.ACTION and state.prompt:
            return False  # Space would talk or use instead
        return command.number - self._fired_on.get(action.bit, -math.inf) >= action.cooldown_ticks

    def _facing(self, command: Command, tile: Tile) -> Direction | None:
        """Toward the hero's target, or else the way that is held. The server may turn it later."""
        replica = self._replica
        target = replica.entities.get(replica.hero_state.target_id)
        if target and target.tile[:2] != tile[:2]:
            angle = math.atan2(target.tile.y - tile.y, target.tile.x - tile.x)
            return DIRECTIONS[round(angle / math.tau * 8) % 8]
        return command.direction(replica.manifest.projection) if replica.manifest else None

"""Starts the clip of a predicted hero's own action at once. What the action does is not guessed.

A game says which clip each action plays, how it repeats and how long it cools down. The server
counts those in command numbers, so the client can tell which of its commands will fire.
"""

import math
from collections import defaultdict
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


class _Key(NamedTuple):
    """What the server remembers of one action's key. Times are command numbers."""

    fired_on: float = -math.inf
    ready_on: int = 0
    is_held: bool = False


class ActionPredictor:
    """Tells which commands of one connection will make the hero play a clip."""

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._keys: defaultdict[int, _Key] = defaultdict(_Key)  # by flag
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
        clip, stride, state = ClipKind.IDLE, self._replica.stride, self._replica.hero_state
        if stride is None or stride.is_frozen:
            self._keys.clear()
            return clip
        for action in self._replica.game.actions:
            flag = 1 << action.bit
            is_settled = is_final or (command.pressed | command.released) & flag
            if not is_settled or (flag == InputFlag.ACTION and state.prompt):
                continue  # With a prompt, Space talks or uses instead.
            key, fires = _after(self._keys[flag], action, command)
            if is_final:
                self._keys[flag] = key
            if fires and action.clip is not ClipKind.IDLE and not state.unavailable & flag:
                clip = action.clip
        return clip

    def _facing(self, command: Command, tile: Tile) -> Direction | None:
        """Toward the hero's target, or else the way that is held. The server may turn it later."""
        replica = self._replica
        target = replica.entities.get(replica.hero_state.target_id)
        if target and target.tile[:2] != tile[:2]:
            angle = math.atan2(target.tile.y - tile.y, target.tile.x - tile.x)
            return DIRECTIONS[round(angle / math.tau * 8) % 8]
        return command.direction(replica.manifest.projection) if replica.manifest else None


def _after(key: _Key, action: ActionInfo, command: Command) -> tuple[_Key, bool]:
    """A key's state after a command, and whether the action's clip plays."""
    number, (fired_on, ready_on, was_held) = command.number, key
    held, pressed, released = (bool(mask >> action.bit & 1) for mask in command[1:4])
    is_let_go = was_held and (released or not held)
    if plays := is_let_go and action.on_release:
        ready_on = number + action.cooldown_ticks
    repeats = held and 0 < action.repeat_ticks <= number - fired_on
    if fires := (pressed or repeats) and number >= ready_on:
        fired_on = number
        if not (action.on_release and held):
            plays, ready_on = True, number + action.cooldown_ticks
    is_held = held and (fires or (was_held and not is_let_go) or not action.cooldown_ticks)
    return _Key(fired_on, ready_on, is_held), plays

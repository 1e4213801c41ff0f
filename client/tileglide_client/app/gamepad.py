"""Gamepads, as buttons with the names that `input.keys` binds."""

import contextlib

import pygame
from pygame._sdl2 import controller
from pygame.event import Event

_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: "pad-up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "pad-down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "pad-left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "pad-right",
    pygame.CONTROLLER_BUTTON_A: "pad-a",
    pygame.CONTROLLER_BUTTON_B: "pad-b",
    pygame.CONTROLLER_BUTTON_X: "pad-x",
    pygame.CONTROLLER_BUTTON_Y: "pad-y",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "pad-shoulder",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "pad-shoulder",
    pygame.CONTROLLER_BUTTON_BACK: "pad-back",
    pygame.CONTROLLER_BUTTON_START: "pad-start",
}
_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: {"stick-left": -1, "stick-right": 1},
    pygame.CONTROLLER_AXIS_LEFTY: {"stick-up": -1, "stick-down": 1},
    pygame.CONTROLLER_AXIS_TRIGGERLEFT: {"pad-left-trigger": 1},
    pygame.CONTROLLER_AXIS_TRIGGERRIGHT: {"pad-right-trigger": 1},
}
# Out of 32,767. Two thresholds, or a stick that rests near one would tap by itself.
_PRESS_AT, _RELEASE_AT = 16_000, 11_000
# SDL first reports where an axis rests. Pedals and the like rest at one end.
_AT_AN_END = 32_000
# Such an axis counts after all if it then stays in the middle for this long: a thumb was on it.
_CENTRED_US = 1_000_000


class Gamepads:
    """Every pad that is plugged in, or comes to be."""

    def __init__(self) -> None:
        self._pads: dict[int, controller.Controller] = {}
        self._down: set[str] = set()
        self._sound_axes: set[tuple[int, int]] = set()  # by device and axis
        self._odd_axes: dict[tuple[int, int], int | None] = {}  # since when each has been centred
        with contextlib.suppress(pygame.error):
            controller.init()

    def translate(self, event: Event, now_us: int) -> dict[str, bool]:
        """The buttons that an event changes, if it is a pad's, and whether each is down now."""
        wanted: dict[str, bool] = {}
        if event.type == pygame.CONTROLLERDEVICEADDED:
            with contextlib.suppress(pygame.error, RuntimeError):  # it may be gone again already
                pad = controller.Controller(event.device_index)
                self._pads[pad.as_joystick().get_instance_id()] = pad
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._pads.pop(event.instance_id, None)
            wanted = dict.fromkeys(sorted(self._down), False)
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            if event.button in _BUTTONS:
                wanted = {_BUTTONS[event.button]: event.type == pygame.CONTROLLERBUTTONDOWN}
        elif event.type == pygame.CONTROLLERAXISMOTION and self._is_sound(event, now_us):
            for name, sign in _AXES.get(event.axis, {}).items():
                wanted[name] = sign * event.value > (
                    _RELEASE_AT if name in self._down else _PRESS_AT
                )

        edges = {name: down for name, down in wanted.items() if down != (name in self._down)}
        self._down ^= edges.keys()
        return edges

    def _is_sound(self, motion: Event, now_us: int) -> bool:
        """Whether an axis rests in the middle, as a stick does."""
        axis, reach = (motion.instance_id, motion.axis), abs(motion.value)
        if axis in self._sound_axes:
            return True
        centred_us = self._odd_axes.get(axis)
        has_rested = centred_us is not None and now_us - centred_us >= _CENTRED_US
        if has_rested or (axis not in self._odd_axes and reach < _AT_AN_END):
            self._sound_axes.add(axis)
            return True
        self._odd_axes[axis] = (centred_us or now_us) if reach < _RELEASE_AT else None
        return False

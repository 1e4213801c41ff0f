"""Gamepads, as buttons with the names that `input.keys` binds."""

import contextlib

import pygame
from pygame._sdl2 import controller
from pygame.event import Event

from tileglide_client.input import Button
from tileglide_client.input.keys import key_event

_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: "pad-up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "pad-down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "pad-left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "pad-right",
    pygame.CONTROLLER_BUTTON_A: "pad-a",
    pygame.CONTROLLER_BUTTON_X: "pad-x",
    pygame.CONTROLLER_BUTTON_Y: "pad-y",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "pad-shoulder",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "pad-shoulder",
    pygame.CONTROLLER_BUTTON_START: "pad-start",
}
_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("stick-left", "stick-right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("stick-up", "stick-down"),
}
# Out of 32,767. Two thresholds, or a stick that rests near one would tap by itself.
_PRESS_AT, _RELEASE_AT = 16_000, 11_000


class Gamepads:
    """Every pad that is plugged in, or comes to be."""

    def __init__(self) -> None:
        self._pads: dict[int, controller.Controller] = {}
        self._down: set[str] = set()
        with contextlib.suppress(pygame.error):
            controller.init()

    def translate(self, event: Event, time_us: int) -> list[Button]:
        """The button edges that an event stands for, if it is a pad's."""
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
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in _AXES:
            for name, value in zip(_AXES[event.axis], (-event.value, event.value), strict=True):
                wanted[name] = value > (_RELEASE_AT if name in self._down else _PRESS_AT)

        edges = {name: down for name, down in wanted.items() if down != (name in self._down)}
        self._down ^= edges.keys()
        return [key_event(time_us, name, down) for name, down in edges.items()]

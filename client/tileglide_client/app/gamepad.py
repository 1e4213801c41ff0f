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


class Gamepads:
    """Every pad that is plugged in, or comes to be."""

    def __init__(self) -> None:
        self._pads: dict[int, controller.Controller] = {}
        self._down: set[str] = set()
        with contextlib.suppress(pygame.error):
            controller.init()

    def translate(self, event: Event) -> dict[str, bool]:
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
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in _AXES:
            for name, sign in _AXES[event.axis].items():
                wanted[name] = sign * event.value > (
                    _RELEASE_AT if name in self._down else _PRESS_AT
                )

        edges = {name: down for name, down in wanted.items() if down != (name in self._down)}
        self._down ^= edges.keys()
        return edges

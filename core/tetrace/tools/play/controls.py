"""The keyboard and gamepads: which control each key is, and which are down."""

from collections.abc import Hashable, Mapping

import pygame
from pygame._sdl2 import controller

from tetrace.errors import TetraceError, quote, unknown

# Each control's key, by SDL's name for it. The first eight are the pad's buttons.
KEYS = {
    **{"left": "left", "right": "right", "up": "up", "down": "down"},
    **{"a": "x", "b": "z", "select": "c", "start": "return", "drop": "space"},
    **{"pause": "p", "advance": "f", "rewind": "r", "restart": "home"},
    **{"slower": "-", "faster": "=", "quit": "escape"},
}
SLOTS = {pygame.K_F1 + slot - 1: slot for slot in range(1, 10)}

_PAD_BUTTONS = {  # A is to the right of B, as on Nintendo's pads
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_B: "a",
    pygame.CONTROLLER_BUTTON_A: "b",
    pygame.CONTROLLER_BUTTON_BACK: "select",
    pygame.CONTROLLER_BUTTON_START: "start",
    pygame.CONTROLLER_BUTTON_Y: "pause",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "rewind",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "advance",
}
_PAD_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("up", "down"),
}
_HALF_TILT = 1 << 14


class Controls:
    """The controls that are down. Needs pygame's display to be started.

    Attributes:
        names: Each control's key.
    """

    def __init__(self, keys: Mapping[str, str]) -> None:
        chosen = {str(control).lower(): name for control, name in keys.items()}
        for control in chosen.keys() - KEYS.keys():
            raise unknown("control", control, KEYS)
        self._keys = {_code(name): each for each, name in KEYS.items() if each not in chosen}
        for control, name in chosen.items():
            code = _code(name)
            if code in SLOTS or self._keys.get(code) in chosen:
                raise TetraceError(f"the key {quote(name)} cannot be {control}: it has another use")
            self._keys[code] = control  # it may take the default key of another
        self.names = {control: pygame.key.name(code) for code, control in self._keys.items()}
        self._down: dict[tuple[Hashable, int], str] = {}  # by device, and its key, button or axis
        self._pads: list[controller.Controller] = []  # a pad sends events only while it is open
        controller.init()

    @property
    def held(self) -> set[str]:
        """The controls that are down now."""
        return set(self._down.values())

    def read(self, event: pygame.Event) -> tuple[str | None, bool]:
        """Take in an event. Returns the control that it presses, and whether that is a repeat."""
        source: tuple[Hashable, int]
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            source = "keyboard", event.key
            control = self._keys.get(event.key) if event.type == pygame.KEYDOWN else None
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            source, down = (
                (event.instance_id, event.button),
                event.type == pygame.CONTROLLERBUTTONDOWN,
            )
            control = _PAD_BUTTONS.get(event.button) if down else None
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in _PAD_AXES:
            source, tilted = (event.instance_id, ~event.axis), abs(event.value) > _HALF_TILT
            control = _PAD_AXES[event.axis][event.value > 0] if tilted else None
            if self._down.get(source) == control:  # a stick sends an event for every small move
                return None, False
        else:
            if event.type == pygame.CONTROLLERDEVICEADDED:
                self._pads.append(controller.Controller(event.device_index))
            elif event.type == pygame.CONTROLLERDEVICEREMOVED:
                self._down = {k: v for k, v in self._down.items() if k[0] != event.instance_id}
            return None, False
        before = self._down.pop(source, None)
        if control is not None:
            self._down[source] = control
        return control, control == before


def _code(name: str) -> int:
    try:
        return pygame.key.key_code(name)
    except (ValueError, TypeError):
        raise TetraceError(
            f"{quote(name)} is not a key; give a letter, or a name such as space or 'left shift'"
        ) from None

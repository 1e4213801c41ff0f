"""SDL's keys by their position, and what the current layout prints on them."""

import pygame

from tileglide_client.input.keys import KEYBOARD_KEYS

# Where SDL's name is not ours without its hyphen.
_SDL_PREFIXES = {"keypad-": "kp_"} | {
    f"{side}-{key}": f"{side[0]}{key}"
    for side in ("left", "right")
    for key in ("shift", "ctrl", "alt")
}
_SHORT_LABELS = {"escape": "Esc", "return": "Enter", "left-shift": "Shift"}
# Every alphabet that has a keyboard layout, from Latin to Khmer, lies in here.
_CHARACTERS = range(ord("!"), 0x1800)
_SCANCODE_COUNT = 512


def _scancode(key: str) -> int:
    for ours, theirs in _SDL_PREFIXES.items():
        key = key.replace(ours, theirs)
    return int(getattr(pygame, f"KSCAN_{key.replace('-', '').upper()}"))


KEYS_BY_SCANCODE = {_scancode(key): key for key in KEYBOARD_KEYS} | {
    pygame.KSCAN_KP_ENTER: "return"
}


def layout_labels() -> dict[str, str]:
    """What is printed on each key that types a character. It needs an open display."""
    # pygame has no call from a scancode to its key. But this type, indexed by a key, gives the item
    # at that key's scancode.
    scancodes = pygame.key.ScancodeWrapper(range(_SCANCODE_COUNT))  # type: ignore[arg-type]
    labels = {}
    for code in _CHARACTERS:
        key, character = KEYS_BY_SCANCODE.get(scancodes[code]), chr(code)
        if key and character.isprintable():
            # Greek's final sigma has no capital of its own, and would look like the other.
            labels[key] = character.upper() if character.upper().lower() == character else character
    return labels | _SHORT_LABELS

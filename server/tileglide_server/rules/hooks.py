"""The decorators that mark a game's methods, and the reading of those marks."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple, TypeVar

from tileglide_protocol import limits
from tileglide_protocol.commands import INPUT_BITS, STANDARD_FLAGS, InputFlag
from tileglide_protocol.game_info import ActionInfo
from tileglide_protocol.manifest import ClipKind
from tileglide_server.maps.read.properties import key_of
from tileglide_server.rules import checks
from tileglide_server.rules.handles import Hero, Placement

_OnPlaced = TypeVar("_OnPlaced", bound=Callable[[Any, Placement], object])
_OnPress = TypeVar("_OnPress", bound=Callable[[Any, Hero], object])
_OnRelease = TypeVar("_OnRelease", bound=Callable[[Any, Hero, int], object])
_Hook = TypeVar("_Hook", bound=Callable[..., Any])

_MARKS = "_tileglide_marks"
_KEY = re.compile(r"[bce-rt-vx-z0-9]|space")
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_STANDARD_NAMES = {name.lower(): int(flag) for name, flag in InputFlag.__members__.items()}
_USE = ActionInfo(InputFlag.ACTION.bit_length() - 1, "action", "Use", "space")


class _Placed(NamedTuple):
    kind: str


class _Action(NamedTuple):
    key: str
    label: str
    repeat: int
    clip: ClipKind
    cooldown: int


class _Command(NamedTuple):
    pass


class _Release(NamedTuple):
    action: str


def placed(*kinds: str) -> Callable[[_OnPlaced], _OnPlaced]:
    """Calls a method for each Tiled object of these classes, which then have no other meaning."""
    if not kinds or not all(isinstance(kind, str) and kind for kind in kinds):
        raise TypeError('@placed needs the class of some Tiled objects, as in @placed("coin")')
    return lambda method: _marked(method, ("spot",), *map(_Placed, kinds))


def action(
    *, key: str, label: str = "", repeat: int = 0, cooldown: int = 0, clip: ClipKind | None = None
) -> Callable[[_OnPress], _OnPress]:
    """Calls a method when a player presses a key, and every `repeat` ticks while it is held.

    It then does nothing for `cooldown` ticks. `clip` is the clip that the method plays, which a
    predicting client starts at once. Scripts, bots and tests press it by the method's name.
    """
    if not (isinstance(key, str) and _KEY.fullmatch(key.lower())):
        raise ValueError(f"the key is {key!r}, not a digit, 'space', or a letter apart from WASD")
    mark = _Action(
        key.lower(),
        checks.label("the label", label, limits.MAX_NAME_BYTES),
        checks.whole("repeat", repeat, 0, 0xFFFF),
        ClipKind.IDLE if clip is None else checks.member("the clip", clip, ClipKind),
        checks.whole("the cooldown", cooldown, 0, 0xFFFF),
    )
    return lambda method: _marked(method, ("hero",), mark)


def command(method: _Hook) -> _Hook:
    """Makes a method a command of the server's console. It is given the words that follow its name.

    The console shows what it returns, and lists it with the first line of its docstring.
    """
    if not callable(method):
        raise TypeError("write @command with no brackets: the method's name is the command")
    setattr(method, _MARKS, (*getattr(method, _MARKS, ()), _Command()))
    return method


def release(action_name: str) -> Callable[[_OnRelease], _OnRelease]:
    """Calls a method when an action's key comes up, with the number of ticks that it was down."""
    if not isinstance(action_name, str):
        raise TypeError('@release needs the name of an action, as in @release("cast")')
    return lambda method: _marked(method, ("hero", "held_ticks"), _Release(action_name))


def _marked(method: _Hook, parameters: tuple[str, ...], *marks: object) -> _Hook:
    checks.hook("a hook", method, "self", *parameters)
    setattr(method, _MARKS, (*getattr(method, _MARKS, ()), *marks))
    return method


class Declarations:
    """What a `Rules` class has marked. It names methods, so that a subclass can override them."""

    def __init__(self, rules: type, left_out: Collection[str] = ()) -> None:
        marks = list(_marks_of(rules))
        self.placed: dict[str, list[str]] = {}
        """The methods for each Tiled class, which is written without its case and punctuation."""
        self.kinds = [mark.kind for _, mark in marks if isinstance(mark, _Placed)]
        for method, mark in marks:
            if isinstance(mark, _Placed):
                self.placed.setdefault(key_of(mark.kind), []).append(method)
        self.commands = [method for method, mark in marks if isinstance(mark, _Command)]
        self.actions: dict[int, ActionInfo] = {}
        """By input flag. Each is named after its method."""
        actions = {name: mark for name, mark in marks if isinstance(mark, _Action)}
        if unknown := [name for name in left_out if name not in actions]:
            raise ValueError(f"without_actions names {unknown[0]!r}, which is no action")
        self._number_actions({name: mark for name, mark in actions.items() if name not in left_out})
        self.flags = flags = {each.name: flag for flag, each in self.actions.items()}
        self.releases: dict[int, str] = {}
        for method, mark in marks:
            if isinstance(mark, _Release) and mark.action in flags:
                self.releases[flag := flags[mark.action]] = method
                self.actions[flag] = self.actions[flag]._replace(on_release=True)
            elif isinstance(mark, _Release) and mark.action not in left_out:
                raise ValueError(f"{method} is the release of {mark.action!r}, which is no action")

    def for_clients(self) -> tuple[ActionInfo, ...]:
        """Space is listed even if the game has no action on it, since it also uses things."""
        return (*(() if InputFlag.ACTION in self.actions else (_USE,)), *self.actions.values())

    def _number_actions(self, marks: dict[str, _Action]) -> None:
        """Space, `throw` and `cast` take the flags that `InputFlag` has names for."""
        spare_bits = iter(range(STANDARD_FLAGS.bit_length(), INPUT_BITS))
        for name, mark in marks.items():
            standard = InputFlag.ACTION if mark.key == "space" else _STANDARD_NAMES.get(name, 0)
            is_taken = name in _STANDARD_NAMES and name not in ("throw", "cast")
            if is_taken or not _NAME.fullmatch(name) or len(name) > limits.MAX_WORD_BYTES:
                raise ValueError(
                    f"an action cannot be named {name!r}: use up to {limits.MAX_WORD_BYTES} small "
                    "letters, digits and underscores, and not a direction, run or action"
                )
            if rivals := [each.name for each in self.actions.values() if each.key == mark.key]:
                raise ValueError(
                    f"the actions {rivals[0]} and {name} both have the key {mark.key!r}"
                )
            bit = standard.bit_length() - 1 if standard else next(spare_bits, None)
            if bit is None:
                raise ValueError(f"a game may add {INPUT_BITS - 8} actions, and {name} is one more")
            title = mark.label or name.replace("_", " ").capitalize()
            self.actions[1 << bit] = ActionInfo(
                bit, name, title, mark.key, mark.clip, mark.repeat, mark.cooldown
            )


def _marks_of(rules: type) -> Iterator[tuple[str, object]]:
    """An override keeps the marks of what it overrides, unless it has its own."""
    marks: dict[str, tuple[object, ...]] = {}
    for base in reversed(rules.__mro__):
        for name, value in vars(base).items():
            if name in marks and not callable(value):
                raise TypeError(f"{name} is {value!r}: to leave an action out, use without_actions")
            if hasattr(value, _MARKS):
                marks[name] = getattr(value, _MARKS)
    return ((name, mark) for name, each in marks.items() for mark in each)

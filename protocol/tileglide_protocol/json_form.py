"""The JSON form of the protocol's values, worked out from their type hints.

A value is an object with its fields, less those that are None. Tiles, rectangles and colours are
arrays, bytes are hex, and an enumeration's member is its name in lower case. Where one of several
kinds may stand, `type` says which. Ranges are not checked here, but by the layouts.
"""

import json
import re
from enum import IntEnum
from functools import cache
from inspect import signature
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.look import TRAIT_HINTS, Traits
from tileglide_protocol.manifest import Colour, Rect

_ARRAYS = (Tile, Bounds, Rect, Colour)
_SCALARS = {int: "an integer", bool: "true or false", str: "a string"}
# Wider than any field, yet short enough to quote in an error.
_WIDEST_INTEGER_BITS = 64
_LONGEST_QUOTE = 40


def to_json(value: Any, hint: Any) -> Any:
    """A value of the type `hint`, as dicts, lists, strings and numbers."""
    if isinstance(hint, UnionType):
        kinds = _kinds(hint)
        if len(kinds) == 1:
            return to_json(value, *kinds.values())
        return {"type": type_name(type(value)), **to_json(value, type(value))}
    if get_origin(hint) is tuple:
        return [to_json(item, get_args(hint)[0]) for item in value]
    if hint in _SCALARS:
        return hint(value)
    if hint is bytes:
        return value.hex()
    if hint in _ARRAYS:
        return list(value)
    if issubclass(hint, IntEnum):
        return hint(value).name.lower()
    given = value if hint is Traits else {name: getattr(value, name) for name in _fields(hint)}
    fields = ((name, given.get(name), kind) for name, kind in _fields(hint).items())
    return {name: to_json(field, kind) for name, field, kind in fields if field is not None}


def from_json(form: Any, hint: Any, path: str) -> Any:
    """The inverse of `to_json`. Fields with defaults may be left out. Errors start with `path`."""
    if isinstance(hint, UnionType):
        return _from_union(form, hint, path)
    if get_origin(hint) is tuple:
        _expect(isinstance(form, list), "an array", form, path)
        item = get_args(hint)[0]
        return tuple(from_json(each, item, f"{path}[{at}]") for at, each in enumerate(form))
    if hint in _SCALARS:
        _expect(type(form) is hint, _SCALARS[hint], form, path)
        if hint is int and form.bit_length() > _WIDEST_INTEGER_BITS:
            raise ProtocolError(path, "far out of range")
        return form
    if hint is bytes:
        return _from_hex(form, path)
    if hint in _ARRAYS:
        names = list(_fields(hint))
        _expect(isinstance(form, list) and len(form) == len(names), json.dumps(names), form, path)
        return _from_object(dict(zip(names, form, strict=True)), hint, path)
    if issubclass(hint, IntEnum):
        return one_of({member.name.lower(): member for member in hint}, form, path)
    return _from_object(form, hint, path)


def one_of(choices: dict[str, Any], form: Any, path: str) -> Any:
    """What a name stands for."""
    _expect(isinstance(form, str) and form in choices, f"one of {', '.join(choices)}", form, path)
    return choices[form]


def _from_union(form: Any, hint: UnionType, path: str) -> Any:
    if form is None and NoneType in get_args(hint):
        return None
    kinds = _kinds(hint)
    if len(kinds) == 1:
        return from_json(form, next(iter(kinds.values())), path)
    _expect(isinstance(form, dict), "an object", form, path)
    kind = one_of(kinds, form.get("type"), f"{path}.type")
    return _from_object({key: form[key] for key in form if key != "type"}, kind, path)


def _from_object(form: Any, kind: type, path: str) -> Any:
    _expect(isinstance(form, dict), "an object", form, path)
    fields = _fields(kind)
    for name in form:
        if name not in fields:
            raise ProtocolError(path, f"unknown field {_quoted(name)}")
    for name in _required(kind):
        if name not in form:
            raise ProtocolError(f"{path}.{name}", "missing")
    return kind(**{name: from_json(form[name], fields[name], f"{path}.{name}") for name in form})


def _from_hex(form: Any, path: str) -> bytes:
    try:
        return bytes.fromhex(form)
    except (TypeError, ValueError):
        raise ProtocolError(path, f"{_quoted(form)} is not a string of hex bytes") from None


def _expect(met: bool, wanted: str, form: Any, path: str) -> None:
    if not met:
        raise ProtocolError(path, f"{_quoted(form)} is not {wanted}")


def _quoted(form: Any) -> str:
    if isinstance(form, list | dict):
        return f"an array of {len(form)}" if isinstance(form, list) else "an object"
    text = json.dumps(form)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


@cache
def _fields(kind: type) -> dict[str, Any]:
    if kind is Traits:
        return {name: get_args(hint)[0] for name, hint in TRAIT_HINTS.items()}
    return get_type_hints(kind)


@cache
def _required(kind: type) -> list[str]:
    parameters = () if kind is Traits else signature(kind).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]


@cache
def _kinds(union: UnionType) -> dict[str, Any]:
    return {type_name(kind): kind for kind in get_args(union) if kind is not NoneType}


def type_name(kind: type) -> str:
    """What `type` says for a value of that class."""
    return re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower()

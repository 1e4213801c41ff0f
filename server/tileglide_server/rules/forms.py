"""A panel as the engine keeps it, and the keys by which a player picks its rows.

A pick names a key that the player was sent. When a panel is shown again, a row keeps its key if it
still means the same: the same callback with the same arguments, and the same words apart from
numbers. So a pick that comes too late does nothing, and a countdown or a count spoils none.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_server.rules import checks
from tileglide_server.rules.catalogue import Catalogue
from tileglide_server.rules.closures import parts_of
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.looks import Looks
from tileglide_server.rules.tiles import Tiles

_NUMBER = re.compile(r"[-−]?\d+(?:[.,:]\d+)*")
# A callback may hold callbacks, and even itself. Deeper ones than this are compared by identity.
_CALLBACK_DEPTH = 3
# The most that the wire adds to a panel, a row and a cell, beside their texts.
_PANEL_BYTES, _ROW_BYTES, _CELL_BYTES = 256, 8, 12
_TAKE_THE_KEYS = (wire.PanelPlace.CENTRE, wire.PanelPlace.BOTTOM)


@dataclass(frozen=True, slots=True)
class FormRow:
    """The base of `Row`. If it has a field, `on_pick` is also given what was typed."""

    cells: tuple[wire.PanelCell | Figure, ...]
    on_pick: Callable[..., object] | None = None
    enabled: bool = True


@dataclass(frozen=True, slots=True)
class Form:
    """The base of `Panel`, whose constructor checks a game's values."""

    name: str
    title: str
    place: wire.PanelPlace
    rows: Sequence[FormRow]
    near: Looks | Tiles | None = None
    dismissible: bool | None = None
    on_dismiss: Callable[[Any], object] | None = None
    closes_on_pick: bool = False


class Shown(NamedTuple):
    """A form that is on a screen."""

    form: Form
    panel: wire.Panel
    identity: int
    """It stays the same while the form is shown again with other rows. It is its dismiss key."""
    rows: dict[int, FormRow]
    """Those that can be picked, by key."""
    keys: dict[Hashable, int]
    """By meaning."""


def panel_name(text: str) -> str:
    """A title or a name, cut and tidied in the same way for `Panel`, `hide` and `is_showing`."""
    return checks.prose("the panel's name", text, limits.MAX_NAME_BYTES)


def with_keys(
    form: Form, earlier: Shown | None, keys: Iterator[int], catalogue: Catalogue
) -> Shown:
    """Numbers a form's icons and rows. `earlier` is the form of the same name that it replaces."""
    _check_size(form)
    if earlier and _subject(earlier.form) != _subject(form):
        earlier = None
    identity = earlier.identity if earlier else next(keys)
    rows, pickable, by_meaning = [], {}, dict[Hashable, int]()
    repeats = Counter[Hashable]()
    for row in form.rows:
        cells = tuple(
            wire.Icon(catalogue.figure_number(cell)) if isinstance(cell, Figure) else cell
            for cell in row.cells
        )
        key = wire.NO_KEY
        if row.on_pick is not None:
            meaning = _meaning(row.on_pick, _CALLBACK_DEPTH), *map(_wording, cells)
            repeats[meaning] += 1
            nth = meaning, repeats[meaning]
            by_meaning[nth] = key = (earlier and earlier.keys.get(nth)) or next(keys)
            pickable[key] = row
        rows.append(wire.Row(cells, key, row.enabled))
    may_dismiss = form.place in _TAKE_THE_KEYS if form.dismissible is None else form.dismissible
    dismiss_key = identity if may_dismiss else wire.NO_KEY
    panel = wire.Panel(
        form.name, form.title, form.place, tuple(rows), dismiss_key, form.closes_on_pick
    )
    if earlier and earlier.panel == panel:
        panel = earlier.panel  # the same object is not sent again
    return Shown(form, panel, identity, pickable, by_meaning)


def _subject(form: Form) -> Hashable:
    return _NUMBER.sub("0", form.title), form.near


def _wording(cell: wire.PanelCell) -> Hashable:
    if isinstance(cell, wire.Text):
        return _NUMBER.sub("0", cell.text)
    return cell.figure if isinstance(cell, wire.Icon) else type(cell).__name__


class _Same:
    """Stands for a list or another mutable object, which is compared by identity."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def _meaning(value: object, depth: int) -> Hashable:
    """A callback made afresh from the same code and values has the same meaning."""
    if depth and isinstance(value, partial | FunctionType | MethodType):
        return tuple(_meaning(part, depth - 1) for part in parts_of(value))
    try:
        hash(value)
    except TypeError:
        return _Same(value)
    return value


def _check_size(form: Form) -> None:
    cells = [cell for row in form.rows for cell in row.cells]
    texts = (part for cell in cells if isinstance(cell, tuple) for part in cell)
    size = sum(len(text.encode()) for text in texts if isinstance(text, str))
    size += _PANEL_BYTES + _ROW_BYTES * len(form.rows) + _CELL_BYTES * len(cells)
    if size > limits.MAX_PANEL_BYTES:
        raise ValueError(
            f"the panel {form.name!r} takes {size} bytes, and may take {limits.MAX_PANEL_BYTES}: "
            "show it a page at a time"
        )

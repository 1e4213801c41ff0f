"""Keeps up a hero's `inventory` panel, from which its player chooses what to do with a thing."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import INVENTORY
from tileglide_server.rules.boards import Boards
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.forms import Form, FormRow, Shown, put_up

# A panel has at most 256 rows, and a bag may hold 1,000 kinds of thing.
PAGE_ROWS = 250
Actions = Mapping[str, Callable[[Any], object]]


class Bag:
    """`actions_for(name)` asks the game what can be done with a thing. `ask` opens a dialogue."""

    def __init__(
        self,
        boards: Boards,
        counts: Mapping[str, int],
        icons: Mapping[str, Figure],
        actions_for: Callable[[str], Actions],
        ask: Callable[[str, Actions], object],
        changed: Callable[[], object],
    ) -> None:
        self._boards, self._counts, self._icons = boards, counts, icons
        self._actions_for, self._ask, self._changed = actions_for, ask, changed
        self._page = 0
        self._shown: Shown | None = None
        self._is_stale = True

    def touch(self) -> None:
        """Notes that what the hero carries has changed."""
        self._is_stale = True
        self._changed()

    def shown(self) -> Shown | None:
        """The panel as it should be now, or None for an empty bag."""
        if self._is_stale:
            self._is_stale, boards = False, self._boards
            form = Form(INVENTORY, "Bag", wire.PanelPlace.DRAWER, self._rows())
            shown = put_up(form, self._shown, boards.keys, boards.stage.catalogue)
            self._shown = shown if form.rows else None
        return self._shown

    def _rows(self) -> list[FormRow]:
        names = list(self._counts)
        pages = -(-len(names) // PAGE_ROWS)
        self._page %= pages or 1
        rows = [self._row(name) for name in names[self._page * PAGE_ROWS :][:PAGE_ROWS]]
        if pages > 1:
            label = wire.Text(f"Next page ({self._page + 1} of {pages})", wire.TextStyle.DIM)
            rows.append(FormRow((label,), self._turn_page))
        return rows

    def _row(self, name: str) -> FormRow:
        icon = (self._icons[name],) if name in self._icons else ()
        cells = (*icon, wire.Text(name), wire.Text(str(self._counts[name])))
        return FormRow(cells, partial(self._offer, name) if self._actions_for(name) else None)

    def _turn_page(self, _hero: object) -> None:
        self._page += 1
        self.touch()

    def _offer(self, name: str, _hero: object) -> None:
        if self._counts[name] and (actions := self._actions_for(name)):
            self._ask(name, {label: partial(self._do, name, label) for label in actions})

    def _do(self, name: str, label: str, hero: object) -> None:
        """The game is asked again, since the hero may have lost the thing while it was choosing."""
        if self._counts[name] and (action := self._actions_for(name).get(label)):
            self.touch()
            action(hero)

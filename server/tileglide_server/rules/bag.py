"""Keeps up a hero's `inventory` panel, from which its player chooses what to do with a thing."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import INVENTORY
from tileglide_server.rules.boards import Boards
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.forms import Form, FormRow, Shown, with_keys

# A panel has at most 256 rows, and a bag may hold 1,000 kinds of thing.
PAGE_ROWS = 250


class Bag:
    """`offer(name, hero)` is called when a thing is picked. With None, nothing can be picked."""

    def __init__(
        self,
        boards: Boards,
        counts: Mapping[str, int],
        icons: Mapping[str, Figure],
        offer: Callable[[str, Any], object] | None,
        changed: Callable[[], object],
    ) -> None:
        self._boards, self._counts, self._icons = boards, counts, icons
        self._offer, self._changed = offer, changed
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
            shown = with_keys(form, self._shown, boards.keys, boards.stage.catalogue)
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
        return FormRow(cells, self._offer and partial(self._offer, name))

    def _turn_page(self, _hero: object) -> None:
        self._page += 1
        self.touch()

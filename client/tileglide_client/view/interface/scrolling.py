"""How far each panel is scrolled. That depends on the window, so the view keeps it."""

from dataclasses import dataclass

from tileglide_client.input.panels import stops_of
from tileglide_client.view.interface.panel_card import PanelView
from tileglide_client.view.interface.style import Style
from tileglide_client.view.lens import Size

_LINE_PX = 30


@dataclass
class Scrolling:
    """The scroll position of one panel. It follows the selection whenever that moves."""

    offset_px: int = 0
    page_px: int = 0
    is_needed: bool = False
    _lines: int = 0
    _followed: tuple[int, int] | None = None  # the selected row's key and index

    def follow(self, style: Style, view: PanelView, size: Size, lines: int) -> int:
        """The offset for a card of that size. `lines` counts all that keys have scrolled."""
        table, self.page_px = view.table(style, size[0]), size[1] - sum(view.margins(style))
        self.offset_px += (lines - self._lines) * style.px(_LINE_PX)
        self._lines, at = lines, view.selected
        if at is not None and self._followed != (followed := (view.panel.rows[at].key, at)):
            stops, row = stops_of(view.panel), table.rows[at]
            keys = {view.panel.rows[each].key for each in stops}
            if at == stops[0]:
                # A new question shows from its first word, even if its choices are then below.
                is_new = self._followed is None or self._followed[0] not in keys
                self.offset_px = 0 if is_new else row.top + row.height - self.page_px
            else:
                bottom = table.height if at == stops[-1] else row.top + 2 * row.height
                top = row.top - min(row.height, max(self.page_px - row.height, 0))
                self.offset_px = max(min(self.offset_px, top), min(bottom - self.page_px, row.top))
            self._followed = followed
        self.is_needed = table.height > self.page_px
        self.offset_px = max(min(self.offset_px, table.height - self.page_px), 0)
        return self.offset_px

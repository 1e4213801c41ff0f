"""Puts each player's screen together from three boards, and obeys what the player picks.

Changes only mark a screen as out of date. It is put together once, when the tick ends.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import HUD, VITALS
from tileglide_protocol.text import plain
from tileglide_server.rules.bag import Bag
from tileglide_server.rules.boards import Board, Boards
from tileglide_server.rules.forms import Form, Shown
from tileglide_server.rules.hud import labelled
from tileglide_server.rules.looks import Looks, body_of
from tileglide_server.rules.tiles import Tiles, region_of
from tileglide_server.rules.view import merged, shot_for
from tileglide_server.world import Body, Player, Region

UNLIMITED = 0xFFFF
# A panel that is `near` something ends when that is this many tiles further off than it was.
_EARSHOT = 3


@dataclass(slots=True)
class _Visit:
    """The circumstances in which a hero's own panel was put up."""

    identity: int
    gap: float | None  # to what it is near; None if that was gone or hidden even then
    was_frozen: bool | None = None  # known once its first tick has ended


@dataclass(eq=False)
class Seat:
    """All that one player is shown."""

    player: Player
    board: Board
    hero: object = None
    """Its handle, which callbacks are given."""
    bag: Bag | None = None
    arrows: int | None = None
    visible: dict[str, Shown] = field(default_factory=dict)
    dismissed: set[int] = field(default_factory=set)
    """The identities of the shared panels that this player has put away."""
    visits: dict[str, _Visit] = field(default_factory=dict)

    def show(self, form: Form) -> None:
        """Shows a panel of the hero's own."""
        self.board.show(form)
        identity, visit = self.board.panels[form.name].identity, self.visits.get(form.name)
        if visit is None or visit.identity != identity:
            gap = _gap(self.player.hero, form.near)
            self.visits[form.name] = _Visit(identity, gap)


class Screens:
    """Every player's seat."""

    def __init__(self, boards: Boards, board_of: Callable[[Region], Board]) -> None:
        self.world = Board(boards, lambda: self._seats, is_shared=True)
        self._boards, self._stage, self._board_of = boards, boards.stage, board_of
        self._seats: dict[Body, Seat] = {}
        self._watched: dict[Seat, None] = {}  # a step can end a panel or move the camera of these

    def add(self, player: Player) -> Seat:
        """Seats a player who has joined."""
        board = Board(self._boards, lambda: [player.hero], is_shared=False)
        seat = self._seats[player.hero] = Seat(player, board)
        seat.board.touch()
        return seat

    def touch(self, player: Player) -> None:
        """Has one player's screen brought up to date when the tick ends."""
        if seat := self._seats.get(player.hero):
            seat.board.touch()

    def end_panels(self, player: Player) -> None:
        """Dismisses the own panels of a hero who is about to leave."""
        seat = self._seats[player.hero]
        for shown in list(seat.board.panels.values()):
            self._dismiss(seat, shown)

    def remove(self, player: Player) -> None:
        """Forgets a player who has left."""
        self._watched.pop(self._seats.pop(player.hero), None)

    def pick(self, player: Player, pick: wire.Pick) -> None:
        """A key that means nothing now is no fault: the panel may have changed meanwhile."""
        if (seat := self._seats.get(player.hero)) is None:
            return
        self._end_distant(seat)
        for shown in self._visible(seat).values():
            if pick.key == self._as_sent(seat, shown).dismiss_key:
                self._dismiss(seat, shown)
            elif (row := shown.rows.get(pick.key)) and row.enabled and row.on_pick:
                if shown.form.closes_on_pick:
                    self._close(seat, shown)
                fields = [cell for cell in row.cells if isinstance(cell, wire.Field)]
                typed = [_typed(pick.text, each) for each in fields]
                self._stage.calls.call(row.on_pick, seat.hero, *typed)

    def refresh(self) -> None:
        """Brings every screen up to date."""
        for seat in list(self._watched):
            self._end_distant(seat)
        changed, self._boards.changed = self._boards.changed, {}
        seats = (self._seats.get(hero) for board in changed for hero in board.heroes())
        stale = dict.fromkeys(filter(None, seats))
        alike: dict[wire.Panel, wire.Panel] = {}
        for seat in stale:
            self._fill_panels(seat, alike)
        for seat in stale | self._watched:
            self._fill_view(seat)

    def _boards_of(self, seat: Seat) -> tuple[Board, Board, Board]:
        return self.world, self._board_of(seat.player.region), seat.board

    def _visible(self, seat: Seat) -> dict[str, Shown]:
        """By name. A nearer board's panel covers a wider one's."""
        bag = seat.bag.shown() if seat.bag else None
        visible = {bag.form.name: bag} if bag else {}
        for board in self._boards_of(seat):
            visible |= board.panels
        seat.dismissed &= {shown.identity for shown in visible.values()}
        return {name: it for name, it in visible.items() if it.identity not in seat.dismissed}

    def _as_sent(self, seat: Seat, shown: Shown) -> wire.Panel:
        """A frozen hero must answer a question, or nothing would ever let it move again."""
        form, visit = shown.form, seat.visits.get(shown.form.name)
        is_held = visit and visit.identity == shown.identity and visit.was_frozen
        is_held = is_held and seat.player.is_frozen and bool(shown.rows)
        if is_held and form.dismissible is None and form.on_dismiss is None:
            return shown.panel._replace(dismiss_key=wire.NO_KEY)
        return shown.panel

    def _fill_panels(self, seat: Seat, alike: dict[wire.Panel, wire.Panel]) -> None:
        screen, panels = seat.player.screen, {}
        hud: dict[str, wire.Row] = {}
        for board in self._boards_of(seat):
            hud |= board.hud_rows
        for name, rows in (VITALS, _vitals(seat)), (HUD, tuple(hud.values())):
            if rows:
                panel = wire.Panel(name, "", wire.PanelPlace.CORNER, rows)
                panels[name] = alike.setdefault(panel, panel)
        seat.visits = {name: it for name, it in seat.visits.items() if name in seat.board.panels}
        for visit in seat.visits.values():
            if visit.was_frozen is None:
                visit.was_frozen = seat.player.is_frozen
        panels |= {name: self._as_sent(seat, it) for name, it in self._visible(seat).items()}
        if panels != screen.panels:
            screen.panels, screen.is_dirty = _unchanged_kept(panels, screen.panels), True

    def _fill_view(self, seat: Seat) -> None:
        screen = seat.player.screen
        views = [board.view for board in reversed(self._boards_of(seat))]
        camera, screen.camera = shot_for(seat.player.hero, views, self._stage.calls.warn)
        view = merged(views, camera, self._stage)
        if view._replace(fade_ms=screen.view.fade_ms) != screen.view:
            screen.view, screen.is_dirty = view, True
        has_camera = any(each.camera is not None for each in views)
        if has_camera or any(visit.gap is not None for visit in seat.visits.values()):
            self._watched[seat] = None
        else:
            self._watched.pop(seat, None)

    def _end_distant(self, seat: Seat) -> None:
        for name, visit in list(seat.visits.items()):
            if visit.gap is not None and (shown := seat.board.panels.get(name)):
                gap = _gap(seat.player.hero, shown.form.near)
                if gap is None or gap > visit.gap + _EARSHOT:
                    self._dismiss(seat, shown)

    def _dismiss(self, seat: Seat, shown: Shown) -> None:
        self._close(seat, shown)
        if shown.form.on_dismiss:
            self._stage.calls.call(shown.form.on_dismiss, seat.hero)

    def _close(self, seat: Seat, shown: Shown) -> None:
        if seat.board.panels.get(shown.form.name) is shown:
            seat.board.hide(shown.form.name)
        else:
            seat.dismissed.add(shown.identity)
            seat.board.touch()


def _gap(hero: Body, near: Looks | Tiles | None) -> float | None:
    if isinstance(near, Tiles):
        is_here = region_of(near) is hero.region
        return min(map(hero.gap_to, near.tiles)) if is_here else math.inf
    if near is None or (body := body_of(near)).is_gone or body.invisible:
        return None
    return hero.gap_to(body.tile, body.size) if body.region is hero.region else math.inf


def _typed(text: str, into: wire.Field) -> str:
    return plain(text, limits.MAX_TEXT_BYTES).strip()[: into.max_length]


def _vitals(seat: Seat) -> tuple[wire.Row, ...]:
    body, rows = seat.player.hero, []
    if seat.player.is_watching:
        return ()
    if body.max_health:
        rows.append(labelled("Health", wire.Bar(body.health, body.max_health)))
    if seat.arrows is not None:
        count = "unlimited" if seat.arrows == UNLIMITED else str(seat.arrows)
        rows.append(labelled("Arrows", wire.Text(count)))
    return tuple(rows)


def _unchanged_kept(
    new: Mapping[str, wire.Panel], old: Mapping[str, wire.Panel]
) -> dict[str, wire.Panel]:
    """A panel is sent again whenever it is another object."""
    return {name: old[name] if old.get(name) == panel else panel for name, panel in new.items()}

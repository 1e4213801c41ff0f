"""Puts each player's screen together from three boards, and obeys what the player picks.

Changes only mark a screen as out of date. It is put together once, when the tick ends.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import HUD, VITALS
from tileglide_protocol.text import plain
from tileglide_protocol.view import Camera
from tileglide_server.rules.bag import Bag
from tileglide_server.rules.boards import Board, Boards
from tileglide_server.rules.forms import Form, Shown
from tileglide_server.rules.hud import labelled
from tileglide_server.rules.looks import Looks, body_of
from tileglide_server.rules.status import thaw
from tileglide_server.rules.tiles import Tiles, region_of
from tileglide_server.rules.view import View, aim_for, merged
from tileglide_server.world import Body, Player, Region

UNLIMITED = 0xFFFF
# A panel that is `near` something ends when that is this many tiles further off than it was.
_MOST_TILES_FURTHER = 3


@dataclass(slots=True)
class _Opening:
    """How things stood when one of a hero's own panels was first shown."""

    identity: int
    gap: float | None  # to what it is near; None if that was gone or hidden even then
    was_frozen: bool | None = None  # known once its first tick has ended


@dataclass(eq=False)
class Seat:
    """One player's own board and bag, and the state of the panels that it has been shown."""

    player: Player
    board: Board
    hero: object = None
    """Its handle, which callbacks are given."""
    bag: Bag | None = None
    arrows: int | None = None
    dismissed: set[int] = field(default_factory=set)
    """The identities of the shared panels that this player has put away."""
    openings: dict[str, _Opening] = field(default_factory=dict)

    def show(self, form: Form) -> None:
        """Shows a panel of the hero's own."""
        self.board.show(form)
        identity, opening = self.board.panels[form.name].identity, self.openings.get(form.name)
        if opening is None or opening.identity != identity:
            gap = _gap(self.player.hero, form.near)
            self.openings[form.name] = _Opening(identity, gap)

    def must_answer(self, shown: Shown) -> bool:
        """Whether the hero was frozen for a question, so that only an answer will thaw it."""
        has_other_way_out = shown.form.dismissible or shown.form.on_dismiss
        return self._is_frozen_for(shown) and bool(shown.rows) and not has_other_way_out

    def rescue_from(self, shown: Shown) -> Callable[[], None] | None:
        """What to do if the panel closes and the hook that was to thaw the hero raises."""
        return partial(thaw, self.player) if self._is_frozen_for(shown) else None

    def _is_frozen_for(self, shown: Shown) -> bool:
        opening = self.openings.get(shown.form.name)
        was_frozen = opening and opening.was_frozen and opening.identity == shown.identity
        return bool(was_frozen) and self.player.is_frozen


class Screens:
    """Keeps a `Seat` for each player, and fills each player's screen from it."""

    def __init__(self, boards: Boards, board_of: Callable[[Region], Board]) -> None:
        self.world = Board(boards, lambda: self._seats, is_shared=True)
        self._boards, self._stage, self._board_of = boards, boards.stage, board_of
        self._seats: dict[Body, Seat] = {}
        # A step can end a panel of the first of these, and move the camera of the second.
        self._near_something: dict[Seat, None] = {}
        self._with_cameras: dict[Seat, None] = {}

    def add(self, player: Player) -> Seat:
        """Seats a player who has joined."""
        board = Board(self._boards, lambda: [player.hero], is_shared=False)
        seat = self._seats[player.hero] = Seat(player, board)
        self.touch(player)
        return seat

    def touch(self, player: Player) -> None:
        """Has one player's screen brought up to date when the tick ends."""
        if seat := self._seats.get(player.hero):
            seat.board.touch()
            seat.board.touch_view()

    def end_panels(self, player: Player) -> None:
        """Dismisses the own panels of a hero who is about to leave."""
        seat = self._seats[player.hero]
        for shown in list(seat.board.panels.values()):
            self._dismiss(seat, shown)

    def remove(self, player: Player) -> None:
        """Forgets a player who has left."""
        seat = self._seats.pop(player.hero)
        self._near_something.pop(seat, None)
        self._with_cameras.pop(seat, None)

    def pick(self, player: Player, pick: wire.Pick) -> None:
        """A key that means nothing now is no fault: the panel may have changed meanwhile."""
        if (seat := self._seats.get(player.hero)) is None:
            return
        self._end_distant(seat)
        for shown in self._visible(seat).values():
            if pick.key == self._as_sent(seat, shown).dismiss_key:
                self._dismiss(seat, shown)
            elif (row := shown.rows.get(pick.key)) and row.enabled and row.on_pick:
                # A client folds a drawer by itself. Closing it would take its button away.
                is_drawer = shown.form.place is wire.PanelPlace.DRAWER
                closes = shown.form.closes_on_pick and not is_drawer
                rescue = seat.rescue_from(shown) if closes else None
                if closes:
                    self._close(seat, shown)
                fields = [cell for cell in row.cells if isinstance(cell, wire.Field)]
                typed = [_typed(pick.text, each) for each in fields]
                self._stage.calls.call(row.on_pick, seat.hero, *typed, on_failure=rescue)

    def refresh(self) -> None:
        """Brings every screen up to date."""
        for seat in list(self._near_something):
            self._end_distant(seat)
        boards, alike = self._boards, dict[tuple[str, tuple[wire.Row, ...]], wire.Panel]()
        for seat in self._seats_of(boards.changed):
            self._fill_panels(seat, alike)
        for seat in self._seats_of(boards.changed_views):
            self._fill_view(seat)
        for seat in list(self._with_cameras):
            if self._aim_camera(seat) != seat.player.screen.view.camera:
                self._fill_view(seat)

    def _seats_of(self, changed: dict[Board, None]) -> Iterable[Seat]:
        """Empties a set of boards, and gives each seat that shows any of them."""
        seats = [self._seats.get(hero) for board in changed for hero in board.heroes()]
        changed.clear()
        return dict.fromkeys(filter(None, seats))

    def _boards_of(self, seat: Seat) -> tuple[Board, Board, Board]:
        return self.world, self._board_of(seat.player.region), seat.board

    def _visible(self, seat: Seat) -> dict[str, Shown]:
        """By name. A nearer board's panel covers a wider one's."""
        bag = seat.bag.shown() if seat.bag else None
        visible = {bag.form.name: bag} if bag else {}
        for board in self._boards_of(seat):
            visible |= board.panels
        if not seat.dismissed:
            return visible
        seat.dismissed &= {shown.identity for shown in visible.values()}
        return {name: it for name, it in visible.items() if it.identity not in seat.dismissed}

    def _as_sent(self, seat: Seat, shown: Shown) -> wire.Panel:
        if seat.must_answer(shown):
            return shown.panel._replace(dismiss_key=wire.NO_KEY)
        return shown.panel

    def _fill_panels(
        self, seat: Seat, alike: dict[tuple[str, tuple[wire.Row, ...]], wire.Panel]
    ) -> None:
        """Players with equal values share one panel in `alike`, so it is encoded once."""
        screen, panels = seat.player.screen, {}
        world, instance, own = self._boards_of(seat)
        hud = world.hud_rows | instance.hud_rows | own.hud_rows
        for name, rows in (VITALS, _vitals(seat)), (HUD, tuple(hud.values())):
            if (sent := screen.panels.get(name)) and sent.rows == rows:
                panels[name] = sent
            elif rows:
                panel = wire.Panel(name, "", wire.PanelPlace.CORNER, rows)
                panels[name] = alike.setdefault((name, rows), panel)
        if seat.openings:
            self._review_openings(seat)
        for name, shown in self._visible(seat).items():
            panel, sent = self._as_sent(seat, shown), screen.panels.get(name)
            panels[name] = sent if sent and sent == panel else panel
        if panels != screen.panels:
            screen.panels, screen.is_dirty = panels, True

    def _review_openings(self, seat: Seat) -> None:
        seat.openings = {
            name: it for name, it in seat.openings.items() if name in seat.board.panels
        }
        self._near_something.pop(seat, None)
        for opening in seat.openings.values():
            if opening.was_frozen is None:
                opening.was_frozen = seat.player.is_frozen
            if opening.gap is not None:
                self._near_something[seat] = None

    def _views_of(self, seat: Seat) -> list[View]:
        return [board.view for board in reversed(self._boards_of(seat))]

    def _aim_camera(self, seat: Seat) -> Camera | None:
        aim = aim_for(seat.player.hero, self._views_of(seat), self._stage.calls.warn)
        seat.player.screen.camera = aim.eye
        return aim.camera

    def _fill_view(self, seat: Seat) -> None:
        screen, views = seat.player.screen, self._views_of(seat)
        view = merged(views, self._aim_camera(seat), self._stage)
        if view._replace(fade_ms=screen.view.fade_ms) != screen.view:
            screen.view, screen.is_dirty = view, True
        if any(each.camera is not None for each in views):
            self._with_cameras[seat] = None
        else:
            self._with_cameras.pop(seat, None)

    def _end_distant(self, seat: Seat) -> None:
        for name, opening in list(seat.openings.items()):
            if opening.gap is not None and (shown := seat.board.panels.get(name)):
                gap = _gap(seat.player.hero, shown.form.near)
                if gap is None and seat.must_answer(shown):
                    thaw(seat.player)
                if gap is None or (
                    gap > opening.gap + _MOST_TILES_FURTHER and not seat.must_answer(shown)
                ):
                    self._dismiss(seat, shown)

    def _dismiss(self, seat: Seat, shown: Shown) -> None:
        rescue = seat.rescue_from(shown)
        self._close(seat, shown)
        if shown.form.on_dismiss:
            self._stage.calls.call(shown.form.on_dismiss, seat.hero, on_failure=rescue)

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

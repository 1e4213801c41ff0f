# type: ignore
# ruff: noqa
"""TEMPORARY: the engine's old names, until their users have moved."""

from tileglide_protocol.game_info import ActionInfo
from tileglide_protocol.steps import walkable


class _Regions(dict):
    def __getitem__(self, at):
        return list(self)[at]


def keep_old_names(engine):
    engine.regions = _Regions(engine.regions)
    events = engine._events
    if not hasattr(events, "forgotten"):
        events.forgotten = lambda body: None
    if not hasattr(events, "actions"):
        type(events).actions = property(
            lambda self: {
                f: ActionInfo(0, "", "", "", repeat_ticks=n) for f, n in self.repeats.items()
            }
        )
    engine.copy_of = engine.first_regions.__getitem__

    def can_stand(spot):
        if not 0 <= spot.region < len(engine.plan.regions):
            return False
        cell = engine.copy_of(spot.region).ground.cell_at(spot.tile)
        return cell is not None and walkable(cell)

    def join(name, figure, *, at=None, region=None, is_guest=True):
        is_placed = at is not None and can_stand(at)
        spot = at if is_placed else engine.plan.start
        region = region if region and region.index == spot.region else engine.copy_of(spot.region)
        tile = spot.tile if is_placed else engine.free_tile(region, spot.tile)
        return engine.add_player(name, figure, region, tile, is_guest=is_guest)

    def open_region(index, plan=None):
        region = type(engine).open_region(engine, index, plan or engine.plan.regions[index])
        if plan is None:
            events.opened(region)
        return region

    def warped(player, spot):
        if (
            region := player.region
            if spot.region == player.region.index
            else engine.route(player, spot)
        ):
            player.arrive(region, spot.tile)
        else:
            player.is_leaving = True

    engine.can_stand, engine.join, engine.open_region = can_stand, join, open_region
    engine.route = lambda _, to: engine.copy_of(to.region)
    if not hasattr(events, "warped"):
        events.warped, events.is_old = warped, True
    try:
        from tileglide_server.world.chat import Chat

        engine.chat = Chat(engine.players)
    except ImportError:
        pass

"""Turns the engine's tiles into places that can be saved, and back."""

from tileglide_protocol.grid import Tile
from tileglide_server.store.records import NOWHERE, SavedPlace
from tileglide_server.world.plan import MapPlan, Spot, WorldPlan


def region_names(plan: WorldPlan) -> list[str]:
    """In the plan's order. Each is called after the first of its maps in the alphabet."""
    return [min(map_key(each) for each in region.maps) for region in plan.regions]


def place_of(plan: WorldPlan, spot: Spot) -> SavedPlace:
    x, y, depth = spot.tile
    for each in plan.regions[spot.region].maps:
        if each.bounds.holds(x, y):
            return SavedPlace(map_key(each), x - each.bounds.x, y - each.bounds.y, depth)
    return NOWHERE


def spot_of(plan: WorldPlan, place: SavedPlace) -> Spot | None:
    """None if the world has no such map any more, or the map has shrunk."""
    for index, region in enumerate(plan.regions):
        for each in region.maps:
            x, y = each.bounds.x + place.x, each.bounds.y + place.y
            if map_key(each) == place.map and each.bounds.holds(x, y):
                return Spot(index, Tile(x, y, place.depth))
    return None


def map_key(map_plan: MapPlan) -> str:
    return map_plan.key or map_plan.name

from tests.support.screen import Screen
from tests.support.worlds import world
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.presentation.presentation import Presentation
from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.grid import Tile

CORRIDOR = "@" + "." * 15


def after_a_walk_and_a_reconnection(to):
    screen = Screen(world(CORRIDOR, view_radius=2))
    screen.party.rules.world.heroes[0].tell("Hello")
    screen.run(12, "right run")
    screen.presentation.disconnect()
    guest = Screen(to).me
    again = Presentation(guest.replica, DEFAULT_MAX_ALLOWANCE_US, replaces=screen.presentation)
    again.commit(guest.commits[0], screen.now_us)
    return again.frame(screen.now_us, interpolate=True)


def test_what_was_explored_and_said_is_kept():
    frame = after_a_walk_and_a_reconnection(world(CORRIDOR, view_radius=2))
    assert Tile(10, 0) in frame.scenery.cells and Tile(10, 0) not in frame.scenery.sight
    assert frame.hud.chat == (ChatLine("", "Hello"),)


def test_another_region_starts_unexplored():
    frame = after_a_walk_and_a_reconnection(world(CORRIDOR + ".", view_radius=2))
    assert Tile(10, 0) not in frame.scenery.cells

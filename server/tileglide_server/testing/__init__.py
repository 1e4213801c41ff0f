"""Tests a game in virtual time, with no window and no socket. docs/testing.md is the reference.

    def test_a_coin_is_picked_up_once():
        table = Playtest(Heist)
        ann, bob = table.join("ann"), table.join("bob")
        ann.walk_to(3, 1)
        bob.walk_to(3, 1)
        assert (ann.inventory, bob.inventory) == ({"Gold": 1}, {})

Players talk to the real server in bytes, and the real client reads the answers. So this package is
a shell around both, as the lab is, and nothing else in the server imports it.

    playtest  the table: joining, logging in and restarting
    player    a player's verbs, and what the player was shown
    shown     panels, looks and the view as plain values
    run       the server, its store and the clients on one virtual clock
    clients   a client with no delay, and the whole client on a modelled link
"""

from tileglide_server.testing.player import TestPlayer
from tileglide_server.testing.playtest import Playtest
from tileglide_server.testing.shown import Drawn, ShownIcon, ShownPanel, ShownView

__all__ = ["Drawn", "Playtest", "ShownIcon", "ShownPanel", "ShownView", "TestPlayer"]

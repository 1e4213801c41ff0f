import pytest

from tests.support.party import Party
from tests.support.worlds import game
from tileglide_server.rules import Rules


@pytest.fixture
def start():
    """Starts some rules on a drawing. Returns the party, the game's world and the first hero."""

    def start(*drawings, rules=Rules, **options):
        party = Party(game(rules, *drawings, **options))
        party.run()
        return party, party.rules.world, party.rules.world.heroes[0]

    return start

"""A game with an action of its own and somebody to talk to, which notes all that a player does."""

from pathlib import Path

from tests.support.worlds import lawn, world
from tileglide_server import GamePlan
from tileglide_server.rules import Rules, action, release

KEEPER = (13, 10)


class Inn(Rules):
    def on_start(self):
        self.noted = []
        self.world.spawn("villager", KEEPER, name="Keeper", blocks=True).on_use(self.greet)

    @action(key="e", label="Wave")
    def wave(self, hero):
        self.noted.append("wave")

    @release("wave")
    def lower_hand(self, hero, ticks):
        self.noted.append(ticks)

    def greet(self, keeper, hero):
        hero.ask("Thirsty?", {"No": None, "Yes": self.offer}, speaker=keeper)

    def offer(self, hero):
        drinks = {
            drink: lambda _, drink=drink: self.noted.append(drink) for drink in ("tea", "ale")
        }
        hero.ask("Which?", drinks)

    def on_chat(self, hero, text):
        self.noted.append(text)
        return text


def inn():
    """The hero starts on (10, 10)."""
    return GamePlan("inn", Inn, world(lawn(21)), Path(), ())

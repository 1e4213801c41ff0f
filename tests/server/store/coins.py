"""A game for the store's tests: a ring of corridors, each a region, and coins to pass around.

Every hero gets 100 coins once, so the store must always hold 100 for each hero, and the chest's.
"""

import os
import shutil
import time
from pathlib import Path

from tileglide_server.rules import LoginRefusedError, Rules, action

PURSE = 100
CHEST = 50
LENGTH = 4


class Coins(Rules):
    map = "hall0.tmj"

    def on_start(self):
        self.world.saved.setdefault("bank", 0)
        self.world.saved.setdefault("chest", CHEST)

    def on_join(self, hero):
        if "visits" not in hero.saved:
            hero.inventory["coin"] = PURSE
        hero.saved["visits"] = hero.saved.get("visits", 0) + 1
        hero.hud["process"] = os.getpid()
        hero.hud["travelling"] = int(hero.travelling)
        self.note(hero, "joined")

    def on_arrive(self, hero):
        hero.saved["warps"] = hero.hud["warps"] = hero.saved.get("warps", 0) + 1

    def on_leave(self, hero):
        self.note(hero, "left")

    @action(key="g")
    def give(self, hero):
        """With no guard: if the giver has nothing, the second line raises."""
        self.note(hero, "acted")
        self.world.random.choice(self.world.heroes).inventory["coin"] += 1
        hero.inventory["coin"] -= 1

    @action(key="f")
    def fumble(self, hero):
        hero.inventory["coin"] += 1
        self.world.transaction(self.receive, 1)
        raise LookupError("a mistake in the game")

    @action(key="p")
    def post(self, hero):
        """The coin leaves the hero now, and reaches the bank later."""
        hero.inventory["coin"] -= 1
        self.world.transaction(self.receive, 1)

    def receive(self, coins):
        self.world.saved["bank"] += coins

    @action(key="r")
    def grab(self, hero):
        hero.inventory["coin"] += self.world.saved["chest"]
        self.world.saved["chest"] = 0

    @action(key="l")
    def loot(self, hero):
        self.world.transaction(self.grab, hero)

    @action(key="k")
    def refill(self, hero):
        self.world.transaction(self.empty_bank)

    def empty_bank(self):
        self.world.saved["chest"] += self.world.saved["bank"]
        self.world.saved["bank"] = 0

    @action(key="b")
    def bank(self, hero):
        self.world.transaction(self.move, hero, 1)

    @action(key="t")
    def take(self, hero):
        self.world.transaction(self.move, hero, -1)

    def move(self, hero, coins):
        if hero.inventory["coin"] >= coins and self.world.saved["bank"] >= -coins:
            hero.inventory["coin"] -= coins
            self.world.saved["bank"] += coins
        hero.hud["bank"] = self.world.saved["bank"]

    @staticmethod
    def check_login(name, credential):
        if credential == "forged" or name == "banned":
            raise LoginRefusedError("log in on the website first")
        if credential == "crash":
            raise OSError("the website is down")
        return credential or None

    def note(self, hero, what):
        with Path(__file__).with_name(f"{os.getpid()}.log").open("a") as log:
            print(time.monotonic(), hero.name, hero.saved["visits"], what, sep="\t", file=log)


def walk_on(bot):
    """Round the ring. A hero that was saved on a warp must step off it first."""
    if bot.hero.tile.x < LENGTH - 1:
        bot.walk_to((LENGTH - 1, 0, 0))
    elif bot.replica.header.simulation_tick % 16 == 0:
        bot.walk_to((0, 0, 0))


def write_game(folder, halls=3, settings=""):
    """Each hall ends in a warp to the start of the next."""
    from tests.support.maps import floor, objects, props, thing, write_map

    for hall in range(halls):
        onward = props(dest_map=f"hall{(hall + 1) % halls}.tmj", dest_x=0, dest_y=0)
        warp = thing(LENGTH - 1, 0, type="warp", properties=onward)
        places = objects("Places", thing(0, 0, type="start"), warp)
        write_map(folder / f"hall{hall}.tmj", floor(LENGTH, 1), places)
    rules = Path(shutil.copy(__file__, folder / "rules.py"))
    rules.write_text(rules.read_text().replace('hall0.tmj"\n', f'hall0.tmj"\n    {settings}\n', 1))
    return folder

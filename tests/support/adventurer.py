"""A bot that plays the village game with a player's means.

It follows the way that the HUD gives, and acts only on entities that its player has been sent. It
decides what to do, and a pair of hands, on the keyboard or on the mouse, does it.
"""

from itertools import product

from tileglide_protocol.grid import Terrain, direction_of
from tileglide_server.games.village import quest
from tileglide_server.games.village.foes import nearest_foe
from tileglide_server.rules import Direction, Entity
from tileglide_server.rules.handles import player_of
from tileglide_server.rules.looks import body_of

KEYS = ("down+right", "down", "down+left", "left", "up+left", "up", "up+right", "right")
TALKS_TO = {"elder": "elder", "horn": "elder", "lookout": "lookout", "shepherd": "shepherd"}
# A quarter of a second, as a quick person needs.
REACTION_TICKS = 2


class Keyboard:
    def __init__(self, player):
        self.player, self.turn, self.path, self.goal = player, 0, [], None
        self.was_down = False

    def hold(self, *keys):
        self.player.hold(*keys)

    def rest(self):
        self.hold()

    def go(self, place):
        here = self.player.tile
        if here in self.path:
            del self.path[: self.path.index(here) + 1]
        if place != self.goal or not self.path or here.distance(self.path[0]) > 1:
            self.goal, self.path = place, self.player._way_to(place.tile)
        ahead = self.path[0] if self.path else here
        direction = direction_of(ahead.x - here.x, ahead.y - here.y)
        self.hold(*[] if direction is None else [KEYS[direction]])

    def use(self, entity):
        if self.player.hero.touches(entity):
            self.tap("action")
        else:
            self.go(entity.location)

    def attack(self, foe):
        hero = self.player.hero
        self.turn += 1
        if hero.touches(foe):
            self.tap("action")
        else:
            self.hold(*["throw"] if hero.arrows else ["cast"] * bool(self.turn % 5))

    def tap(self, key):
        self.hold(*[] if self.was_down else [key])
        self.was_down = not self.was_down

    def answer(self, choice):
        self.player.choose(choice)


class Mouse(Keyboard):
    def rest(self):
        pass

    def go(self, place):
        """It clicks on the furthest tile of the way that it has seen."""
        player, known = self.player, player_of(self.player.hero)
        if place != self.goal or known.is_at_rest:
            seen = [t for t in player._way_to(place.tile)[:8] if known.knowledge.has_seen(t)]
            self.goal = place
            if seen:
                self.click_ground(seen[-1])

    def use(self, entity):
        if self.player.hero.distance(entity) > 6:
            self.go(entity.location)
        elif player_of(self.player.hero).is_at_rest:
            self.click_entity(entity)

    def attack(self, foe):
        self.goal = None
        self.click_entity(foe)

    def click_ground(self, tile):
        self.player.click(self.player.hero.location.at(*tile), wait=False)

    def click_entity(self, entity):
        self.player.click(entity, wait=False)


class Adventurer:
    def __init__(self, game, player, hands=Keyboard):
        self.game, self.player, self.hero, self.hands = game, player, player.hero, hands(player)
        self.song, self.notices_read, self.may_answer = [], 0, False
        self.hall, self.solution = None, {}

    @property
    def step(self):
        return quest.step_of(self.hero).name

    def seen(self, *kinds, within=12):
        near = self.hero.nearby(within)
        return [each for each in near if each.kind in kinds and self.player.sees(each)]

    def play(self):
        hero, hands = self.hero, self.hands
        self.watch_runes()
        if dialogue := self.player.dialogue:
            hands.rest()
            hands.answer(dialogue.choices[0] if dialogue.choices else "")
        elif not hero.health or self.step == "peace":
            hands.rest()
        elif refuge := self.refuge():
            hands.go(refuge)
        elif foe := nearest_foe(self.game, hero, 9 if self.step in ("thief", "king") else 6):
            hands.attack(foe)
        else:
            self.pursue_goal()

    def refuge(self):
        """The nearest tile that is safe, if this one is not."""
        hero, (x, y, _) = self.hero, self.hero.tile
        marked = {mark.tile for mark in self.seen("warning", within=8)}
        if hero.tile not in marked:
            return None
        around = (hero.location.at(x + dx, y + dy) for dx, dy in product(range(-4, 5), repeat=2))
        safe = (each for each in around if not each.blocked and each.tile not in marked)
        return min(safe, key=hero.distance, default=None)

    def pursue_goal(self):
        hero, hands, step = self.hero, self.hands, self.step
        goal = self.game.goal_of(hero)
        goal = goal.location if isinstance(goal, Entity) else goal
        turn, landmark = self.game.guide.next_turn(hero, goal)
        here = [each for each in turn.entities if self.player.sees(each)]
        usable = [
            each for each in here if (each.blocks and each.name) or each.kind == TALKS_TO.get(step)
        ]
        laggards = [s for s in self.game.flock if s.leader is hero and hero.distance(s.entity) > 6]
        if usable:
            hands.use(usable[0])
        elif laggards:
            hands.rest()
        elif step == "stones" and hero.distance(goal) <= 5 and self.may_answer and self.song:
            hands.use(self.song[0])
        elif step == "mirrors" and not landmark and hero.distance(goal) <= 9:
            panes = self.panes_to_turn(goal)
            hands.use(panes[0]) if panes else hands.go(goal)
        else:
            hands.go(turn)

    def watch_runes(self):
        for notice in self.player.notices[self.notices_read :]:
            if notice.startswith("Watch the runes"):
                self.song, self.may_answer = [], False
            self.may_answer |= notice.startswith("Now touch")
        self.notices_read = len(self.player.notices)
        runes = self.seen("rune") if self.step == "stones" else []
        for rune in (each for each in runes if each.figure.name == "rune_lit"):
            if not self.may_answer and rune not in self.song:
                self.song.append(rune)
            elif self.may_answer and self.song and rune is self.song[0]:
                del self.song[0]

    def panes_to_turn(self, middle):
        parts = self.seen("lamp", "pane", "brazier", "crystal", within=20)
        parts = [each for each in parts if each.distance(middle) <= 9]
        if not any(each.kind == "lamp" for each in parts):
            return []
        key = middle.name, len(parts)
        if key != self.hall:
            self.hall, self.solution = key, next(solutions(parts), {})
        return [pane for pane, facing in self.solution.items() if pane.facing is not facing]


def solutions(parts):
    """Each way to set a hall's panes that wakes its crystal."""
    panes = [each for each in parts if each.kind == "pane"]
    by_tile = {each.tile: each for each in parts}
    lamp = next(each for each in parts if each.kind == "lamp")
    ground = body_of(lamp).region.ground
    for facings in product((Direction.EAST, Direction.SOUTH), repeat=len(panes)):
        setting = dict(zip(panes, facings, strict=True))
        tile, heading, unlit = lamp.tile, lamp.facing, {p for p in parts if p.kind == "brazier"}
        for _ in range(80):
            if ground.terrain_now(tile.neighbour(heading)) & Terrain.MIRROR:
                heading = Direction((heading + 4) % 8)
            part = by_tile.get(tile := tile.neighbour(heading))
            unlit.discard(part)
            if part in setting:
                heading = Direction((2 * setting[part] - heading) % 8)
            elif part and part.kind == "crystal" and not unlit:
                yield setting
                break


def play_until(table, bots, is_done, minutes=15):
    """Returns how many seconds of the game that took."""
    start = table.world.tick
    while not is_done():
        where = [(bot.step, bot.hero.location) for bot in bots]
        assert table.world.tick - start < minutes * 60 * 8, f"stuck at {where}"
        for bot in bots:
            bot.play()
        table.step(REACTION_TICKS)
    return (table.world.tick - start) / 8

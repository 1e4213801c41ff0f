"""The Giant King. Each of his attacks marks the ground first, so each can be dodged.

His mind is a generator, which yields the number of ticks until it goes on.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle

from tileglide_server.combat import FROST, Combat
from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.rules import Bar, ClipKind, Direction, Entity, Hero, Location, Status, Ticks

_Script = Iterator[int]
# Each friend adds less than a hero's worth, so company always helps.
_HEALTH, _HEALTH_FOR_A_FRIEND, _MOST_FRIENDS = 2100, 1200, 20
_PHASES = 3
# The share of his health that he regains after a victory. It is small, so that every try counts.
_RECOVERY = 0.05
# Time to see the mark on a bad link, and then to walk three tiles.
_WIND_UP_TICKS = 14
_SLAM_DAMAGE, _ROCK_DAMAGE, _CHARGE_DAMAGE = 30, 18, 35
_SLAM_REACH, _CHARGE_TILES, _DAZED_TICKS = 2, 10, 28
# In tiles from the arena's middle. Once he is awake, the fight takes in the whole lair.
_WAKES_WITHIN, _FIGHTS_WITHIN = 9, 24
_MOST_MINIONS, _MOST_ROCKS = 6, 6
_WAR_CRIES = ("Who wakes me?", "To me, my raiders!", "I will flatten you!")


class King:
    """He is there for any hero that has yet to fell him."""

    def __init__(self, game: Combat) -> None:
        self.arena = game.world.find("arena")
        self._game = game
        self._fight: _Fight | None = None
        game.world.every(0.5, self._watch)

    @property
    def place(self) -> Entity | Location:
        """Where to look for him."""
        return self._fight.king if self._fight and not self._fight.king.gone else self.arena

    def bar_for(self, hero: Hero) -> Bar | None:
        """His health, for a hero in his lair."""
        king = self._fight and self._fight.king
        if king and king.health and hero.distance(self.arena) <= _FIGHTS_WITHIN:
            return Bar(king.health, king.max_health)
        return None

    def _watch(self) -> None:
        heroes = (hero for hero in self._game.world.heroes if quest.needs(hero, "king"))
        is_there = self._fight and not self._fight.king.gone
        if not is_there and any(
            hero.distance(self.arena) <= quest.SHARING_RANGE for hero in heroes
        ):
            self._fight = _Fight(self._game, self.arena)


class _Fight:
    def __init__(self, game: Combat, arena: Location) -> None:
        self.king = game.spawn("king", arena, name="Giant King", mindless=True)
        self.king.max_health, self.king.facing = _HEALTH, Direction.SOUTH
        self._game, self._arena = game, arena
        self._minions: list[Entity] = []
        self._marks: list[Entity] = []
        self.king.on_remove(lambda _: _remove_all(self._minions + self._marks))
        self._has_won = False
        self.king.every(0.5, self._look_for_challengers)
        self._run(self._live())

    def _look_for_challengers(self) -> None:
        self._has_won |= not self._challengers()

    def _run(self, script: _Script) -> None:
        if self.king.health:
            self.king.after(Ticks(next(script)), self._run, script)

    @property
    def _phase(self) -> int:
        lost = self.king.max_health - self.king.health
        return min(_PHASES * lost // self.king.max_health, _PHASES - 1)

    def _challengers(self, tiles: int = _FIGHTS_WITHIN) -> list[Hero]:
        """Those on their feet, nearest first."""
        heroes = quest.heroes_near(self._game.world, self._arena, tiles)
        return sorted((hero for hero in heroes if hero.health), key=self.king.distance)

    def _live(self) -> _Script:
        while True:
            yield from self._wait()
            self._has_won = False
            while not self._has_won:
                yield from self._fight_phase(self._phase)

    def _wait(self) -> _Script:
        """When all have fallen or left he heals a little, but never regains a phase."""
        king = self.king
        _remove_all(self._minions)
        phase_began_at = king.max_health * (_PHASES - self._phase) // _PHASES
        king.health = rested = min(king.health + int(king.max_health * _RECOVERY), phase_began_at)
        king.walk_to(self._arena)
        while not self._challengers(_FIGHTS_WITHIN if king.health < rested else _WAKES_WITHIN):
            yield 4

    def _fight_phase(self, phase: int) -> _Script:
        attacks = (
            (self._slam, self._slam, self._throw_rocks),
            (self._summon, self._throw_rocks, self._slam, self._breathe_frost, self._slam),
            (self._charge, self._slam, self._throw_rocks, self._charge, self._breathe_frost),
        )[phase]
        self.king.stop()
        self.king.say(_WAR_CRIES[phase])
        self.king.play(SOUNDS["roar"])
        self.king.animate(ClipKind.CAST)
        yield 10
        for attack in cycle(attacks):
            if self._has_won or self._phase != phase or not (heroes := self._challengers()):
                return
            self._scale_to(len(heroes))
            yield from attack(heroes)
            yield 8 - 2 * phase

    def _scale_to(self, heroes: int) -> None:
        """He keeps his share of health."""
        king, most = self.king, _HEALTH + _HEALTH_FOR_A_FRIEND * min(heroes - 1, _MOST_FRIENDS)
        if most != king.max_health:
            health = max(king.health * most // king.max_health, 1)
            king.max_health = most
            king.health = health

    # His attacks

    def _slam(self, heroes: list[Hero]) -> _Script:
        king, quarry = self.king, heroes[0]
        king.follow(quarry)
        for _ in range(12):
            if king.distance(quarry) > 1:
                yield 2
        ground = _square(king.location, -_SLAM_REACH, king.size + _SLAM_REACH)
        yield from self._wind_up(ground)
        king.animate(ClipKind.STRIKE)
        self._strike(ground, _SLAM_DAMAGE)

    def _throw_rocks(self, _: list[Hero]) -> _Script:
        for _volley in range(2 + self._phase):
            targets = self._challengers()[:_MOST_ROCKS]
            ground = [tile for hero in targets for tile in _square(hero.location, -1, 2)]
            self.king.animate(ClipKind.CAST)
            yield from self._wind_up(ground)
            self._strike(ground, _ROCK_DAMAGE)
            yield 2

    def _summon(self, heroes: list[Hero]) -> _Script:
        self._minions = [each for each in self._minions if not each.gone]
        self.king.animate(ClipKind.CAST)
        for _ in range(min(1 + len(heroes), _MOST_MINIONS) - len(self._minions)):
            self._minions.append(self._game.spawn("goblin", self.king))
            yield 3

    def _breathe_frost(self, _: list[Hero]) -> _Script:
        yield from self._wind_up([])
        for _ring in range(3):
            for direction in Direction:
                self._game.fire(self.king, direction, FROST)
            yield 6

    def _charge(self, heroes: list[Hero]) -> _Script:
        king = self.king
        king.stop()
        king.facing = direction = king.direction_to(heroes[-1])
        lane = [king.location]
        while len(lane) <= _CHARGE_TILES:
            ahead = lane[-1].neighbour(direction)
            if len(_square(ahead, 0, king.size)) < king.size**2:
                break
            lane.append(ahead)
        ground = [tile for each in lane for tile in _square(each, 0, king.size)]
        yield from self._wind_up(ground)
        walking_speed, king.speed = king.speed, 2
        king.walk_to(lane[-1])
        self._strike(ground, _CHARGE_DAMAGE)
        yield len(lane) // 2 + 1
        king.speed, king.data["is_dazed"] = walking_speed, True
        king.say("Ooh, my head...")
        self._game.afflict(king, Status.SLOWED, _DAZED_TICKS)
        yield _DAZED_TICKS
        king.data["is_dazed"] = False

    def _wind_up(self, ground: list[Location]) -> _Script:
        king, world = self.king, self._game.world
        king.stop()
        king.status |= Status.CHARGING
        king.play(SOUNDS["wind_up"])
        self._marks = [world.spawn(FIGURES["warning"], tile) for tile in dict.fromkeys(ground)]
        yield _WIND_UP_TICKS
        _remove_all(self._marks)
        king.status &= ~Status.CHARGING

    def _strike(self, ground: list[Location], damage: int) -> None:
        self.king.play(SOUNDS["slam"])
        for tile in dict.fromkeys(ground):
            if (tile.tile.x + tile.tile.y) % 2:
                rubble = self._game.world.spawn(FIGURES["rubble"], tile)
                rubble.after(0.5, rubble.remove)

        def judge(hero: Hero) -> None:
            if hero.location in ground:
                self._game.hurt(hero, damage, self.king)

        for hero in self._challengers():
            hero.when_shown(partial(judge, hero))  # A predicted hero may be clear by then.


def _square(origin: Location, start: int, stop: int) -> list[Location]:
    """The open tiles whose offsets from one lie in a range."""
    (x, y, _), span = origin.tile, range(start, stop)
    tiles = (origin.at(x + dx, y + dy) for dy in span for dx in span)
    return [tile for tile in tiles if not tile.blocked]


def _remove_all(entities: Iterable[Entity]) -> None:
    for entity in entities:
        entity.remove()

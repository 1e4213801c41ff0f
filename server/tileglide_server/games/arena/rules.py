"""Arena: short rounds of swords and bombs, for two to four. The last one standing wins.

Players wait in a room, which is an instance of the courtyard. Each round opens another instance,
laid out from a random grid. Bots take the places that no player has.
"""

from collections.abc import Sequence
from functools import partial

from tileglide import (
    WHOLE_MAP,
    Bar,
    ClipKind,
    Direction,
    Entity,
    Field,
    Hero,
    Instance,
    Invite,
    Location,
    Panel,
    Place,
    Placement,
    Row,
    Rules,
    Status,
    Style,
    Text,
    World,
    action,
    placed,
)
from tileglide_server.games.arena.art import BLAST, BOMB, COLOURS, HEART, KEG, MARK, SOUNDS
from tileglide_server.games.arena.grid import LEGEND, lay_out

BOT_NAMES = "Rusty", "Cog", "Bolt"
HEARTS, BLAST_REACH, WALK = 4, 2, 0.6
# In seconds. A fuse is long enough to be seen on a bad link, and then to walk clear.
LOBBY_WAIT, ROUND_LENGTH, END_SCREEN, FUSE = 4, 45, 5, 2
SWORD_RESTS_TICKS, BOMB_RESTS_TICKS = 4, 16
# A fighter who is hit cannot be hit again at once, so that nobody is cornered to death.
SAFE_AFTER_A_HIT = 1


def banner(text: str) -> Panel:
    return Panel("", [Text(text, Style.LARGE)], name="banner", place=Place.BANNER)


class Round:
    """One fight, from its countdown to its end screen."""

    def __init__(self, world: World, room: "Room") -> None:
        self.world = world
        grid, data = lay_out(world.random), {"room": room, "corners": []}
        self.arena = arena = world.open("assets/arena.tmj", grid, LEGEND, linger=0, data=data)
        arena.view.camera, arena.view.music = WHOLE_MAP, SOUNDS["battle"]
        self.danger: dict[Entity, list[Location]] = {}  # each lit bomb, and the ground it will hit
        self.seconds_left, self.is_on = ROUND_LENGTH, False
        self.fighters: list[Entity] = []
        players, names = iter(room.take_turns()), iter(BOT_NAMES)
        for corner, colour in zip(arena.data["corners"], COLOURS, strict=True):
            fighter = next(players, None) or world.spawn(colour, corner, name=next(names))
            fighter.figure, fighter.max_health = colour, HEARTS
            self.fighters.append(fighter)
            if isinstance(fighter, Hero):
                fighter.teleport(corner)
                fighter.say(f"{fighter.name} is here")
            else:
                fighter.speed, fighter.data["mind"] = 0.4, fighter.every(0.25, self.think, fighter)
        for hero in room.lobby.heroes:
            self.let_watch(hero)
        self.show_scores()
        self.count_down(3)

    @property
    def standing(self) -> list[Entity]:
        return [each for each in self.fighters if not each.gone and each.health]

    def let_watch(self, hero: Hero) -> None:
        hero.watching = True
        hero.teleport(self.arena.start)
        hero.notify("You are watching. You play in the next round.")

    def count_down(self, seconds: int) -> None:
        self.arena.show(banner(str(seconds or "Fight!")))
        for hero in self.arena.heroes:
            hero.hear(SOUNDS["count" if seconds else "go"])
            hero.frozen = bool(seconds)
        if seconds:
            self.arena.after(0.75, self.count_down, seconds - 1)
        else:
            self.is_on = True
            self.arena.after(0.75, self.arena.hide, "banner")
            self.arena.every(1, self.pass_a_second)

    def pass_a_second(self) -> None:
        if self.is_on:
            self.seconds_left -= 1
            if self.seconds_left <= 15:  # Night falls, and bombs rain down to force an end.
                self.arena.view.light = 150, 130, 190
                self.light_bomb(self.world.random.choice(self.standing or self.fighters).location)
            self.show_scores()

    def show_scores(self) -> None:
        self.arena.hud["Time"] = self.seconds_left
        here = [each for each in self.fighters if not each.gone]
        rows = [Row(each.name, Bar(each.health, HEARTS)) for each in here]
        self.arena.show(Panel("", rows, name="scores", place=Place.SIDE))
        has_players = any(isinstance(each, Hero) for each in self.standing)
        if self.is_on and not has_players:
            self.finish("The bots win!")
        elif self.is_on and (len(self.standing) == 1 or not self.seconds_left):
            best, *others = sorted(self.standing, key=lambda each: -each.health)
            is_draw = any(each.health == best.health for each in others)
            if isinstance(best, Hero) and not is_draw:
                best.saved["wins"] = best.saved.get("wins", 0) + 1
            self.finish("A draw!" if is_draw else f"{best.name} wins!")

    def finish(self, result: str) -> None:
        self.is_on = False
        self.arena.show(banner(result))
        for hero in self.arena.heroes:
            hero.hear(SOUNDS["win"])
        self.arena.after(END_SCREEN, self.arena.close)

    def strike(self, fighter: Entity, in_reach: list[Entity]) -> None:
        """A blow goes to a rival if one is in reach, and else to a keg."""
        rivals = [each for each in in_reach if each in self.standing]
        target = next(iter(rivals + [each for each in in_reach if each.kind == "keg"]), None)
        fighter.animate(ClipKind.STRIKE, fighter.direction_to(target) if target else None)
        fighter.play(SOUNDS["swing"])
        if target:
            self.hurt(target, 1)

    def light_bomb(self, at: Location) -> None:
        bomb = self.world.spawn(BOMB, at, flat=False)
        span = range(-BLAST_REACH, BLAST_REACH + 1)
        near = (at.at(at.tile.x + x, at.tile.y + y) for x in span for y in span if abs(x * y) < 4)
        ground = [each for each in near if not each.blocked or each.entities]
        self.danger[bomb] = ground
        for mark in [self.world.spawn(MARK, tile) for tile in ground]:
            mark.tint = 255, 255, 255, 150
            mark.after(FUSE, mark.remove)
        bomb.play(SOUNDS["fuse"])
        bomb.after(FUSE, self.explode, bomb)

    def explode(self, bomb: Entity) -> None:
        ground = self.danger.pop(bomb)
        bomb.play(SOUNDS["boom"])
        bomb.remove()
        for tile in ground:
            for keg in [each for each in tile.entities if each.kind == "keg"]:
                self.hurt(keg, 1)
            flame = self.world.spawn(BLAST, tile, flat=False)
            flame.after(0.5, flame.remove)

        def burn(fighter: Entity) -> None:
            if fighter.location in ground:
                self.hurt(fighter, 2)

        for fighter in self.standing:
            if isinstance(fighter, Hero):  # judged by where its player saw it as the bomb burst
                fighter.when_shown(partial(burn, fighter))
            else:
                burn(fighter)

    def hurt(self, victim: Entity, damage: int) -> None:
        if victim.kind == "keg":
            victim.remove()
            if self.world.random.random() < 0.4:
                self.world.spawn(HEART, victim.location).on_touch(self.take_heart)
        elif self.is_on and victim in self.standing and not victim.tint:
            victim.health -= damage
            victim.show_hit(damage)
            victim.play(SOUNDS["hit"])
            victim.tint = 255, 140, 140, 170
            victim.after(SAFE_AFTER_A_HIT, setattr, victim, "tint", None)
            if not victim.health:
                victim.stop()
                victim.status = Status.FALLEN
                if isinstance(victim, Hero):
                    victim.frozen = True
            self.show_scores()

    def take_heart(self, heart: Entity, hero: Hero) -> None:
        heart.remove()
        hero.hear(SOUNDS["pick_up"])
        hero.health += 1
        self.show_scores()

    def think(self, bot: Entity) -> None:
        """A bot leaves marked ground, strikes what is beside it, and else chases its quarry."""
        if not (self.is_on and bot.health):
            return
        # Fighters are paired off, so that the bots do not gang up on a player.
        at = self.standing.index(bot)
        quarry = self.standing[at - 1 if at % 2 or bot is self.standing[-1] else at + 1]
        marked = {tile for ground in self.danger.values() for tile in ground}
        beside = [each for each in bot.nearby(1) if bot.touches(each)]
        luck = self.world.random.random()
        if bot.location in marked:
            span, (x, y, _) = range(-4, 5), bot.tile
            around = (bot.location.at(x + dx, y + dy) for dx in span for dy in span)
            safe = [each for each in around if not each.blocked and each not in marked]
            bot.walk_to(min(safe, key=bot.distance, default=bot.location))
        elif luck < 0.3 and any(each in self.standing or each.kind == "keg" for each in beside):
            self.strike(bot, beside)
        elif bot.location == quarry.location:
            bot.step(self.world.random.choice(list(Direction)))
        elif luck > 0.93 and bot.distance(quarry) <= 3:
            self.light_bomb(bot.location)
        elif any(bot.location.neighbour(way) in marked for way in Direction):
            bot.stop()
        else:
            bot.follow(quarry)


class Room:
    """A group of players, who play round after round. Strangers are put only in a public one."""

    def __init__(self, world: World, *, is_public: bool) -> None:
        self.world, self.is_public = world, is_public
        self.lobby = world.open("assets/lobby.tmj", linger=ROUND_LENGTH + 30, data={"room": self})
        self.lobby.view.camera, self.lobby.view.music = WHOLE_MAP, SOUNDS["lobby"]
        self.round: Round | None = None
        self.wait = LOBBY_WAIT if is_public else None
        self.lobby.every(1, self.pass_a_second)

    @property
    def heroes(self) -> list[Hero]:
        return self.lobby.heroes + (self.round.arena.heroes if self.round else [])

    def admit(self, hero: Hero) -> None:
        hero.watching, hero.frozen, hero.status, hero.tint = False, False, Status(0), None
        hero.max_health, hero.speed, hero.run_speed = HEARTS, WALK, WALK
        if self.round:
            self.round.let_watch(hero)
        else:
            hero.teleport(self.lobby.start.neighbour(Direction(len(self.lobby.heroes) % 8)))
        self.show()

    def take_turns(self) -> list[Hero]:
        """Those who have waited longest play first."""
        players = sorted(self.lobby.heroes, key=lambda hero: hero.data.get("played_on", 0))[:4]
        for hero in players:
            hero.data["played_on"] = self.world.tick
        return players

    def pass_a_second(self) -> None:
        if self.wait and self.lobby.heroes:
            self.wait -= 1
        if self.wait == 0:
            self.start()
        self.show()

    def start(self) -> None:
        if not self.round:
            self.round, self.wait = Round(self.world, self), None
            self.round.arena.on_close(self.rest)

    def rest(self, arena: Instance) -> None:
        self.round, self.wait = None, 2 * LOBBY_WAIT if self.is_public else None
        for hero in arena.heroes:
            self.admit(hero)

    def show(self) -> None:
        """The button and the code come first, since a phone shows only the top of this panel."""
        start = Row(f"Start in {self.wait} s" if self.wait else "Start", on_pick=start_round)
        rows = [start, Row(Invite(self.lobby)), *(Row(hero.name) for hero in self.heroes[:8])]
        rows.append(Row(Text("Bots fill empty places", Style.DIM)))
        self.lobby.show(Panel("", rows, name="room", place=Place.SIDE))


class Arena(Rules):
    title = "Arena"
    map = "assets/lobby.tmj"
    instance_maps = ("assets/arena.tmj",)
    predict, lab_buttons = True, False

    def __init__(self) -> None:
        self.public_rooms: list[Room] = []

    @placed("keg")
    def keg(self, spot: Placement) -> None:
        self.world.spawn(KEG, spot, blocks=True)

    @placed("corner")
    def corner(self, spot: Placement) -> None:
        spot.instance.data["corners"].append(spot)

    def on_join(self, hero: Hero) -> None:
        self.play_with_strangers(hero)

    def on_invite(self, hero: Hero, instance: Instance) -> None:
        instance.data["room"].admit(hero)

    def on_arrive(self, hero: Hero) -> None:
        self.world.best_heroes("wins", partial(self.show_menu, hero))

    def show_menu(self, hero: Hero, best: Sequence[tuple[str, float]]) -> None:
        rows = [
            Row("Start the round now", on_pick=start_round),
            Row("Make a room for friends", on_pick=self.play_with_friends),
            Row("Join a room", Field(Hero.join, hint="Its code")),
            Row("Play with strangers", on_pick=self.play_with_strangers),
            Row(Text("Most wins" if best else "Nobody has won yet", Style.STRONG)),
            *(Row(f"{place}. {name}", wins) for place, (name, wins) in enumerate(best, 1)),
        ]
        if not hero.gone:
            hero.show(Panel("Rooms", rows, place=Place.DRAWER, closes_on_pick=True))

    def play_with_friends(self, hero: Hero) -> None:
        Room(self.world, is_public=False).admit(hero)

    def play_with_strangers(self, hero: Hero) -> None:
        self.public_rooms = [room for room in self.public_rooms if not room.lobby.closed]
        room = next((each for each in self.public_rooms if len(each.heroes) < 4), None)
        if room is None:
            self.public_rooms.append(room := Room(self.world, is_public=True))
        room.admit(hero)

    @action(key="space", label="Sword", clip=ClipKind.STRIKE, cooldown=SWORD_RESTS_TICKS)
    def sword(self, hero: Hero) -> None:
        if fight := room_of(hero).round:
            fight.strike(hero, hero.seen_in_reach())  # as its player saw them, however bad the link
        else:
            hero.animate(ClipKind.STRIKE)

    @action(key="f", label="Bomb", cooldown=BOMB_RESTS_TICKS)
    def bomb(self, hero: Hero) -> None:
        if fight := room_of(hero).round:
            fight.light_bomb(hero.seen_at(hero) or hero.location)


def room_of(hero: Hero) -> Room:
    room: Room = hero.instance.data["room"]
    return room


def start_round(hero: Hero) -> None:
    room_of(hero).start()

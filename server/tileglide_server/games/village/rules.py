"""The village: it joins the maps' objects to the scenes, and looks after each hero."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tileglide_server.combat import BOLT, Combat, Missile
from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.games.village.foes import KINDS, Ambush, Raid, keep_resident, nearest_foe
from tileglide_server.games.village.goods import (
    ARROWS_IN_A_QUIVER,
    ICONS,
    STARTING_GOLD,
    Goods,
    dress,
    wears,
)
from tileglide_server.games.village.guide import Signpost
from tileglide_server.games.village.king import King
from tileglide_server.games.village.meadow import Sheep, Thief, next_in_flock
from tileglide_server.games.village.mirrors import Hall
from tileglide_server.games.village.people import People
from tileglide_server.games.village.stones import Circle
from tileglide_server.rules import (
    Bar,
    ClipKind,
    Entity,
    Hero,
    Location,
    Placement,
    Ticks,
    action,
    placed,
    release,
)

_PEACEFUL = ("guard", "villager", "hare", "snail", "potion")
# By the step on which a passage opens. Only the way home is golden, since a goal names it so.
_PASSAGE_FIGURES = {"elder": "doorway", "horn": "archway"}
_TICKS_A_SECOND = 8
# In seconds. With a friend near, a hero lies long enough to be helped up.
_FALLEN_ALONE, _FALLEN_IN_COMPANY, _HELPING_TAKES = 3, 12, 2
_REST_HEALS_AFTER, _HEALING_A_SECOND = 6, 6
_ARROWS_FROM_A_FOE, _QUIVER_RETURNS = 3, 15
_COAT_LETS_THROUGH, _EMBER_BURNS = 0.75, 1.5
# Each fall softens blows until the goal is reached, so that no player and no link is too slow.
_SETBACK_LETS_THROUGH, _MOST_SETBACKS = 0.75, 4


class Village(Combat):
    """Raiders, a tower, a meadow, a cave, three halls of mirrors and a king."""

    title = "The Village"
    map = "village"
    more_maps = ("maps/halls.tmj", "maps/lair.tmj")
    kinds = KINDS
    icons = ICONS
    footsteps = {**Combat.footsteps, FIGURES["king"]: Combat.footsteps["giant"]}

    def __init__(self) -> None:
        self.guide = Signpost(self.world)
        self.raid = Raid(self)
        self.people = People(self.world, self.raid)
        self.goods = Goods(self)
        self.ambushes: list[Ambush] = []
        self.thief = Thief(self)
        self.flock: list[Sheep] = []
        self.circle = Circle(self)
        self.halls = [Hall(self.world, f"hall {number}") for number in (1, 2, 3)]
        self.king = King(self)
        self.places: dict[str, Placement] = {}

    # The maps' objects

    @placed("quest_place", "quest_person", "quest_passage")
    def name_place(self, spot: Placement) -> None:
        self.places[spot.name.lower()] = spot

    @placed("quest_person")
    def person(self, spot: Placement) -> None:
        self.people.add(spot)

    @placed("quest_shop")
    def shop(self, spot: Placement) -> None:
        self.goods.add_pedlar(spot)

    @placed("quest_ambush")
    def ambush(self, spot: Placement) -> None:
        self.ambushes.append(Ambush(self, spot))

    @placed("quest_hideout")
    def hideout(self, spot: Placement) -> None:
        self.thief.hideouts.append(spot)

    @placed("quest_sheep")
    def sheep(self, spot: Placement) -> None:
        self.flock.append(Sheep(self, spot))

    @placed("quest_rune")
    def rune(self, spot: Placement) -> None:
        self.circle.add_rune(spot)

    @placed("quest_optic")
    def optic(self, spot: Placement) -> None:
        self.halls[spot.properties["hall"] - 1].add(spot)

    @placed("quest_quiver")
    def quiver(self, spot: Placement) -> None:
        def take(quiver: Entity, hero: Hero) -> None:
            quiver.remove()
            quiver.play(SOUNDS["pick_up"])
            self.give_arrows(hero, ARROWS_IN_A_QUIVER)
            self.world.after(_QUIVER_RETURNS, self.quiver, spot)

        self.world.spawn(FIGURES["quiver"], spot).on_touch(take)

    @placed("quest_passage")
    def passage(self, spot: Placement) -> None:
        """It is an entity that blocks, so a hero that is turned away needs no correction."""
        opens_on = spot.properties.get("step", "elder")

        def enter(gate: Entity, hero: Hero, *_: object) -> None:
            if not quest.has_reached(hero, opens_on):
                hero.hear(SOUNDS["clank"])
                hero.notify(f"It will not open yet. {quest.step_of(hero).goal}")
                return
            if opens_on == "gate":
                quest.credit([hero], "gate")
            hero.hear(SOUNDS["passage"])
            hero.teleport(self.places[spot.properties["ends_at"]])

        figure = FIGURES[_PASSAGE_FIGURES.get(opens_on, "gate")]
        passage = self.world.spawn(figure, spot, name=spot.name, blocks=True)
        passage.on_use(enter, prompt="Enter").on_push(enter)

    def on_spawn_point(self, spot: Placement) -> None:
        if spot.kind == "villager":
            self.spawn("villager", spot).on_use(self.people.gossip, prompt="Talk")
        elif spot.kind in _PEACEFUL:
            super().on_spawn_point(spot)
        elif spot.map == "Village":
            self.raid.enlist(spot)
        elif spot.kind != "giant":  # the doorkeeper takes his place
            keep_resident(self, spot)

    # Heroes

    def on_join(self, hero: Hero) -> None:
        super().on_join(hero)
        hero.data["hurt_on"] = self.world.tick
        if not hero.travelling and quest.needs(hero, "elder"):
            hero.notify("Raiders are attacking the village!")
        if "inventory" not in hero.saved:
            hero.inventory["Gold"] = STARTING_GOLD
        self.raid.review()
        dress(hero)
        self.show_goal(hero)
        hero.every(Ticks(1), self.keep_goal_shown, hero)
        hero.every(1, self.pass_a_second, hero)

    def item_actions(self, hero: Hero, name: str) -> Mapping[str, Callable[[Hero], object]]:
        return self.goods.actions_for(hero, name)

    def goal_of(self, hero: Hero) -> Entity | Location:
        """Where its step takes place."""
        step = quest.step_of(hero).name
        ambushes = [each.place for each in self.ambushes if quest.needs(hero, each.step, each.deed)]
        halls = [
            each.middle for each in self.halls if quest.needs(hero, "mirrors", each.middle.name)
        ]
        if ambushes or halls:
            return [*ambushes, *halls][0]
        if step in ("thief", "king"):
            return self.thief.place if step == "thief" else self.king.place
        if step == "sheep":
            return next_in_flock(self.flock, hero) or self.places["shepherd"]
        renamed = {"stones": "stone circle", "gate": "iron gate", "horn": "elder"}
        return self.places[renamed.get(step, step)]

    def keep_goal_shown(self, hero: Hero) -> None:
        """The Way line follows each step at once. The rest can wait half a second."""
        if hero.tile != hero.data["shown_at"] or self.world.tick % 4 == 0:
            self.show_goal(hero)

    def show_goal(self, hero: Hero) -> None:
        hero.data["shown_at"] = hero.tile
        step = quest.step_of(hero)
        rows: dict[str, str | Bar] = {"Goal": step.goal}
        if not hero.health:
            seconds = -((self.world.tick - hero.data["rises_on"]) // _TICKS_A_SECOND)
            rows["Fallen"] = f"Back on your feet in {seconds} s"
        elif step.name != "peace":
            rows["Way"] = self.guide.way(hero, self.goal_of(hero))
        if step.counted:
            rows[step.counted] = Bar(len(quest.deeds(hero)), step.deeds)
        if bar := self.king.bar_for(hero):
            rows["Giant King"] = bar
        if list(hero.hud) != list(rows):
            hero.hud.clear()
        hero.hud.update(rows)

    def pass_a_second(self, hero: Hero) -> None:
        dress(hero)  # The story gives and takes clothes too.
        if not quest.needs(hero, "peace"):
            hero.saved["seconds"] = hero.saved.get("seconds", 0) + 1
        unhurt_for = (self.world.tick - hero.data["hurt_on"]) / _TICKS_A_SECOND
        if hero.health:
            if hero.health < hero.max_health and unhurt_for >= _REST_HEALS_AFTER:
                self.heal(hero, _HEALING_A_SECOND)
        elif unhurt_for >= _HELPING_TAKES and (helpers := self.friends_of(hero, 1)):
            self.rise(hero, in_place=True)
            hero.play(SOUNDS["goal"])
            hero.notify(f"{helpers[0].name} helps you up.")

    def friends_of(self, hero: Hero, tiles: int = quest.SHARING_RANGE) -> list[Hero]:
        """The others that are near, and on their feet."""
        near = quest.heroes_near(self.world, hero, tiles)
        return [each for each in near if each is not hero and each.health]

    def fallen_ticks(self, hero: Hero) -> int:
        ticks = _TICKS_A_SECOND * (_FALLEN_IN_COMPANY if self.friends_of(hero) else _FALLEN_ALONE)
        hero.data["rises_on"] = self.world.tick + ticks
        return ticks

    def respawn_point(self, hero: Hero) -> Location:
        return self.places[f"{hero.location.map.lower()} landing"]

    # Fighting

    @action(key="space", label="Sword", clip=ClipKind.STRIKE)
    def strike(self, hero: Hero) -> None:
        """A keyboard cannot aim between steps, so the blade turns to any foe that is in reach."""
        if ways := self.foes_in_reach(hero):
            self.swing(hero, next(iter(ways.values())))
        else:
            super().strike(hero)

    @action(key="f", label="Bow", repeat=4, clip=ClipKind.THROW)
    def throw(self, hero: Hero) -> None:
        self.take_aim(hero)
        super().throw(hero)

    @action(key="c", label="Fire", clip=ClipKind.CAST)
    def cast(self, hero: Hero) -> None:
        super().cast(hero)

    @release("cast")
    def finish_cast(self, hero: Hero, held_ticks: int) -> None:
        self.take_aim(hero)
        super().finish_cast(hero, held_ticks)

    def on_click(self, hero: Hero, entity: Entity) -> None:
        """The first click on a foe attacks too: in a crowd, most clicks are first ones."""
        if self.can_hurt(hero, entity) and hero.distance(entity) <= self.arrow.reach:
            hero.target = entity
        super().on_click(hero, entity)

    def take_aim(self, hero: Hero) -> None:
        """A keyboard cannot select a foe, so a shot with no target picks the nearest."""
        target, reach = hero.target, self.arrow.reach
        if not (target and self.can_hurt(hero, target) and hero.distance(target) <= reach):
            hero.target = nearest_foe(self, hero, reach) or target

    def on_shot(self, shot: Entity, victim: Entity, missile: Missile, shooter: Entity) -> bool:
        if (
            isinstance(shooter, Hero)
            and missile.figure == BOLT.figure
            and shooter.inventory["Ember"]
        ):
            missile = replace(missile, damage=round(missile.damage * _EMBER_BURNS))
        return super().on_shot(shot, victim, missile, shooter)

    def hurt(self, victim: Entity, damage: float, attacker: Entity | None = None) -> None:
        if isinstance(victim, Hero):
            victim.data["hurt_on"] = self.world.tick
            damage *= _SETBACK_LETS_THROUGH ** min(victim.saved.get("setbacks", 0), _MOST_SETBACKS)
            damage *= _COAT_LETS_THROUGH if wears(victim, "Wool coat") else 1
        elif isinstance(attacker, Hero):
            victim.data["was_fought"] = True
        super().hurt(victim, 2 * damage if victim.data.get("is_dazed") else damage, attacker)

    def on_fall(self, victim: Entity, attacker: Entity | None) -> None:
        if isinstance(victim, Hero):
            for count in ("falls", "setbacks"):
                victim.saved[count] = victim.saved.get(count, 0) + 1
            for friend in self.friends_of(victim):
                friend.notify(f"{victim.name} has fallen. Stand beside them to help them up.")
            return
        if isinstance(attacker, Hero) and not attacker.gone:
            self.give_arrows(attacker, _ARROWS_FROM_A_FOE)
            attacker.inventory["Gold"] += 1
        if victim.kind == "thief":
            self.thief.drop_key(victim)
        elif victim.kind == "king":
            victim.play(SOUNDS["roar"])
            quest.credit(quest.heroes_near(self.world, victim, 2 * quest.SHARING_RANGE), "king")
        elif "deed" in victim.data and victim.data.get("was_fought"):
            quest.credit(quest.heroes_near(self.world, victim), *victim.data["deed"])

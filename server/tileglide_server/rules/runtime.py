"""Runs one game on the engine. The server calls it, and it calls the game's hooks."""

import inspect
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import count
from typing import Any, cast

from tileglide_protocol import limits
from tileglide_protocol.bucket import TokenBucket
from tileglide_protocol.game_info import ActionInfo, ChatLine, Feature, Footstep, GameInfo
from tileglide_protocol.grid import Tile
from tileglide_protocol.panels import Pick
from tileglide_server.maps.read.properties import key_of
from tileglide_server.rules import checks
from tileglide_server.rules.background import Background
from tileglide_server.rules.bag import Bag
from tileglide_server.rules.base import Rules, declarations_of, hero_figures, module_of
from tileglide_server.rules.boards import Boards
from tileglide_server.rules.calls import Calls
from tileglide_server.rules.catalogue import Catalogue
from tileglide_server.rules.chat import Chat
from tileglide_server.rules.figures import as_figure
from tileglide_server.rules.handles import Handles, Hero, Location, Placement, player_of
from tileglide_server.rules.instance_maps import InstanceMaps
from tileglide_server.rules.instances import Hooks, Instances, is_code
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.outside import Entrance, NotYet, Outside
from tileglide_server.rules.players import Membership, membership_of
from tileglide_server.rules.screens import Screens
from tileglide_server.rules.stage import Stage
from tileglide_server.rules.timers import Timers
from tileglide_server.rules.transactions import Transactions
from tileglide_server.rules.world import World, WorldParts
from tileglide_server.saved import Document, HeroDocument
from tileglide_server.world import Body, Engine, Player, Region
from tileglide_server.world.plan import MapObject, RegionPlan, Spawn, Spot

_EACH_TICK = ("on_tick", "on_update")
# A hero may try this many wrong codes at once, and then one in each interval.
_WRONG_CODES, _WRONG_CODE_INTERVAL_US = 5, 3_000_000


class Runtime:
    """It is the engine's `Events`. With `strict`, a hook's exception is raised and not logged."""

    def __init__(
        self,
        game: GamePlan,
        *,
        seed: int = 0,
        first_tick: int = 0,
        tick_duration_us: int = limits.DEFAULT_TICK_US,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
        saved: Mapping[str, Any] | None = None,
        strict: bool = False,
    ) -> None:
        self._game, self._declared = game, declarations_of(game.rules)
        self._hero_figures, self._newcomers = hero_figures(game.rules), count()
        self._icons = {name: as_figure(icon) for name, icon in game.rules.icons.items()}
        self._guesses: dict[Player, TokenBucket] = {}
        self._game_us, self._random_bytes = 0, random_bytes
        self.engine = engine = Engine(game.plan, self, seed=seed, first_tick=first_tick)
        self.catalogue = Catalogue(game.plan.images)
        self.calls = calls = Calls(engine.calendar, _hero_among, strict=strict)
        calls.warnings += game.plan.warnings
        timers = Timers(engine.calendar, calls)
        outside = cast(
            Outside, NotYet(lambda call: engine.inbox.append(lambda: call(self.outside)))
        )
        self.stage = stage = Stage(engine, self.catalogue, calls, timers, outside, tick_duration_us)
        self._boards = Boards(stage)
        hooks = Hooks(self._opened, self._arrived, lambda region: self.handles.closed(region))
        self.instances = Instances(self._boards, hooks, random_bytes)
        self.instances.capacity = game.rules.region_capacity
        self.chat = Chat(stage, self.instances)
        self.handles: Handles = Handles(stage, self.instances, self.chat, self.join_room)
        self._screens = Screens(self._boards, lambda region: self.instances.copy_of(region).board)
        self.background = Background(engine.inbox, calls)
        self.transactions = Transactions()
        self.world_document = Document(calls.journal, saved)
        folder = game.source if game.source.is_dir() else game.source.parent
        self._maps = maps = InstanceMaps(stage, folder, game.options)
        parts = self._screens.world, self.world_document, self.transactions, self.background, maps
        self.rules = game.rules.__new__(game.rules)
        self.rules.world = World(self.handles, WorldParts(*parts))
        calls.call(self._start)
        calls.is_started = True

    @property
    def outside(self) -> Outside:
        """The server sets this before the first tick."""
        return self.stage.outside

    @outside.setter
    def outside(self, outside: Outside) -> None:
        self.stage.outside = outside

    @property
    def tick_duration_us(self) -> int:
        """The server may change it during play."""
        return self.stage.tick_duration_us

    @tick_duration_us.setter
    def tick_duration_us(self, duration_us: int) -> None:
        self.stage.tick_duration_us = duration_us

    @property
    def commands(self) -> dict[str, str]:
        """The game's own console commands, each with a line of help."""
        docs = {name: inspect.getdoc(getattr(self.rules, name)) for name in self._declared.commands}
        return {name: (doc or "").partition("\n")[0] for name, doc in docs.items()}

    def game_info(self) -> GameInfo:
        """What every client is told of the game."""
        rules, number = self.rules, self.catalogue
        steps = [
            Footstep(number.figure_number(figure), number.sound_number(sound))
            for figure, sound in rules.footsteps.items()
        ]
        features = {
            Feature.CHAT: rules.chat,
            Feature.PREDICT: rules.predict,
            Feature.LAB_BUTTONS: rules.lab_buttons,
        }
        return GameInfo(
            rules.title or checks.prose("the name", self._game.name, limits.MAX_NAME_BYTES),
            sum(feature for feature, is_on in features.items() if is_on),
            self._declared.for_clients(),
            tuple(sound.sha256 for sound in self.catalogue.sounds),
            tuple(steps),
        )

    # From the server

    def join(
        self,
        name: str,
        *,
        saved: Mapping[str, Any] | None = None,
        at: Spot | None = None,
        is_guest: bool = True,
        number: int | None = None,
        entrance: Entrance = Entrance.LOGIN,
        identity: str | None = None,
        room: str = "",
    ) -> Player:
        """Adds a hero, and tells the game. Its `number`, from 1, picks its figure."""
        figures, turn = self._hero_figures, number - 1 if number else next(self._newcomers)
        figure = self.catalogue.figure_number(figures[turn % len(figures)])
        player = self.instances.admit(name, figure, at, is_guest=is_guest)
        player.hero.kind = "hero"
        seat = self._screens.add(player)
        document = HeroDocument(self.calls.journal, saved, lambda: bag.touch())
        # With None for every guest, a game that keys houses by identity would give them all one.
        identify = cache(lambda: identity or f"guest-{self._random_bytes(12).hex()}")
        member = Membership(player, seat, document, identify, self._declared.flags)
        seat.hero = hero = Hero(self.handles, member)
        has_uses = type(self.rules).item_actions is not Rules.item_actions
        offer = self._offer_item if has_uses else None
        bag: Bag = Bag(self._boards, hero.inventory, self._icons, offer, seat.board.touch)
        seat.bag = bag
        member.is_travelling = entrance is not Entrance.LOGIN
        self.calls.call(self.rules.on_join, hero)
        member.is_travelling = False
        if entrance is Entrance.WARP:
            player.contacts.is_fresh_from_hand_over = True
            self._arrived(player)
        if room:
            self.join_room(player, room)
        return player

    def leave(self, player: Player, *, is_travelling: bool = False) -> None:
        """Tells the game, and removes a hero. Its saved data is final from then on."""
        hero = self.handles.hero(player.hero)
        membership_of(hero).is_travelling = is_travelling

        def last_hooks() -> None:
            self._screens.end_panels(player)
            self.calls.call(self.rules.on_leave, hero)

        self.instances.release(player, last_hooks)
        self._screens.remove(player)
        self._guesses.pop(player, None)
        membership_of(hero).document.close()

    def document_of(self, player: Player) -> HeroDocument:
        """A hero's saved data. It can be asked for until the tick after the hero has left."""
        return membership_of(self.handles.hero(player.hero)).document

    def say(self, player: Player, text: str) -> None:
        """Takes a line of chat, for the next tick."""
        if self.rules.chat and (text := text.strip()):
            hero = self.handles.hero(player.hero)
            self.engine.inbox.append(partial(self.calls.call, self._chat, hero, text))

    def pick(self, player: Player, pick: Pick) -> None:
        """Takes a player's pick from a panel, for the next tick."""
        self.engine.inbox.append(partial(self._screens.pick, player, pick))

    def join_room(self, player: Player, code: str) -> None:
        """Offers a hero to the instance with a code, here or in another process."""
        guesses = self._guesses.setdefault(
            player, TokenBucket(_WRONG_CODE_INTERVAL_US, _WRONG_CODES)
        )
        code = "".join(filter(str.isalnum, code.rpartition("=")[2])).upper()  # a link does too
        if guesses.wait_us(self._game_us):
            player.screen.notify(
                "That was too many wrong codes. Wait a few seconds, and try again."
            )
        elif copy := self.instances.by_code.get(code):
            hero, instance = self.handles.hero(player.hero), self.handles.instance(copy.region)
            if player.region is not copy.region:
                self.calls.call(self.rules.on_invite, hero, instance)
        else:
            guesses.take(self._game_us)
            if not (is_code(code) and self.outside.seek(player, code)):
                self.no_such_room(player, code)

    def no_such_room(self, player: Player, code: str) -> None:
        """Tells a player that no process knows a code."""
        code = checks.prose("the code", code, limits.MAX_WORD_BYTES)
        player.screen.notify(f'No room has the code "{code}". It may have closed.')

    def run_command(self, name: str, words: Sequence[str]) -> str:
        """Runs one of `commands`. Returns what the console is to show."""
        method = getattr(self.rules, name)
        try:
            inspect.signature(method).bind(*words)
        except TypeError:
            return f"usage: {name} {' '.join(inspect.signature(method).parameters).upper()}".strip()
        answer = self.calls.call(lambda: [method(*words)])
        if answer is None:
            return f"{name} failed: see the log"
        return "" if answer[0] is None else str(answer[0])

    def simulate(self) -> None:
        """Runs one tick, and brings every player's screen up to date."""
        self.background.collect(wait=self.calls.is_strict)
        if self.transactions.waiting and self.outside.holds_world:
            self.transactions.run()
        self.engine.simulate(self.stage.tick_duration_us)
        self._screens.refresh()
        self._game_us += self.stage.tick_duration_us

    # From the engine: see `Events`

    @property
    def actions(self) -> Mapping[int, ActionInfo]:
        return self._declared.actions

    def warped(self, player: Player, spot: Spot) -> None:
        own = player.region if player.region.index == spot.region else None
        self.instances.send(player, spot, own)

    def pressed(self, player: Player, flag: int) -> None:
        method = getattr(self.rules, self._declared.actions[flag].name)
        self.calls.call(method, self.handles.hero(player.hero))

    def released(self, player: Player, flag: int, held_ticks: int) -> None:
        if method := self._declared.releases.get(flag):
            self.calls.call(getattr(self.rules, method), self.handles.hero(player.hero), held_ticks)

    def clicked(self, player: Player, body: Body) -> None:
        hero, entity = self.handles.hero(player.hero), self.handles.entity(body)
        self.calls.call(self.rules.on_click, hero, entity)

    def run_timers(self) -> None:
        """Calls the game's timers that are due on this tick."""
        self.stage.timers.run_due()

    def swung(self, region: Region, door: Tile, is_open: bool) -> None:
        self.calls.call(self.rules.on_door, Location(self.handles, region, door), is_open)

    def forgotten(self, body: Body) -> None:
        self.handles.forget(body)

    def _opened(self, region: Region) -> None:
        """Gives the game each of a region's objects, and then its spawn points."""
        plan = region.ground.plan
        for source in plan.objects:
            for method in self._declared.placed.get(key_of(source.kind), ()):
                spot = Placement(self.handles, region, source)
                self.calls.call(getattr(self.rules, method), spot, about=source.source or None)
        for spawn in plan.spawns:
            spot = Placement(self.handles, region, _as_object(spawn))
            self.calls.call(self.rules.on_spawn_point, spot, about=spawn.source or None)

    def _arrived(self, player: Player) -> None:
        self._screens.touch(player)
        self.calls.call(self.rules.on_arrive, self.handles.hero(player.hero))

    def _offer_item(self, item: str, hero: Hero) -> None:
        """The game is asked only now, since its answer may depend on anything, such as a place."""
        if actions := self._item_actions(item, hero):
            hero.ask(item, {label: partial(self._use_item, item, label) for label in actions})
        else:
            hero.notify(f"There is nothing to do with {item} now.")

    def _use_item(self, item: str, label: str, hero: Hero) -> None:
        """The game is asked again, since the hero may have lost the thing while it was choosing."""
        if action := self._item_actions(item, hero).get(label):
            action(hero)

    def _item_actions(self, item: str, hero: Hero) -> Mapping[str, Callable[[Hero], object]]:
        actions = (self.rules.item_actions(hero, item) or {}) if hero.inventory[item] else {}
        if not isinstance(actions, Mapping):
            raise TypeError(f"item_actions gave {actions!r}, not a dict from texts to functions")
        for label, action in actions.items():
            if action is not None:
                checks.hook(f"the item action {label!r}", action, "hero")
        return actions

    def _chat(self, hero: Hero, text: str) -> None:
        if hero.gone or (said := self.rules.on_chat(hero, text)) is None:
            return
        line = ChatLine(
            hero.name, checks.prose("what on_chat returned", said, limits.MAX_TEXT_BYTES)
        )
        if line.text and player_of(hero) in self.instances.in_private:
            self.chat.say_in(player_of(hero).region, line)
        elif line.text:
            self.chat.say(line)

    def _start(self) -> None:
        rules, catalogue = self.rules, self.catalogue
        plans = [self._maps.find(name).plan for name in rules.instance_maps]
        catalogue.collect(self._hero_figures)
        for each in type(rules).__mro__[:-2]:
            module = module_of(each)
            catalogue.collect([*vars(each).values(), *(vars(module).values() if module else ())])
        catalogue.collect(self._icons.values())
        self.calls.call(partial(type(rules).__init__, rules))
        for region in self.engine.first_regions:
            self._opened(region)
        self.calls.call(rules.on_start)
        catalogue.collect(vars(rules).values())
        self.game_info()
        self._warn_of_misspellings([*self._game.plan.regions, *plans])

    def _warn_of_misspellings(self, plans: Iterable[RegionPlan]) -> None:
        kinds = {each.kind for plan in plans for each in plan.objects}
        for kind in self._declared.kinds:
            if key_of(kind) not in map(key_of, kinds):
                hint = checks.hint(kind, kinds)
                self.calls.warn(f"@placed({kind!r}) matches no object's class{hint}")
        known = {name for name in vars(Rules) if not name.startswith("_")}
        for name in sorted({*dir(type(self.rules))} - known):
            if name in _EACH_TICK:
                self.calls.warn(f"{name} is not a hook: use self.world.every(Ticks(1), ...)")
            elif not name.startswith("_") and (hint := checks.hint(name, known, 0.85)):
                self.calls.warn(f"{name} means nothing to tileglide{hint}")


def _hero_among(values: Iterable[object]) -> str:
    return next((each.name for each in values if isinstance(each, Hero)), "")


def _as_object(spawn: Spawn) -> MapObject:
    properties = {"item": spawn.is_item, "speed": spawn.speed}
    return MapObject(
        spawn.kind, spawn.name, spawn.tile, (), spawn.route, properties, source=spawn.source
    )

"""Several players at one server, with no link between: each tick is sent and committed at once."""

from tileglide_client.connection import Connection
from tileglide_protocol.commands import Command, InputFlag, Target, WalkTo
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Login
from tileglide_server import Server
from tileglide_server.rules.looks import body_of


class Guest:
    """One player. `messages` and `commits` hold all that it has been sent."""

    def __init__(self, party, name):
        self.connection = Connection(Login(name))
        self.replica = self.connection.replica
        self.session = party.server.connect(party.now_us)
        self.messages, self.commits = [], []
        self.held = 0
        """The flags that are down. Their edges are worked out on each tick."""
        self._was_held, self._click, self._number = 0, None, 0

    @property
    def player(self):
        return self.session.player

    @property
    def hero(self):
        return self.player.hero

    @property
    def notices(self):
        return [each.snapshot.notice for each in self.commits if each.snapshot.notice]

    def hold(self, flags=""):
        self.held = sum(InputFlag[name.upper()] for name in flags.split())

    def walk_to(self, *tile):
        self._click = WalkTo(Tile(*tile))

    def target(self, entity, **forged):
        self._click = Target(entity.entity_id, entity.generation, entity.tile)._replace(**forged)

    def records(self, kind=object, of=None):
        """(tick, record) for each record of a kind, about one entity or any."""
        return [
            (commit.tick, record)
            for commit in self.commits
            for record, _ in commit.records
            if isinstance(record, kind) and (of is None or record.entity_id == of.entity_id)
        ]

    def send_command(self, now_us):
        held, before = int(self.held), self._was_held
        self._number += 1
        command = Command(self._number, held, held & ~before, before & ~held, click=self._click)
        self._was_held, self._click = held, None
        self.connection.send(command, now_us)


class Party:
    """It starts with one guest, `me`. Options are those of `Server`."""

    def __init__(self, plan, **options):
        self.server = Server(plan, strict=True, **options)
        self.rules = self.server.rules
        self.region = self.server.engine.first_regions[0]
        self.now_us = 0
        self.guests = []
        self.me = self.join("me")

    def join(self, name):
        self.guests.append(guest := Guest(self, name))
        self._exchange()
        return guest

    def leave(self, guest):
        self.guests.remove(guest)
        self.server.disconnect(guest.session, for_good=True)

    def run(self, ticks=1):
        for _ in range(ticks):
            for guest in self.guests:
                guest.send_command(self.now_us)
            self._exchange()
            self.server.step(self.now_us)
            self._exchange()
            self.now_us += DEFAULT_TICK_US

    def press(self, flags, ticks=1, then=1):
        """Holds some of `me`'s keys, lets go, and runs on."""
        self.me.hold(flags)
        self.run(ticks)
        self.me.hold()
        self.run(then)

    def all(self, kind):
        return [each for each in self.region.entities.values() if each.kind == kind]

    def drop(self, item, *tile):
        """Puts down a potion or a spent arrow, and returns the engine's entity."""
        return body_of(self.rules.drop(item, self.rules.world.at(*tile)))

    def the(self, kind):
        (entity,) = self.all(kind)
        return entity

    def _exchange(self):
        for guest in self.guests:
            for data in guest.connection.outgoing(self.now_us):
                self.server.receive(guest.session, data, self.now_us)
        by_session = {guest.session: guest for guest in self.guests}
        for session, message in self.server.outgoing():
            assert isinstance(message, bytes), message
            guest = by_session[session]
            guest.messages.append(message)
            if commit := guest.connection.receive(message):
                guest.commits.append(commit)

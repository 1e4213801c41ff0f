"""Finds or makes the heroes that logins ask for, and settles which process is to play each.

A batch takes the same few round trips whatever its size, so a distant database lets a crowd in as
fast as one player. It reads all that it may need, decides in memory, and writes once.
"""

import copy
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tileglide_server.admission import digest, folded
from tileglide_server.rules.outside import Entrance
from tileglide_server.store import leases, rows
from tileglide_server.store.directory import Directory, Process
from tileglide_server.store.errors import StoreError
from tileglide_server.store.names import marked_as_guest, skeleton
from tileglide_server.store.records import (
    NOWHERE,
    Claim,
    Denied,
    GameSettings,
    Granted,
    Outcome,
    Recovered,
    Redirect,
    SavedPlace,
)
from tileglide_server.store.schema import hero_data, heroes, homes, instances, secrets
from tileglide_server.store.secrets import add_secrets, forget_oldest, read_keys

# Enough for a school behind one router, and too few to take every good name.
NAMES_PER_ADDRESS, NAMES_PERIOD_S = 100, 24 * 3600

_CHANGE = heroes.update().where(heroes.c.id == sa.bindparam("hero"))
_HAS_DATA = sa.exists().where(hero_data.c.hero == heroes.c.id)
_Hero = sa.Row[Any]


class _Seat(NamedTuple):
    """The process that is to play a hero, and what the hero's row is to say."""

    process: Process
    entrance: Entrance
    invitation: str
    is_granted: bool = False
    """This process plays it from now on. If not, its player is sent to `process`."""
    is_reserved: bool = False


class Claims:
    """The claims of one transaction. Making one twice does no harm."""

    def __init__(
        self, connection: sa.Connection, settings: GameSettings, directory: Directory, now: float
    ) -> None:
        self._connection, self._settings = connection, settings
        self._directory, self._now = directory, now
        self._by_token: dict[bytes, _Hero] = {}
        self._by_name: dict[str, _Hero] = {}
        self._skeletons: set[str] = set()
        self._keys: dict[int, set[bytes]] = {}

    def settle(self, claims: Sequence[Claim], regions: Collection[str]) -> list[Outcome]:
        """Answers each claim, and makes this process the home of those `regions` that have none."""
        outcomes = self._recover(claims)
        asking = {n: claim for n, claim in enumerate(claims) if n not in outcomes}
        found: dict[int, _Hero] = {}
        taken: set[int] = set()
        for n, hero in self._find_or_create(asking).items():
            if isinstance(hero, Denied):
                outcomes[n] = hero
            elif hero.id in taken or (hero.locked_until or 0) > self._now:
                outcomes[n] = Denied.NOT_YET
            else:
                found[n] = hero
                taken.add(hero.id)
        seats = self._seat_all([(hero, claims[n]) for n, hero in found.items()], regions)
        outcomes |= zip(found, self._record(seats), strict=True)
        return [outcomes[n] for n in range(len(claims))]

    # Who

    def _recover(self, claims: Sequence[Claim]) -> dict[int, Outcome]:
        codes = {n: claim.recovery_code for n, claim in enumerate(claims) if claim.recovery_code}
        if not codes:
            return {}
        query = sa.select(secrets.c.digest, heroes.c.id, heroes.c.name).join_from(secrets, heroes)
        query = query.where(secrets.c.is_code, secrets.c.digest.in_(list(codes.values())))
        known = {row.digest: row for row in self._connection.execute(query)}
        outcomes: dict[int, Outcome] = dict.fromkeys(codes, Denied.UNKNOWN_CODE)
        added = []
        for n, code in codes.items():
            if (hero := known.get(code)) and (account := claims[n].account):
                added.append((hero.id, account))
                outcomes[n] = Recovered(hero.name)
        add_secrets(self._connection, added, is_code=False)
        forget_oldest(self._connection, {hero for hero, _ in added}, is_code=False)
        return outcomes

    def _find_or_create(self, claims: Mapping[int, Claim]) -> dict[int, _Hero | Denied]:
        if not claims:
            return {}
        self._keys |= read_keys(self._connection, [each.id for each in self._load(claims.values())])
        found = {n: self._find(claim) for n, claim in claims.items()}
        missing = {n: claims[n] for n, hero in found.items() if hero is None}
        return {n: hero for n, hero in found.items() if hero is not None} | self._create(missing)

    def _load(self, claims: Collection[Claim]) -> Sequence[_Hero]:
        names = [name for claim in claims for name in claim.names]
        query = heroes.select().where(
            heroes.c.token.in_([digest(claim.token) for claim in claims])
            | heroes.c.folded_name.in_([folded(name) for name in names])
            | heroes.c.skeleton.in_([skeleton(name) for name in names])
        )
        # Checkpoints lock heroes in the same order, so the two cannot deadlock.
        found = self._connection.execute(
            query.order_by(heroes.c.id).with_for_update(key_share=True)
        ).all()
        for hero in found:
            self._by_token[hero.token] = self._by_name[hero.folded_name] = hero
            self._skeletons.add(hero.skeleton)
        return found

    def _find(self, claim: Claim) -> _Hero | Denied | None:
        """None if a new hero is wanted."""
        hero = self._by_token.get(digest(claim.token))
        if not claim.names:
            is_overdue = hero and hero.expected_until and hero.expected_until <= self._now
            return Denied.UNKNOWN_TOKEN if hero is None or is_overdue else hero
        named = filter(None, (self._by_name.get(folded(name)) for name in claim.names))
        return hero or next((each for each in named if claim.account in self._keys_of(each)), None)

    def _keys_of(self, hero: _Hero) -> set[bytes]:
        return self._keys.get(hero.id, set())

    def _create(self, claims: Mapping[int, Claim]) -> dict[int, _Hero | Denied]:
        found: dict[int, _Hero | Denied] = {}
        founded = self._count_founded(claims.values())
        new: dict[int, dict[str, Any]] = {}
        wanted: set[str] = set()
        for n, claim in claims.items():
            name = next(filter(self._is_free, claim.names), None)
            if claim.account is None:
                is_free = name is not None and skeleton(name) not in wanted
                name = claim.names[0]
                new[n] = self._new_row(claim, name if is_free else marked_as_guest(name))
            elif name is None:
                is_owned = folded(claim.names[0]) in self._by_name
                found[n] = Denied.NAME_TAKEN if is_owned else Denied.NAME_LOOKS_TAKEN
            elif not claim.is_local and founded[claim.address] >= NAMES_PER_ADDRESS:
                found[n] = Denied.TOO_MANY_NAMES
            else:
                founded[claim.address] += 1
                wanted.add(skeleton(name))
                new[n] = self._new_row(claim, name)
        if new:
            insert = rows.insert(self._connection, heroes).on_conflict_do_nothing()
            self._connection.execute(insert, list(new.values()))
            self._load([Claim(claims[n].token) for n in new])
            # A row is missing if another login took the name first. The next try will say so.
            made = {n: self._by_token.get(row["token"]) for n, row in new.items()}
            keys = [(hero.id, hero.account) for hero in made.values() if hero and hero.account]
            add_secrets(self._connection, keys, is_code=False)
            self._keys |= {hero: {key} for hero, key in keys}
            found |= {n: hero or Denied.NOT_YET for n, hero in made.items()}
        return found

    def _is_free(self, name: str) -> bool:
        return folded(name) not in self._by_name and skeleton(name) not in self._skeletons

    def _count_founded(self, claims: Iterable[Claim]) -> Counter[bytes | None]:
        addresses = {each.address for each in claims if each.account and not each.is_local}
        if not addresses:
            return Counter()
        query = sa.select(heroes.c.founder, sa.func.count()).group_by(heroes.c.founder)
        lately = heroes.c.founder.in_(addresses), heroes.c.founded > self._now - NAMES_PERIOD_S
        return Counter(dict(self._connection.execute(query.where(*lately)).all()))

    def _new_row(self, claim: Claim, name: str) -> dict[str, Any]:
        is_owned = claim.account is not None
        return {
            "name": name,
            "folded_name": folded(name) if is_owned else None,
            "skeleton": skeleton(name) if is_owned else None,
            "account": claim.account,
            "token": digest(claim.token),
            "expected_until": self._now + leases.EXPECTED_S,
            "entrance": Entrance.LOGIN,
            "founder": claim.address if is_owned else None,
            "founded": self._now,
            **NOWHERE._asdict(),
        }

    # Where

    def _seat_all(
        self, found: Sequence[tuple[_Hero, Claim]], regions: Collection[str]
    ) -> list[tuple[_Hero, Claim, _Seat | Denied]]:
        hosts = self._read_hosts({claim.invitation or hero.invitation for hero, claim in found})
        # A trial run shows which regions get a home. Another process may be first with some.
        directory, trial = self._directory, copy.deepcopy(self._directory)
        trial.homes = dict.fromkeys(regions, trial.here) | trial.homes
        for hero, claim in found:
            self._seat(trial, hero, claim, hosts)
        if new := sorted(trial.homes.items() - directory.homes.items()):
            insert = rows.insert(self._connection, homes).on_conflict_do_nothing()
            self._connection.execute(insert, [{"region": it, "owner": who} for it, who in new])
            directory.homes = leases.read_homes(self._connection)
        return [(hero, claim, self._seat(directory, hero, claim, hosts)) for hero, claim in found]

    def _read_hosts(self, codes: set[str | None]) -> dict[str, int]:
        """The process that runs the instance with each code."""
        if not any(codes):
            return {}
        query = sa.select(instances.c.code, instances.c.owner).where(instances.c.code.in_(codes))
        return dict(self._connection.execute(query).all())

    def _seat(
        self, directory: Directory, hero: _Hero, claim: Claim, hosts: Mapping[str, int]
    ) -> _Seat | Denied:
        entrance = Entrance.LOGIN if claim.names else Entrance(hero.entrance)
        invitation = claim.invitation or hero.invitation or ""
        owner = directory.processes.get(hero.owner)
        if hero.owner is not None and hero.expected_until is None:
            # Only the process that plays a hero has its newest state, so it is taken over there.
            if owner is None or not owner.is_responsive:
                return Denied.NOT_YET
            return _Seat(owner, entrance, invitation, is_granted=owner.epoch == directory.here)
        region = self._settings.region_of(hero.map)
        if owner:
            owner.heroes[region] -= 1
        host = directory.processes.get(hosts.get(invitation, 0))
        if owner and owner.epoch == directory.here and owner.room:
            chosen: Process | None = owner  # It was reserved here.
        elif host and host.has_room:
            chosen = host
        else:
            chosen = directory.choose(region, self._settings.region_capacity)
        if chosen is None:
            return Denied.NO_ROOM
        directory.homes.setdefault(region, chosen.epoch)
        chosen.heroes[region] += 1
        is_granted = chosen.epoch == directory.here and not claim.is_leaving
        return _Seat(chosen, entrance, invitation, is_granted, is_reserved=not is_granted)

    def _record(self, seats: Sequence[tuple[_Hero, Claim, _Seat | Denied]]) -> list[Outcome]:
        granted = [hero.id for hero, _, it in seats if isinstance(it, _Seat) and it.is_granted]
        data = rows.read_heroes(self._connection, granted)
        outcomes: list[Outcome] = []
        changes = []
        for hero, claim, seat in seats:
            if isinstance(seat, Denied):
                outcomes.append(seat)
            elif _is_damaged(data[hero.id]):
                outcomes.append(Denied.DAMAGED)
            else:
                changes.append(self._changed_row(hero, claim, seat))
                place = SavedPlace(hero.map, hero.x, hero.y, hero.depth)
                who = hero.id, hero.name, hero.account, frozenset(self._keys_of(hero))
                outcomes.append(
                    Granted(*who, place, data[hero.id], seat.entrance, seat.invitation)
                    if seat.is_granted
                    else Redirect(seat.process.url)
                )
        rows.execute_for_each(self._connection, _CHANGE, changes)
        # A newcomer who is turned away has claimed no name.
        if turned_away := [hero.id for hero, _, seat in seats if seat is Denied.NO_ROOM]:
            is_new = heroes.c.id.in_(turned_away), heroes.c.map == NOWHERE.map, ~_HAS_DATA
            self._connection.execute(heroes.delete().where(*is_new))
        return outcomes

    def _changed_row(self, hero: _Hero, claim: Claim, seat: _Seat) -> dict[str, Any]:
        return {
            "hero": hero.id,
            "token": digest(claim.token),
            "owner": seat.process.epoch,
            "expected_until": self._now + leases.EXPECTED_S if seat.is_reserved else None,
            "entrance": seat.entrance if seat.is_reserved else Entrance.RESUMED,
            "invitation": None if seat.is_granted else seat.invitation,
            "address": claim.address,
        }


def _is_damaged(texts: Mapping[str, str]) -> bool:
    try:
        rows.values_of(texts)
    except StoreError:
        return True
    return False

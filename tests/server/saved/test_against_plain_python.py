"""Random programs run on saved data and on plain dicts alike, and must not be able to tell."""

import copy
import json
import random
from contextlib import nullcontext

import pytest

from tileglide_server.saved import Document, Journal, encode
from tileglide_server.saved.values import size_of


class HookError(Exception):
    pass


def some_value(chance, held, depth=0):
    roll = chance.random()
    if roll < 0.15 and held:
        return chance.choice(held)
    if roll < 0.6 or depth > 1:
        return chance.choice([2, 3, 2.5, None, "a", "ж", 'quo"te'])
    items = [some_value(chance, held, depth + 1) for _ in range(chance.randrange(3))]
    value = items if roll < 0.8 else {f"k{n}": each for n, each in enumerate(items)}
    if chance.random() < 0.5:
        held.append(value)
    return value


def holds(value, target):
    """Whether putting the value into the target could make a cycle. Equality is the safe side."""
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return value == target or any(holds(each, target) for each in inner)


def change(chance, saved, held):
    """One random change: at the top, further down, or through something that is held."""
    target = saved
    if held and chance.random() < 0.3:
        target = chance.choice(held)
    while chance.random() < 0.7:
        inner = target if isinstance(target, list) else [target[key] for key in sorted(target)]
        if not (containers := [each for each in inner if isinstance(each, dict | list)]):
            break
        target = chance.choice(containers)
    value, key, at = some_value(chance, held), f"k{chance.randrange(3)}", chance.randrange(-2, 3)
    if holds(value, target) or len(encode(value)) > 200:
        return
    if isinstance(target, list):
        ways = [
            lambda: target.append(value),
            lambda: target.insert(at, value),
            lambda: target.__iadd__([value, 7]),
            lambda: target and target.pop(),
            lambda: target and target.__setitem__(at % len(target), value),
            lambda: target.__setitem__(slice(at, None), [value]),
            lambda: target.__delitem__(slice(None, None, 2)),
            lambda: target.sort(key=lambda each: len(encode(each))),
            lambda: chance.shuffle(target),
            target.reverse,
            target.clear,
        ]
    else:
        ways = [
            lambda: target.__setitem__(key, value),
            lambda: target.__setitem__(key, value),
            lambda: target.setdefault(key, value),
            lambda: target.update({key: value}),
            lambda: target.pop(key, None),
        ]
    chance.choice(ways)()


def run(seed, saved, hook, after_hook):
    """Only originals are held from change to change, so each side sees every change at once."""
    chance, held = random.Random(seed), []
    for _ in range(25):
        with hook():
            for _ in range(chance.randrange(1, 4)):
                with hook():
                    change(chance, saved, held)
        if held and chance.random() < 0.3:
            held.pop(chance.randrange(len(held)))
        after_hook(held)


@pytest.mark.parametrize("seed", range(150))
def test_saved_data_behaves_as_plain_dicts_do_and_the_store_ends_equal(seed):
    plain, expected = {}, []
    run(seed, plain, nullcontext, lambda held: expected.append(copy.deepcopy([plain, held])))
    warnings, store = [], {}
    journal = Journal(warnings.append)
    document = Document(journal)

    def compare(held):
        wanted, wanted_held = expected.pop(0)
        assert (dict(document.data), held) == (wanted, wanted_held)
        assert all(each.size == size_of(each.value) for each in document._entries.values())
        if len(expected) % 4 == 0:
            journal.settle()
            store.update(document.take_changes())
            assert {key: json.loads(text) for key, text in store.items() if text} == wanted

    run(seed, document.data, lambda: journal, compare)

    assert warnings == []


@pytest.mark.parametrize("seed", range(100))
def test_a_hook_that_raises_leaves_everything_as_it_was(seed):
    journal = Journal(pytest.fail)
    document, chance = Document(journal), random.Random(-seed)

    def fail_a_hook(held):
        document.take_changes()
        before = encode(dict(document.data))
        with pytest.raises(HookError), journal:
            for _ in range(6):
                change(chance, document.data, list(held))
            raise HookError
        journal.settle()
        assert encode(dict(document.data)) == before
        assert not document.has_changes
        assert all(each.size == size_of(each.value) for each in document._entries.values())

    run(seed, document.data, lambda: journal, fail_a_hook)

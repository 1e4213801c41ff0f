import json
from pathlib import Path

import pytest

from tileglide_client.reconnect import Reconnection, Retry, Stop
from tileglide_protocol.closing import CloseCode

CASES = json.loads((Path(__file__).parents[2] / "protocol/fixtures/reconnect.json").read_bytes())
EVENTS = {"ms", "played", "learn", "handed_over", "ended", "reason"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_policy_decides_as_the_fixtures_say(case):
    policy = Reconnection(case["home"], chance=lambda: 1)
    for step in case["steps"]:
        now_us, decision = step["ms"] * 1000, None
        if "played" in step:
            policy.played(now_us)
        elif "learn" in step:
            policy.learn(step["learn"])
        elif "handed_over" in step:
            decision = policy.handed_over(step["handed_over"], now_us)
        else:
            decision = policy.ended(step["ended"], step.get("reason", ""), now_us)

        seen = {
            "retry_ms": decision.at_us / 1000 if isinstance(decision, Retry) else None,
            "stop": isinstance(decision, Stop),
            "sentence": decision and decision.sentence,
            "url": policy.url,
            "timeout_ms": policy.timeout_us / 1000,
            "dial_timeout_ms": policy.dial_timeout_us / 1000,
        }
        assert step | {key: seen[key] for key in step.keys() - EVENTS} == step


def test_chance_takes_up_to_half_off_a_wait():
    policy = Reconnection("ws://home", chance=lambda: 0)
    policy.played(0)

    assert policy.ended(None, "cut", 1_000_000).at_us == 1_050_000


def test_a_client_with_nobody_watching_stops_when_its_patience_ends():
    policy = Reconnection("ws://home", patience_us=3_000_000)
    policy.played(0)

    assert isinstance(policy.ended(None, "cut", 1_000_000), Retry)
    assert isinstance(policy.ended(None, "refused", 3_999_999), Retry)
    assert policy.ended(CloseCode.FULL, "full", 4_000_000) == Stop(CloseCode.FULL, "full")

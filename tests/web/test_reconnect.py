"""The page's reconnection policy, held to the same fixtures as the Python client's."""

import json

from tests.support.wire_fixtures import FIXTURES
from tests.web.test_modules import evaluated

EVENTS = {"ms", "played", "learn", "handed_over", "ended", "reason"}
RUN_CASES = """return given.map(({ home, steps }) => {
    const policy = new Reconnection(home, () => 1);
    return steps.map((step) => {
        const decision =
            "played" in step ? policy.played(step.ms)
            : "learn" in step ? policy.learn(step.learn)
            : "handed_over" in step ? policy.handedOver(step.handed_over, step.ms)
            : policy.ended(step.ended, step.reason ?? "", step.ms);
        return {
            retry_ms: decision?.retryMs ?? null,
            stop: !!decision && decision.retryMs === undefined,
            sentence: decision?.sentence ?? null,
            url: policy.url,
            timeout_ms: policy.timeoutMs,
            dial_timeout_ms: policy.dialTimeoutMs,
        };
    });
});"""


def test_the_policy_decides_as_the_fixtures_say():
    cases = json.loads((FIXTURES / "reconnect.json").read_bytes())

    results = evaluated("app/reconnect", "Reconnection", RUN_CASES, cases)

    for case, seen in zip(cases, results, strict=True):
        for step, after in zip(case["steps"], seen, strict=True):
            assert step | {key: after[key] for key in step.keys() - EVENTS} == step, case["name"]

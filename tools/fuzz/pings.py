"""Fuzz the reader of delay lists and ping logs. It needs `pip install atheris`, and is not in CI.

    python tools/fuzz/pings.py -max_total_time=120 -timeout=2 [FOLDER OF SAMPLES]

Any bytes must give either one printable line of error, or delays that a link can play.
"""

import sys

import atheris

with atheris.instrument_imports(include=["tileglide_tools"]):
    from tileglide_tools.link import Conditions, Link, NetError
    from tileglide_tools.link.conditions import DEFAULT_SLOT_US, MAX_DELAY_US
    from tileglide_tools.link.recordings import parse_recording

# Coverage cannot see inside a regular expression, so some bytes stand for whole phrases.
PHRASES = [
    b"PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.\n",
    b"Pinging 192.0.2.1 with 32 bytes of data:\r\n",
    b"64 bytes from 192.0.2.1: icmp_seq=",
    b"Request timeout for icmp_seq ",
    b"Reply from ::1: time",
    b" ttl=55 time=",
    b" ms\n",
    b"ms TTL=55\r\n",
    b" (DUP!)\n",
    b"Request timed out.\r\n",
    b"Sent = 4",
    b"65535",
]


def check(content: bytes) -> None:
    try:
        recording = parse_recording(content).delays_us
    except NetError as error:
        assert str(error).isprintable()
        return
    delays_us = [delay_us for delay_us in recording if delay_us is not None]
    assert delays_us and min(delays_us) >= 0 and max(delays_us) <= MAX_DELAY_US
    link, last_us = Link(Conditions(recording=recording)), 0
    for slot, delay_us in enumerate(recording[:50]):
        sent_us = slot * DEFAULT_SLOT_US
        arrival_us = link.delivery_us(sent_us, 100)
        assert arrival_us >= max(last_us, sent_us + (delay_us or 0))
        last_us = arrival_us


def check_raw_and_expanded(content: bytes) -> None:
    check(content)
    check(b"".join(PHRASES[b - 128] if 0 <= b - 128 < len(PHRASES) else b"%c" % b for b in content))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_raw_and_expanded)
    atheris.Fuzz()

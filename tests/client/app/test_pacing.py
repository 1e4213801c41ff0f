import pytest

from tileglide_client.address import read_address
from tileglide_client.app.pacing import FramePacer


def test_sixty_frames_take_exactly_a_second_however_sleeps_end():
    pacer, due_us = FramePacer(60, start_us=0), 0
    for error_us in [300, -200, 2_000] * 20:
        due_us = pacer.next_after(due_us + error_us)

    assert due_us == 1_000_000


def test_a_late_frame_causes_no_rush():
    assert FramePacer(100, start_us=0).next_after(502_000) == 510_000


def test_an_unlimited_rate_never_waits():
    assert FramePacer(0, start_us=0).next_after(1234) == 1234


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("ws://example.com:9/", "ws://example.com:9"),
        ("example.com", "ws://example.com:8765"),
        ("example.com:9", "ws://example.com:9"),
        ("https://example.com/game/", "wss://example.com:443/game/"),
        ("ws://[::1]:9", "ws://[::1]:9"),
    ],
)
def test_an_address_is_read_as_people_type_it(text, url):
    assert read_address(text).url == url


@pytest.mark.parametrize("text", ["", "ftp://a", "ws://a:99999", "ws://", "a b", "ws://[", "a..b"])
def test_a_bad_address_says_what_is_expected(text):
    with pytest.raises(ValueError, match="expected a URL such as"):
        read_address(text)

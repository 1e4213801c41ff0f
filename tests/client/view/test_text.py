"""Those that need the machine's fonts are skipped where it has none."""

import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.frames import pixels
from tileglide_client.view.text.fonts import BUILT_IN
from tileglide_client.view.text.lettering import Lettering, width_of, wrapped
from tileglide_client.view.text.runs import runs_of

BEH, ALEF, BET = "\u0628", "\u05d0", "\u05d1"


def needs_a_font_for(text):
    if runs_of(text)[0].font == BUILT_IN:
        pytest.skip(f"this machine has no font for {text}")


@pytest.mark.parametrize("pair", ["李龙", "بع", "😀🐉", "한글", "कम"])
def test_two_characters_are_not_drawn_as_the_same_box(pair):
    needs_a_font_for(pair)
    one, other = (pygame.image.tobytes(Lettering().line(each, 24), "RGBA") for each in pair)
    assert one != other


def test_arabic_letters_join():
    needs_a_font_for(BEH)
    line = Lettering().line(BEH * 4, 40)
    inked = pygame.surfarray.array_alpha(line).max(axis=1) > 128
    first, last = inked.nonzero()[0][[0, -1]]
    assert inked[first:last].all() and line.width < 3 * Lettering().line(BEH, 40).width


def test_an_emoji_has_its_own_colours_and_the_height_of_the_line():
    needs_a_font_for("😀")
    line = Lettering().line("😀", 24)
    if "Color" not in runs_of("😀")[0].font:
        pytest.skip("this machine's emoji are plain")
    assert (pixels(line)[..., 0] - pixels(line)[..., 2]).max() > 150 and line.height < 30


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [
        (f"a {ALEF} {BET} b", f"a {BET} {ALEF} b"),
        (f"{ALEF} ab cd {BET}!", f"!{BET} ab cd {ALEF}"),
        (f"{ALEF} 3.14 {BET}", f"{BET} 3.14 {ALEF}"),
        (f"a {ALEF} 12", f"a 12 {ALEF}"),
    ],
)
def test_mixed_directions_are_put_in_order(text, from_the_left):
    shown = (run.text[:: -1 if run.level % 2 else 1] for run in runs_of(text))
    assert "".join(shown) == from_the_left


@settings(max_examples=40)
@given(st.text("aW 李", max_size=120), st.integers(40, 300))
def test_wrapped_lines_fit_and_lose_nothing(text, width):
    lines = wrapped(text, 20, width, 200)
    assert all(width_of(line, 20) <= width * 1.05 for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_what_does_not_fit_ends_in_an_ellipsis():
    assert wrapped("one two three four", 20, round(width_of("one two th", 20))) == ["one two…"]


def test_fonts_are_opened_again_after_pygame_has_quit():
    width = Lettering().line("Hello 李", 20).width
    pygame.quit()
    assert Lettering().line("Hello 李", 20).width == width

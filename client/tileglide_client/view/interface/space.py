"""The part of the window that no card has taken yet, kept as its largest free rectangles."""

import math

from pygame import Rect

from tileglide_client.view.lens import Pixel, Size

# One of a rectangle's points, such as "topleft", and where a card would like to have that point.
Anchor = tuple[str, Pixel]


class FreeSpace:
    """A value: taking an area gives a new one."""

    def __init__(self, *areas: Rect) -> None:
        self._areas = areas

    def without(self, taken: Rect) -> "FreeSpace":
        """What is left once an area is taken."""
        parts: list[Rect] = []
        for free in self._areas:
            if not free.colliderect(taken):
                parts.append(free)
                continue
            parts += (
                Rect(free.x, free.y, taken.left - free.x, free.h),
                Rect(taken.right, free.y, free.right - taken.right, free.h),
                Rect(free.x, free.y, free.w, taken.top - free.y),
                Rect(free.x, taken.bottom, free.w, free.bottom - taken.bottom),
            )
        largest: list[Rect] = []
        for part in sorted(parts, key=lambda each: -each.w * each.h):
            if min(part.size) > 0 and not any(each.contains(part) for each in largest):
                largest.append(part)
        return FreeSpace(*largest)

    def best_for(self, wanted: Size, least: Size, anchor: Anchor, reach: float) -> Rect | None:
        """The free rectangle that best suits a card, which can shrink to `least`.

        Being `reach` pixels from its anchor counts as badly as showing nothing of the card.
        """
        point, home = anchor

        def cost(free: Rect) -> float:
            width = min(free.w, wanted[0])
            narrowing = width / max(wanted[0], 1)  # text that wraps sooner needs more height
            height = min(free.h, wanted[1] / narrowing)
            shown = height * narrowing / max(wanted[1], 1) * math.sqrt(narrowing)
            area = anchored((width, round(height)), anchor, free)
            return 1 - shown + math.dist(getattr(area, point), home) / reach

        least = min(least[0], wanted[0]), min(least[1], wanted[1])
        fitting = (each for each in self._areas if each.w >= least[0] and each.h >= least[1])
        return min(fitting, key=cost, default=None)


def anchored(size: Size, anchor: Anchor, within: Rect) -> Rect:
    """An area as near to its anchor as it can be within another."""
    return Rect((0, 0), size).move_to(**{anchor[0]: anchor[1]}).clamp(within)

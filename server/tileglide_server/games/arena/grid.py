"""Lays out an arena as rows of characters, for `world.open`."""

from random import Random

# Each character of a grid stands for the tile of arena.tmj that has this name.
LEGEND = {
    **{".": "sand", ",": "grit", ":": "dust", "=": "flags", "o": "cobbles", "S": "corner"},
    **{"I": "column", "K": "keg", "T": "torch", "-": "kerb", "~": "mossy kerb"},
    **{"#": "wall", "%": "ivy", "B": "banner", "b": "side banner"},
}
SIDE = 13  # tiles, inside the walls


def lay_out(chance: Random) -> list[str]:
    """One random quarter, mirrored twice, so that no corner is better than another."""
    half = SIDE // 2 + 1
    quarter = [[chance.choice(".,:") for _ in range(half)] for _ in range(half)]
    for y, x in ((y, x) for y in range(half) for x in range(half)):
        if x + y > 2 * half - 5:
            quarter[y][x] = "o"
        elif x + y <= 3:
            quarter[y][x] = "S" if x == y == 1 else "="
        elif x % 3 == y % 3 == 1 and chance.random() < 0.7:
            quarter[y][x] = "T" if x == y else "I"
        elif (x + y) % 2 and chance.random() < 0.3:
            quarter[y][x] = "K"
    rows = ["".join(row + row[-2::-1]) for row in quarter + quarter[-2::-1]]
    north, west = ("##B#%#" * SIDE)[: SIDE + 1] + "#", ("#b#%##" * SIDE)[:SIDE]
    south = "".join(chance.choice("--~") for _ in range(SIDE))
    inside = (wall + row + chance.choice("--~") for wall, row in zip(west, rows, strict=True))
    return [north, *inside, f"#{south}-"]

"""A small co-operative adventure, written on the public rules. docs/game.md describes it."""

"""Decides what a map's layers, tiles and objects mean, by the tables in `conventions`."""

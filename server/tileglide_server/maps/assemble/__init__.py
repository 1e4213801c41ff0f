"""Paints each map, follows its links, and joins the maps into a world or a report."""

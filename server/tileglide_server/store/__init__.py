"""Keeps a world in SQLite or PostgreSQL, and lets several processes share one in PostgreSQL."""

"""Arena: short rounds for two to four."""

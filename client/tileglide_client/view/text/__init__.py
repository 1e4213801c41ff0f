"""Text in any script: `fonts` finds a font, `runs` orders a line, and `lettering` draws it."""

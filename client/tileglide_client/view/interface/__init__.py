"""All that is fixed to the window. `layout` places the cards that the other modules make."""
